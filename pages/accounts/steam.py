"""Steam's sign-in pages, which may contact only Steam.

The OpenID library fetches whatever address the callback's visitor names as their identity.
"""

import logging
from collections.abc import Callable
from functools import wraps

import requests
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.steam.provider import STEAM_OPENID_URL
from allauth.socialaccount.providers.steam.views import steam_callback, steam_login
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from openid import fetchers
from requests.adapters import HTTPAdapter

from ratings.messages.refusals import Forbidden, Refusal

logger = logging.getLogger(__name__)


class SteamIsDown(Refusal):
    status = 503


class _SteamFetcher(fetchers.HTTPFetcher):
    def fetch(
        self, url: str, body: str | None = None, headers: dict | None = None
    ) -> fetchers.HTTPResponse:
        form = {"Content-Type": "application/x-www-form-urlencoded"} if body else {}
        with get_adapter().get_requests_session() as session:  # which has a timeout
            # No other address has a transport, so a redirect cannot lead away either.
            session.adapters = {STEAM_OPENID_URL: HTTPAdapter()}
            try:
                method = "POST" if body else "GET"
                got = session.request(method, url, data=body, headers=form | (headers or {}))
            except ValueError:  # an address that is unreadable, or has no transport
                raise Forbidden(
                    "not_from_steam", _("This sign-in did not come from Steam.")
                ) from None
        # The library first offers to share a secret, and does without if that fails in any way.
        is_needed = "openid.mode=associate" not in (body or "")
        if is_needed and (got.status_code == 429 or got.status_code >= 500):
            got.raise_for_status()
        return fetchers.HTTPResponse(got.url, got.status_code, got.headers, got.text)


def _explains_failures(view: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def explaining(request: HttpRequest) -> HttpResponse:
        try:
            return view(request)
        except requests.RequestException as error:
            # The error's own words are not logged: they quote an address that holds the API key.
            cause = getattr(error.response, "status_code", type(error).__name__)
            logger.warning("A request to Steam failed: %s", cause)
            raise SteamIsDown(
                "steam_is_down", _("Steam is not answering. Try again in a few minutes.")
            ) from None

    return explaining


fetchers.setDefaultFetcher(_SteamFetcher(), wrap_exceptions=False)

urlpatterns = [
    path("steam/login/", _explains_failures(steam_login), name="steam_login"),
    path("steam/callback/", _explains_failures(steam_callback), name="steam_callback"),
]
