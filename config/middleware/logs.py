"""Logs that can be shared. Sign-in, claim, reset and setup links have secrets in their paths."""

import logging
import time
from collections.abc import Callable

from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from ratings.live.deferred import Deferred

logger = logging.getLogger("ladderhouse.requests")

# Only the safe paths are listed, so a new kind of secret link is hidden by default.
_PLAIN_PATHS = ("/api/", "/games/", "/static/")


def loggable_path(request: HttpRequest) -> str:
    """The path with no query, or where it could hold a secret, the pattern that it matched."""
    if request.path_info.startswith(_PLAIN_PATHS):
        return request.path.encode("unicode_escape").decode()
    if request.resolver_match:
        return f"/{request.resolver_match.route}"
    return "(an unknown path)"


class HideLinks(logging.Filter):
    """Django's own messages about a request quote its path, and some of them its referrer."""

    def filter(self, record: logging.LogRecord) -> bool:
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest) and isinstance(record.args, tuple):
            record.args = tuple(self._hide(argument, request) for argument in record.args)
        return True

    @staticmethod
    def _hide(argument: object, request: HttpRequest) -> object:
        if not isinstance(argument, str):
            return argument
        if argument == request.path.encode("unicode_escape").decode():  # as Django escapes it
            return loggable_path(request)
        referrer = request.headers.get("Referer")
        return argument.replace(referrer, "(the referrer)") if referrer else argument


class RequestLogMiddleware:
    """A line for each request, when `LOG_LEVEL` is INFO or lower."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        if not logger.isEnabledFor(logging.INFO):
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()

        def log(answer: HttpResponseBase) -> None:
            milliseconds = (time.perf_counter() - started) * 1000
            path = loggable_path(request)
            logger.info("%s %s %d %.1f ms", request.method, path, answer.status_code, milliseconds)

        response = self.get_response(request)
        if isinstance(response, Deferred):
            response.listeners.append(log)
        else:
            log(response)
        return response
