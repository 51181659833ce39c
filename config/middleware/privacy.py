"""Who may see the site. On a private one, whatever is not marked as open is closed."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import resolve, reverse
from django_htmx.http import HttpResponseClientRefresh

from config.middleware.cors import answer_preflight, open_to_scripts
from config.middleware.failures import (
    DATABASE_DOWN,
    GetResponse,
    database_is_down,
    is_api,
    turn_away,
)
from config.middleware.withholding import withhold_names
from ratings.api.auth import KEY_OF_ANOTHER_GAME, game_key, key_of
from ratings.messages.message import Message
from ratings.models import ApiKey
from ratings.models.site_lease import current_site

# These tell nothing of any ladder, or have a token of their own. Other pages are opened by
# Django's `login_not_required`, as allauth's are.
_OPEN_PATHS = {"/healthz", "/metrics", "/api/v1/docs", "/api/v1/openapi.json"}


class PrivacyMiddleware:
    """`__call__` guards the API, whose calls skip `process_view`. That hook guards the pages."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not is_api(request) or request.path_info in _OPEN_PATHS:
            return self.get_response(request)
        try:
            return self._private(request) if current_site().is_private else self._public(request)
        except DATABASE_DOWN as error:
            return database_is_down(request, error)

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.path_info in _OPEN_PATHS or not getattr(view, "login_required", True):
            return None
        try:
            if not current_site().is_private or request.user.is_authenticated:
                return None
        except DATABASE_DOWN as error:
            return database_is_down(request, error)
        if "HX-Request" in request.headers:  # or the sign-in page would be swapped into this one
            return HttpResponseClientRefresh()
        return redirect_to_login(request.get_full_path(), reverse("account_login"))

    def _public(self, request: HttpRequest) -> HttpResponse:
        """Any site's script may read what needs no key."""
        if "HTTP_AUTHORIZATION" in request.META:
            return self.get_response(request)
        return open_to_scripts(answer_preflight(request) or self.get_response(request))

    def _private(self, request: HttpRequest) -> HttpResponse:
        """An endpoint with `auth` checks the key itself. Any other needs a key that may read."""
        response = None
        if request.method not in ("GET", "HEAD") and "HTTP_AUTHORIZATION" in request.META:
            # The view goes first, so that a result's key is looked up once. If it wanted no key,
            # it only read, and its answer is held back.
            response = self.get_response(request)
            if _demanded_a_key(request) and response.status_code < 400:
                return withhold_names(response, key_of(request))
        key = game_key(request)
        if key is None:
            message = Message(
                "private_site",
                "This site is private. Send `Authorization: Bearer KEY`, with the game's key.",
            )
            refusal = turn_away(request, 401, message)
            refusal["WWW-Authenticate"] = "Bearer"
            return refusal
        game = resolve(request.path_info).kwargs.get("game")
        if game is not None and game != key.game.slug:
            return turn_away(request, 403, KEY_OF_ANOTHER_GAME)
        response = response or self.get_response(request)
        # A 403 tells nothing of a ladder, and names the permission that is really lacking.
        if _demanded_a_key(request) or key.can("read") or response.status_code == 403:
            return withhold_names(response, key)
        message = Message("key_may_not_read", "This site is private, and this key may not read it.")
        return turn_away(request, 403, message)


def _demanded_a_key(request: HttpRequest) -> bool:
    return isinstance(getattr(request, "auth", None), ApiKey)
