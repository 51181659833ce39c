"""The web front, in which no client holds a thread.

One event loop does all the waiting: for a body, for shared work, and for the client to read. Only
a request that has arrived whole goes to a thread, which takes it through Django and is free again.
"""

import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest, get_path_info
from django.http import HttpResponseBase
from django.urls import get_resolver
from django.utils.translation import gettext as _

from config.middleware.failures import too_busy, turn_away
from config.middleware.limits import MAX_STAFF_BODY_BYTES, may_send_files
from config.server.group_commit import SharedWork
from config.server.lanes import start_lanes
from config.server.receiving import (
    ClientGoneError,
    Environ,
    Receive,
    discard_body,
    environ_of,
    has_body,
    receive_body,
    stated_length,
)
from config.server.routing import Handler, lane_for
from config.server.sending import Send, send_response
from config.server.sockets import hang_up_on_those_who_stop_reading
from ratings import db
from ratings.live.deferred import Deferred
from ratings.live.lanes import Lane
from ratings.messages.message import Message


class Front:
    """An ASGI application.

    Granian's own interface, RSGI, drops any header that is not ASCII, and so every cookie with it.
    """

    def __init__(self) -> None:
        self._django = Handler()
        self._django.load_middleware()
        get_resolver().url_patterns  # noqa: B018 (imports the views now, not in the first request)
        self._lanes = start_lanes()
        self._shared = SharedWork(self._lanes)
        self._is_first_request = True

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        environ = environ_of(scope)
        if self._is_first_request:
            self._is_first_request = False
            hang_up_on_those_who_stop_reading(int(environ["SERVER_PORT"]), settings.CLIENT_TIMEOUT)
        with suppress(ClientGoneError):
            try:
                response = await self._answer(environ, receive)
            finally:
                environ["wsgi.input"].close()
            files = self._lanes[Lane.FILES]
            await send_response(response, scope["method"], send, receive, files)
            is_large = stated_length(environ) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            if is_large and response.status_code != 408:  # A stalled client has had its time.
                await discard_body(receive)

    async def _answer(self, environ: Environ, receive: Receive) -> HttpResponseBase:
        if has_body(environ):
            limit = await self._body_limit(environ)
            try:
                await receive_body(receive, environ, limit)
            except TimeoutError:
                message = Message("body_too_slow", _("The body arrived too slowly."))
                return turn_away(WSGIRequest(environ), 408, message)
        lane = lane_for(environ["REQUEST_METHOD"], get_path_info(environ))
        threads = self._lanes[lane]
        if threads.is_full:
            return too_busy(WSGIRequest(environ))
        arrived_ns = time.monotonic_ns() if lane is Lane.QUICK else None
        if environ["REQUEST_METHOD"] in ("GET", "HEAD"):
            await self._shared.give_way_to_results()
        request, response = await threads.run(self._through_django, environ, arrived_ns)
        if isinstance(response, Deferred):
            return response.complete(await self._shared.answer(request, response.work))
        return response

    async def _body_limit(self, environ: Environ) -> int:
        """Only staff may fill the disk, so ask who it is before reading a large body."""
        usual = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        may_be_large = stated_length(environ) > usual or "HTTP_TRANSFER_ENCODING" in environ
        if may_be_large and "HTTP_COOKIE" in environ:
            is_allowed = await self._lanes[Lane.GENERAL].run(may_send_files, WSGIRequest(environ))
            return MAX_STAFF_BODY_BYTES if is_allowed else usual
        return usual

    def _through_django(
        self, environ: Environ, arrived_ns: int | None
    ) -> tuple[WSGIRequest, HttpResponseBase]:
        request = WSGIRequest(environ)
        try:
            with db.sharing_queries(arrived_ns):
                return request, self._django.get_response(request)
        finally:
            request.close()
