"""The site's colours and logo. They are files of ours, so the content security policy allows them.

The sign-in page wears them too, so they are open on a private site.
"""

from base64 import b64decode

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from ratings.models import SiteSettings
from ratings.models.site_lease import current_site
from ratings.site.branding import palette_of

_KEPT_SECONDS = 24 * 3600


@login_not_required
@require_safe
def show_colours(request: HttpRequest) -> HttpResponse:
    colour = current_site().colour
    context = {"palette": colour and palette_of(colour)}
    return _kept(request, render(request, "club/colours.css", context, "text/css"), colour[1:])


@login_not_required
@require_safe
def show_logo(request: HttpRequest) -> HttpResponse:
    site = SiteSettings.objects.exclude(logo_version="").first()
    if site is None:
        raise Http404
    return _kept(request, HttpResponse(b64decode(site.logo_png), "image/png"), site.logo_version)


def _kept(request: HttpRequest, response: HttpResponse, version: str) -> HttpResponse:
    """The address names its version, so a browser can keep it."""
    patch_cache_control(response, max_age=_KEPT_SECONDS if request.GET.get("v") == version else 0)
    return response
