"""A web process's threads. They are few and never retire, and each keeps one connection."""

import asyncio
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from django.db import reset_queries

from config.operations.connections import renew_broken_connection
from ratings.live.lanes import Lane

T = TypeVar("T")

#: Requests that may wait for one lane. Any more are told to come back.
MAX_WAITING = 2000
THREADS = {
    Lane.GENERAL: 4,
    Lane.HEALTH: 1,
    Lane.QUICK: 1,  # It never waits for a lock, so more would only take turns at the interpreter.
    Lane.RESULTS: 2,
    Lane.READS: 1,
    Lane.FILES: 2,
}


class Threads:
    """A lane's queue and threads. An executor would cost several times as much for each call."""

    def __init__(self, name: str, threads: int) -> None:
        self._finished: deque[tuple[Callable, Any]] = deque()
        self._has_woken_loop = False
        self._calls: SimpleQueue[tuple[asyncio.Future, Callable, tuple]] = SimpleQueue()
        for number in range(threads):
            Thread(target=self._work, name=f"{name} {number + 1}", daemon=True).start()

    @property
    def is_full(self) -> bool:
        return self._calls.qsize() >= MAX_WAITING

    def run(self, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        future = asyncio.get_running_loop().create_future()
        self._calls.put((future, function, arguments))
        return future

    def _work(self) -> None:
        while True:
            self._do(*self._calls.get())

    def _do(self, future: asyncio.Future, function: Callable, arguments: tuple) -> None:
        try:
            reset_queries()
            renew_broken_connection()
            self._finished.append((future.set_result, function(*arguments)))
        except Exception as error:
            self._finished.append((future.set_exception, error))
        # Waking the loop is costly, so one wake-up serves all the calls that finish before it.
        if not self._has_woken_loop:
            self._has_woken_loop = True
            future.get_loop().call_soon_threadsafe(self._hand_back)

    def _hand_back(self) -> None:
        self._has_woken_loop = False  # Reset first, or a call that finishes now would be missed.
        while self._finished:
            resolve, outcome = self._finished.popleft()
            resolve(outcome)


def start_lanes() -> dict[Lane, Threads]:
    return {lane: Threads(lane.name.title(), count) for lane, count in THREADS.items()}
