"""Lets concurrent requests in one process share one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Condition
from typing import Generic, TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")


@dataclass
class _Submitted(Generic[Job, Answer]):
    job: Job
    is_done: bool = False
    answer: Answer | None = None


class Batcher(Generic[Job, Answer]):
    """One caller at a time does the jobs of all who are waiting. Nobody waits for more to come."""

    def __init__(self) -> None:
        self._turns = Condition()
        self._waiting: list[_Submitted[Job, Answer]] = []
        self._is_busy = False

    def submit(self, job: Job, do_all: Callable[[list[Job]], Sequence[Answer]]) -> Answer:
        """`do_all` answers a list of jobs. It must be safe to call again with any one of them."""
        own: _Submitted[Job, Answer] = _Submitted(job)
        with self._turns:
            self._waiting.append(own)
            self._turns.wait_for(lambda: own.is_done or not self._is_busy)
            batch = [] if own.is_done else self._waiting
            if batch:
                self._waiting, self._is_busy = [], True
        if batch:
            self._run(batch, do_all)
        # After a batch has failed, each goes alone, and gets an error only of their own.
        return do_all([job])[0] if own.answer is None else own.answer

    def _run(
        self, batch: list[_Submitted[Job, Answer]], do_all: Callable[[list[Job]], Sequence[Answer]]
    ) -> None:
        try:
            for one, answer in zip(batch, do_all([one.job for one in batch]), strict=True):
                one.answer = answer
        except Exception:
            if len(batch) == 1:
                raise
        finally:
            with self._turns:
                for one in batch:
                    one.is_done = True
                self._is_busy = False
                self._turns.notify_all()
