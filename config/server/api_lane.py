from functools import lru_cache

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from config.server.failures import DATABASE_DOWN, GetResponse, database_is_down, is_api, turn_away
from config.server.limits import refuse_large_body

# Most calls are to a few paths, and Django tries its patterns one by one.
_resolve = lru_cache(maxsize=512)(resolve)


class ApiLaneMiddleware:
    """Takes API calls straight to their views. The middleware after this one is for browsers."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not is_api(request) or request.path_info == "/api/v1/docs":
            return self.get_response(request)
        try:
            request.get_host()
        except DisallowedHost:
            message = (
                "The site does not have this host name. Its staff can add it to ALLOWED_HOSTS."
            )
            return turn_away(request, 400, message)
        view = request.resolver_match = _resolve(request.path_info)
        try:
            return refuse_large_body(request) or view.func(request, *view.args, **view.kwargs)
        except DATABASE_DOWN as error:
            return database_is_down(request, error)
