"""A web process's threads. They are few and never retire, and each keeps one connection."""

import asyncio
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from django.db import reset_queries

from config.operations.connections import renew_broken_connection
from ratings.live.deferred import Chore

T = TypeVar("T")

#: Requests that may wait for one lane. Any more are told to come back.
MAX_WAITING = 2000


class Lane:
    """A queue and its threads. An executor would do, at several times the cost for each job."""

    def __init__(self, name: str, threads: int) -> None:
        self._finished: deque[tuple[Callable, Any]] = deque()
        self._has_woken_loop = False
        self._jobs: SimpleQueue[tuple[asyncio.Future, Callable, tuple]] = SimpleQueue()
        for number in range(threads):
            Thread(target=self._work, name=f"{name} {number + 1}", daemon=True).start()

    @property
    def is_full(self) -> bool:
        return self._jobs.qsize() >= MAX_WAITING

    def run(self, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        future = asyncio.get_running_loop().create_future()
        self._jobs.put((future, function, arguments))
        return future

    def _work(self) -> None:
        while True:
            self._do(*self._jobs.get())

    def _do(self, future: asyncio.Future, function: Callable, arguments: tuple) -> None:
        try:
            reset_queries()
            renew_broken_connection()
            self._finished.append((future.set_result, function(*arguments)))
        except Exception as error:
            self._finished.append((future.set_exception, error))
        # Waking the loop hands over the interpreter, so once will do for all that finish meanwhile.
        if not self._has_woken_loop:
            self._has_woken_loop = True
            future.get_loop().call_soon_threadsafe(self._hand_back)

    def _hand_back(self) -> None:
        self._has_woken_loop = False  # first, so that a job that finishes now is not left behind
        while self._finished:
            resolve, outcome = self._finished.popleft()
            resolve(outcome)


class Lanes:
    """Whatever fills one lane, the others go on."""

    def __init__(self) -> None:
        self.health = Lane("Health", 1)
        # It never waits for a lock. More threads would only take turns at the interpreter.
        self.quick = Lane("Quick", 1)
        self.general = Lane("General", 4)
        self.chores = {
            Chore.RESULTS: Lane("Results", 2),
            Chore.READS: Lane("Reads", 1),
            Chore.FILES: Lane("Files", 2),
        }
