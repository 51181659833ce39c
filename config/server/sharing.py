"""Deferred work, done for all who are waiting at once. Nobody waits for more to come."""

import asyncio
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from django.http import HttpRequest, HttpResponseBase

from config.server.failures import DATABASE_DOWN, answer_failure, too_busy
from config.server.lanes import MAX_WAITING, Lane
from ratings.live.deferred import Chore, Work

#: Well under the page of matches that a request may rate.
_MAX_AT_ONCE = 500
#: Enough for a few results to be stored and rated, when nothing else runs.
_RIGHT_OF_WAY_SECONDS = 0.02


class _Waiter(NamedTuple):
    request: HttpRequest
    work: Work
    answer: asyncio.Future[HttpResponseBase]


class SharedWork:
    """A group takes one thread at a time, and gathers its next jobs meanwhile."""

    def __init__(self, lanes: Mapping[Chore, Lane]) -> None:
        self._lanes = lanes
        self._waiting: dict[tuple[Chore, Hashable], list[_Waiter]] = {}
        self._tasks: dict[tuple[Chore, Hashable], asyncio.Task] = {}
        self._way_is_clear = asyncio.Event()
        self._way_is_clear.set()

    async def give_way_to_results(self) -> None:
        """Hold a read back while results are being committed, but never for long.

        A commit lets go of the interpreter at every query, and would queue behind reads each time.
        """
        await self._way_is_clear.wait()

    async def answer(self, request: HttpRequest, work: Work) -> HttpResponseBase:
        key = work.chore, work.group
        waiting = self._waiting.setdefault(key, [])
        if len(waiting) >= MAX_WAITING:
            return too_busy(request)
        waiter = _Waiter(request, work, asyncio.get_running_loop().create_future())
        waiting.append(waiter)
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(self._serve(key, self._lanes[work.chore]))
        return await waiter.answer

    async def _serve(self, key: tuple[Chore, Hashable], lane: Lane) -> None:
        waiting = self._waiting[key]
        while batch := waiting[:_MAX_AT_ONCE]:
            del waiting[:_MAX_AT_ONCE]
            try:
                with self._right_of_way() if key[0] is Chore.RESULTS else nullcontext():
                    answers = await lane.run(_answer_all, batch)
            except Exception as error:  # even the error's page has failed
                for waiter in batch:
                    waiter.answer.set_exception(error)
            else:
                for waiter, answer in zip(batch, answers, strict=True):
                    waiter.answer.set_result(answer)
        del self._waiting[key], self._tasks[key]

    @contextmanager
    def _right_of_way(self) -> Iterator[None]:
        self._way_is_clear.clear()
        timer = asyncio.get_running_loop().call_later(_RIGHT_OF_WAY_SECONDS, self._way_is_clear.set)
        try:
            yield
        finally:
            timer.cancel()
            self._way_is_clear.set()


def _answer_all(batch: Sequence[_Waiter]) -> Sequence[HttpResponseBase]:
    try:
        return batch[-1].work.answer_all([waiter.work.job for waiter in batch])
    except Exception as error:
        if len(batch) == 1 or isinstance(error, DATABASE_DOWN):
            return [answer_failure(waiter.request, error) for waiter in batch]
    # Halving finds one bad job among many in a few steps, and the rest still share.
    middle = len(batch) // 2
    return [*_answer_all(batch[:middle]), *_answer_all(batch[middle:])]
