"""Does the work that views have deferred, once for all the requests that wait for it together."""

import asyncio
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import NamedTuple

from django.http import HttpRequest, HttpResponseBase

from config.middleware.failures import DATABASE_DOWN, answer_failure, too_busy
from config.server.lanes import MAX_WAITING, Threads
from ratings.live.deferred import NoNews, Work
from ratings.live.lanes import Lane

#: Well under the page of matches that a request may rate.
_MAX_AT_ONCE = 500
#: Enough for a few results to be stored and rated, when nothing else runs.
_RIGHT_OF_WAY_SECONDS = 0.03
_MOST_GATHERING_SECONDS = 0.03
_POLL_SECONDS = 0.1


class _Waiter(NamedTuple):
    request: HttpRequest
    work: Work
    answer: asyncio.Future[HttpResponseBase]


class _Group:
    """Those who wait for the same work."""

    def __init__(self) -> None:
        self.waiting: list[_Waiter] = []
        self._expected = 0
        self._has_gathered = asyncio.Event()

    def join(self, waiter: _Waiter) -> None:
        self.waiting.append(waiter)
        if len(self.waiting) >= self._expected:
            self._has_gathered.set()

    def take(self) -> list[_Waiter]:
        batch, self.waiting = self.waiting[:_MAX_AT_ONCE], self.waiting[_MAX_AT_ONCE:]
        return batch

    async def gather(self, more: int, seconds: float) -> None:
        self._expected = min(len(self.waiting) + more, _MAX_AT_ONCE)
        if len(self.waiting) < self._expected:
            self._has_gathered.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._has_gathered.wait()


class SharedWork:
    """A group takes one thread at a time, and gathers its next items meanwhile."""

    def __init__(self, lanes: Mapping[Lane, Threads]) -> None:
        self._lanes = lanes
        self._groups: dict[tuple[Lane, Hashable], _Group] = {}
        self._tasks: dict[tuple[Lane, Hashable], asyncio.Task] = {}
        self._way_is_clear = asyncio.Event()
        self._way_is_clear.set()

    async def give_way_to_results(self) -> None:
        """Hold a read back while results are being committed, but never for long.

        A commit releases the GIL at every query, and would wait behind reads to regain it.
        """
        await self._way_is_clear.wait()

    async def answer(self, request: HttpRequest, work: Work) -> HttpResponseBase:
        deadline = time.monotonic() + work.wait_seconds
        while isinstance(answer := await self._answer_once(request, work), NoNews):
            if (now := time.monotonic()) >= deadline:
                break
            # All who wait wake at the same moment, and so share one look at the database.
            await asyncio.sleep(_POLL_SECONDS - now % _POLL_SECONDS)
        return answer

    async def _answer_once(self, request: HttpRequest, work: Work) -> HttpResponseBase:
        key = work.lane, work.group
        if key not in self._groups:
            self._groups[key] = _Group()
            self._tasks[key] = asyncio.create_task(self._serve(key, work.lane))
        group = self._groups[key]
        if len(group.waiting) >= MAX_WAITING:
            return too_busy(request)
        waiter = _Waiter(request, work, asyncio.get_running_loop().create_future())
        group.join(waiter)
        return await waiter.answer

    async def _serve(self, key: tuple[Lane, Hashable], lane: Lane) -> None:
        group = self._groups[key]
        while batch := group.take():
            began = time.monotonic()
            try:
                with self._right_of_way() if lane is Lane.RESULTS else nullcontext():
                    answers = await self._lanes[lane].run(_answer_all, batch)
            except Exception as error:  # Even making the error's answer has failed.
                for waiter in batch:
                    waiter.answer.set_exception(error)
            else:
                for waiter, answer in zip(batch, answers, strict=True):
                    waiter.answer.set_result(answer)
            if lane is Lane.RESULTS:
                # Busy servers send their next results at once. Without this pause they would
                # split into two groups that take turns, and pay for twice the commits.
                took = time.monotonic() - began
                await group.gather(len(batch), min(took, _MOST_GATHERING_SECONDS))
        del self._groups[key], self._tasks[key]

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
        return batch[-1].work.answer_all([waiter.work.item for waiter in batch])
    except Exception as error:
        if len(batch) == 1 or isinstance(error, DATABASE_DOWN):
            return [answer_failure(waiter.request, error) for waiter in batch]
    # Halving finds one bad item among many in a few steps, and the rest still share.
    middle = len(batch) // 2
    return [*_answer_all(batch[:middle]), *_answer_all(batch[middle:])]
