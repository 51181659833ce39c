"""Limits on every request's rate and size. They cost a valid key one query a minute."""

import time
from collections import Counter
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _

from config.middleware.failures import (
    DATABASE_DOWN,
    GetResponse,
    database_is_down,
    is_api,
    turn_away,
)
from config.operations.first_staff import is_first_run
from ratings.messages.message import Message
from ratings.site.api_keys import find_api_key
from ratings.site.client_address import client_address

#: Well over the largest file to import, so that the form can say what is wrong with one.
MAX_STAFF_BODY_BYTES = 2**30

_WINDOW_SECONDS = 60
_KEY_MEMORY_SECONDS = 60
_LOOPBACK = ("127.0.0.1", "::1")


class RateLimitMiddleware:
    """Counts requests in this process, a minute at a time: by key if valid, else by address."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response
        self._valid_until: dict[str, float] = {}  # Only for counting. Views check keys afresh.
        self._window = 0
        self._requests: Counter[str] = Counter()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        window, elapsed = divmod(int(time.time()), _WINDOW_SECONDS)
        if window != self._window:
            self._window, self._requests = window, Counter()
        try:
            key = self._valid_key(request)
        except DATABASE_DOWN as error:
            return database_is_down(request, error)
        caller = key or client_address(request)
        limit = settings.SERVER_RATE_LIMIT if key or caller in _LOOPBACK else settings.RATE_LIMIT
        self._requests[caller] += 1  # A count lost between threads is not worth a lock.
        if limit and self._requests[caller] > limit:
            message = _over_the_rate(f"{limit:,}", has_key=bool(key))
            return turn_away(request, 429, message, _WINDOW_SECONDS - elapsed)
        return self.get_response(request)

    def _valid_key(self, request: HttpRequest) -> str | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer" or not is_api(request):
            return None
        if self._valid_until.get(secret, 0) <= time.monotonic():
            if not find_api_key(secret):
                return None
            self._valid_until[secret] = time.monotonic() + _KEY_MEMORY_SECONDS
        return secret


def _over_the_rate(limit: str, has_key: bool) -> Message:
    if has_key:
        return Message(
            "key_rate_limit", "This key has made over {limit} requests in a minute.", limit=limit
        )
    return Message(
        "address_rate_limit",
        _("This address has made over {limit} requests in a minute."),
        limit=limit,
    )


class SizeLimitMiddleware:
    """Refuses a large body unread. Django's own limit leaves out files, which only staff send."""

    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    # This hook runs after the user is known, and before the CSRF check reads the body.
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        refusal = refuse_large_body(request)
        if refusal and (request.user.is_staff or _restores_a_new_site(request)):
            return refuse_large_body(request, MAX_STAFF_BODY_BYTES)
        return refusal


def _restores_a_new_site(request: HttpRequest) -> bool:
    """Whoever holds the first-run link is about to be staff."""
    try:
        route = resolve(request.path_info)
    except Resolver404:
        return False
    return route.url_name == "first-restore" and is_first_run(route.kwargs["token"])


def refuse_large_body(request: HttpRequest, limit: int | None = None) -> HttpResponse | None:
    length = request.META.get("CONTENT_LENGTH")
    limit = limit or settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if length and int(length) > limit:
        mebibytes = f"{limit // 2**20:,}"
        message = Message("body_too_large", _("The body is over {limit} MiB."), limit=mebibytes)
        return turn_away(request, 413, message)
    return None


def may_send_files(request: HttpRequest) -> bool:
    """Reads the session itself, so it works before the request has passed any middleware."""
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    try:
        return get_user(request).is_staff or _restores_a_new_site(request)
    except DATABASE_DOWN:
        return False
