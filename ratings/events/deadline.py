"""A time limit on a whole HTTP exchange.

The timeout of `requests` starts again with every byte, so a slow receiver could hold a thread for
ever. Here a timer shuts the socket down at the deadline.
"""

import socket
import time
from contextlib import ExitStack, suppress
from threading import Timer
from typing import Any

import requests
from requests.adapters import HTTPAdapter


class DeadlineAdapter(HTTPAdapter):
    """Hangs up if the answer's headers have not all come within the request's `timeout`."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:  # type: ignore[override]
        self._deadline = time.monotonic() + options["timeout"]
        with ExitStack() as self._watches:
            try:
                return super().send(request, **options)
            finally:
                # Hanging up shows as any kind of error, or as headers that ended early.
                if time.monotonic() >= self._deadline:
                    raise requests.Timeout

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        watch = self._watch

        class Watched(pool.ConnectionCls):
            def _new_conn(self) -> socket.socket:
                return watch(super()._new_conn())

        pool.ConnectionCls = Watched
        return pool

    def _watch(self, connected: socket.socket) -> socket.socket:
        # Watch a duplicate, because wrapping a socket in TLS detaches the original.
        duplicate = self._watches.enter_context(connected.dup())
        timer = Timer(self._deadline - time.monotonic(), _hang_up, [duplicate])
        timer.start()
        self._watches.callback(timer.join)
        self._watches.callback(timer.cancel)
        return connected


def _hang_up(connected: socket.socket) -> None:
    with suppress(OSError):  # the other end was first
        connected.shutdown(socket.SHUT_RDWR)
