"""Limits on every request's rate and size. They cost no query, file or round trip."""

import time
from collections import Counter
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from config.failures import GetResponse, turn_away

_WINDOW_SECONDS = 60


def client_address(request: HttpRequest) -> str:
    """Each proxy appends its caller to `X-Forwarded-For`. What comes before ours is hearsay."""
    if proxies := settings.TRUSTED_PROXIES:
        callers = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
        if len(callers) >= proxies and (caller := callers[-proxies].strip()):
            return caller
    return request.META.get("REMOTE_ADDR", "")


class RateLimitMiddleware:
    """Counts each address's requests in this process, a minute at a time.

    An address has the higher limit of a game's server once it has used a valid key.
    """

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response
        self._servers = {"127.0.0.1", "::1"}
        self._window = 0
        self._requests: Counter[str] = Counter()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        window, elapsed = divmod(int(time.time()), _WINDOW_SECONDS)
        if window != self._window:
            self._window, self._requests = window, Counter()
        address = client_address(request)
        limit = settings.SERVER_RATE_LIMIT if address in self._servers else settings.RATE_LIMIT
        self._requests[address] += 1  # threads may lose a count, which is not worth a lock
        if limit and self._requests[address] > limit:
            message = f"This address has made over {limit:,} requests in a minute."
            return turn_away(request, 429, message, _WINDOW_SECONDS - elapsed)
        response = self.get_response(request)
        if getattr(request, "auth", None):
            self._servers.add(address)
        return response


class SizeLimitMiddleware:
    """Refuses a large body unread. Django's own limit leaves out files, which only staff send."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    # Not in `__call__`: by now the user is known, and the CSRF check has yet to read the body.
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        refusal = refuse_large_body(request)
        return None if refusal and request.user.is_staff else refusal


def refuse_large_body(request: HttpRequest) -> HttpResponse | None:
    length, limit = request.META.get("CONTENT_LENGTH"), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if length and int(length) > limit:
        return turn_away(request, 413, f"The body is over {limit // 2**20} MiB.")
    return None
