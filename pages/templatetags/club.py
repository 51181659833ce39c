"""The site's own name and look, and its invitation."""

from typing import Any

import segno
from django import template
from django.conf import settings
from django.db import Error
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone

from pages.accounts.invitations import may_sign_up
from ratings.models import Format, SharedLink, SiteSettings
from ratings.models.site_lease import current_site
from ratings.site.ladder_links import Purpose, live_links

register = template.Library()

_THIS_COMPUTER = ("//127.0.0.1", "//localhost", "//[::1]")


@register.simple_tag
def this_site() -> SiteSettings:
    try:
        return current_site()
    except Error:  # the page that reports a failure must not fail too
        return SiteSettings()


@register.simple_tag(takes_context=True)
def can_sign_up(context: template.RequestContext) -> bool:
    return may_sign_up(context["request"])


@register.filter
def logo_url(site: SiteSettings) -> str:
    if site.logo_version:
        return f"{reverse('site-logo')}?v={site.logo_version}"
    return static("logo.svg")


@register.inclusion_tag("club/invitation.html")
def invitation(link: SharedLink) -> dict[str, Any]:
    address = settings.SITE_URL + link.path
    return {
        "link": link,
        "address": address,
        "code": segno.make_qr(address, error="m").svg_data_uri(scale=5, light="#fff"),
        "is_local": any(host in settings.SITE_URL for host in _THIS_COMPUTER),
    }


@register.inclusion_tag("club/welcome.html")
def welcome(format: Format) -> dict[str, Any]:
    links = live_links(timezone.now()).filter(format=format, purpose=Purpose.INVITATION)
    return {"format": format, "link": links.first()}
