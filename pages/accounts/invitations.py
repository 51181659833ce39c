"""An invitation opens sign-up for the browser that followed it, until it expires or is revoked."""

from urllib.parse import urlencode

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ratings.messages.refusals import NotFound
from ratings.models import SiteSettings
from ratings.site.ladder_links import Purpose, find_shared_link

_SESSION_KEY = "invitation"


@login_not_required
@never_cache
@require_safe
def follow_invitation(request: HttpRequest, token: str) -> HttpResponse:
    link = find_shared_link(Purpose.INVITATION, token, timezone.now())
    if link is None:
        raise NotFound(
            "dead_invitation", _("This invitation has expired or been revoked. Ask for a new one.")
        )
    ladder = link.format.get_absolute_url()
    if request.user.is_authenticated:
        return redirect(ladder)
    request.session[_SESSION_KEY] = token
    return redirect(f"{reverse('account_signup')}?{urlencode({'next': ladder})}")


def may_sign_up(request: HttpRequest) -> bool:
    site, token = SiteSettings.load(), request.session.get(_SESSION_KEY, "")
    is_open = site.sign_up_open and not site.is_private
    return is_open or find_shared_link(Purpose.INVITATION, token, timezone.now()) is not None
