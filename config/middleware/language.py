"""The visitor's language: the one they chose, or else their browser's, or else the site's own."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.utils.translation.trans_real import parse_accept_lang_header

from config.middleware.failures import DATABASE_DOWN, GetResponse
from pages.accounts.language import keep_in_browser
from ratings.models.site_lease import current_site
from ratings.site.languages import chosen_language

_ALWAYS_IN_ENGLISH = ("/api/", "/admin/", "/healthz", "/metrics")


class LanguageMiddleware:
    """Django's own `LocaleMiddleware` cannot fall back on a language that staff set."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith(_ALWAYS_IN_ENGLISH):
            return self.get_response(request)
        with translation.override(language := _language_for(request), deactivate=True):
            response = self.get_response(request)
        response["Content-Language"] = language
        patch_vary_headers(response, ["Accept-Language", "Cookie"])
        if chosen := getattr(request, "account_language", None):
            keep_in_browser(response, chosen)
        return response


def _language_for(request: HttpRequest) -> str:
    chosen = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME)
    accepted = parse_accept_lang_header(request.META.get("HTTP_ACCEPT_LANGUAGE", ""))
    for wanted in filter(None, [chosen, *(code for code, _ in accepted)]):
        with suppress(LookupError):
            return translation.get_supported_language_variant(wanted)
    try:
        return current_site().language
    except DATABASE_DOWN:
        return settings.LANGUAGE_CODE


@receiver(user_logged_in)
def _take_up_the_accounts_language(request: HttpRequest, user: User, **_: Any) -> None:
    """It goes into a cookie, so that no page needs a query for it."""
    vars(request)["account_language"] = chosen_language(user, translation.get_language())
