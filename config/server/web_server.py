"""Starts and supervises Granian's web processes, which exit when this process does."""

import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Any

import django
from django.conf import settings
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from config.operations.garbage_collection import collect_garbage_rarely
from config.operations.thread_switching import take_short_turns
from config.server.sockets import allow_open_files

_MAX_CLIENTS = 10_000
#: A proxy must be the one to close an idle connection, or a request that it sends just as we close
#: gets a 502. Caddy keeps one for two minutes, and some load balancers for ten.
_PROXY_IDLE_SECONDS = 15 * 60
_STOP_SECONDS = 3
_SIGNAL_CHECK_SECONDS = 0.1


class _WakefulEvent(Event):
    """Any thread may be handed a signal, but only the main one acts on it, and only when awake."""

    def wait(self, timeout: float | None = None) -> bool:
        while timeout is None and not self.is_set():
            time.sleep(_SIGNAL_CHECK_SECONDS)  # `wait` takes a lock that the handler needs
        return super().wait(timeout)


def run_web_server(address: str, port: int, workers: int, when_ready: Callable[[], None]) -> bool:
    """Serve until Ctrl-C, SIGTERM or a failure, and say whether the stop was asked for.

    `when_ready` is called in another thread.
    """
    allow_open_files(_MAX_CLIENTS)
    idle_seconds = _PROXY_IDLE_SECONDS if settings.TRUSTED_PROXIES else settings.CLIENT_TIMEOUT
    server = Granian(
        "config.server.front.Front",
        address=address,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,  # Only HTTP/1 has a deadline for headers.
        http1_settings=HTTP1Settings(header_read_timeout=idle_seconds * 1000),
        websockets=False,
        workers=workers,
        backpressure=_MAX_CLIENTS,  # High, or stalled clients would use up every place.
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_SECONDS,
        log_level=LogLevels.error,
    )
    server.main_loop_interrupt = _WakefulEvent()
    if hasattr(signal, "SIGHUP"):
        # Granian would take a closed terminal as a request to reload, and run on unseen.
        usual = signal.getsignal(signal.SIGHUP)
        server.on_startup(lambda: signal.signal(signal.SIGHUP, usual))
    Thread(target=_await_listener, args=(address, port, when_ready), daemon=True).start()
    with suppress(SystemExit):
        server.serve(target_loader=_load_in_web_process)
    return server.interrupt_signal


def _await_listener(address: str, port: int, then: Callable[[], None]) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    while True:
        try:
            socket.create_connection((host, port)).close()
        except ConnectionError:
            time.sleep(0.05)
        else:
            return then()


def _load_in_web_process(target: str) -> Any:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it, with no traceback.
    Thread(target=_exit_with_parent, daemon=True).start()
    collect_garbage_rarely()
    take_short_turns()
    django.setup()
    return import_string(target)()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
