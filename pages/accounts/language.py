"""The language switch in every page's footer."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from pages.layout.addresses import next_address
from ratings.site.languages import choose_language


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def switch_language(request: HttpRequest) -> HttpResponse:
    """It has a page of its own, since a form in the footer would keep pages from being shared."""
    if request.method != "POST":
        return render(request, "account/language.html", {"languages": settings.LANGUAGES})
    if (language := request.POST.get("language", "")) not in dict(settings.LANGUAGES):
        raise Http404
    if isinstance(request.user, User):
        choose_language(request.user, language)
    response = redirect(next_address(request.GET, "home"))
    keep_in_browser(response, language)
    return response


def keep_in_browser(response: HttpResponse, language: str) -> None:
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        language,
        max_age=365 * 24 * 3600,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
