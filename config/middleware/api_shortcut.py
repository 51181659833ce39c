"""API calls need no session, cookie or CSRF check, so they skip the middleware for those."""

from functools import lru_cache

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.urls import ResolverMatch, resolve

from config.middleware.failures import (
    DATABASE_DOWN,
    GetResponse,
    database_is_down,
    is_api,
    turn_away,
)
from config.middleware.limits import refuse_large_body
from ratings.messages.message import Message

# Most calls are to a few paths, and Django tries its patterns one by one.
cached_resolve = lru_cache(maxsize=512)(resolve)


class ApiShortcutMiddleware:
    """Takes API calls straight to their views. The middleware after this one is for browsers."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not is_api(request) or request.path_info == "/api/v1/docs":
            return self.get_response(request)
        try:
            request.get_host()
        except DisallowedHost:
            message = Message(
                "unknown_host",
                "The site does not have this host name. Its staff can add it to ALLOWED_HOSTS.",
            )
            return turn_away(request, 400, message)
        view = request.resolver_match = cached_resolve(request.path_info)
        try:
            return refuse_large_body(request) or _call(view, request)
        except DATABASE_DOWN as error:
            return database_is_down(request, error)


def _call(view: ResolverMatch, request: HttpRequest) -> HttpResponse:
    """Ninja knows nothing of HEAD, so it is shown a GET. The server leaves out the body."""
    method = request.method
    request.method = "GET" if method == "HEAD" else method
    try:
        response = view.func(request, *view.args, **view.kwargs)
    finally:
        request.method = method
    if response.status_code == 405:
        response["Allow"] = response["Allow"].replace("GET", "GET, HEAD")
    return response
