"""Finding a request's lane from the mark on its view."""

from django.conf import settings
from django.core.handlers.base import BaseHandler
from django.http import HttpRequest
from django.urls import Resolver404, ResolverMatch

from config.api import endpoint_of
from config.middleware.api_shortcut import cached_resolve
from ratings.live.lanes import Lane, lane_of


def lane_for(method: str, path: str) -> Lane:
    method = "GET" if method == "HEAD" else method
    if method == "GET" and path.startswith(settings.STATIC_URL):
        return Lane.QUICK  # Middleware serves these, so there is no view to mark.
    try:
        route = cached_resolve(path)
    except Resolver404:
        return Lane.GENERAL
    return lane_of(endpoint_of(route, method) or route.func)


class Handler(BaseHandler):
    """Django's handler, which here reuses the route that `lane_for` has just found."""

    def resolve_request(self, request: HttpRequest) -> ResolverMatch:
        route = request.resolver_match = cached_resolve(request.path_info)
        return route
