"""Lets concurrent requests in one process share one trip to the database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Condition
from typing import Generic, TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")


@dataclass
class _Seat(Generic[Job, Answer]):
    job: Job
    has_arrived: bool = False
    answer: Answer | None = None


class Carpool(Generic[Job, Answer]):
    """One caller at a time does the jobs of all who are waiting. Nobody waits for company."""

    def __init__(self) -> None:
        self._turns = Condition()
        self._waiting: list[_Seat[Job, Answer]] = []
        self._is_away = False

    def ride(self, job: Job, drive: Callable[[list[Job]], Sequence[Answer]]) -> Answer:
        """`drive` answers a list of jobs. It must be safe to call again with any one of them."""
        seat: _Seat[Job, Answer] = _Seat(job)
        with self._turns:
            self._waiting.append(seat)
            self._turns.wait_for(lambda: seat.has_arrived or not self._is_away)
            seats = [] if seat.has_arrived else self._waiting
            if seats:
                self._waiting, self._is_away = [], True
        if seats:
            self._drive(seats, drive)
        # After a shared trip has failed, each goes alone, and gets an error only of their own.
        return drive([job])[0] if seat.answer is None else seat.answer

    def _drive(
        self, seats: list[_Seat[Job, Answer]], drive: Callable[[list[Job]], Sequence[Answer]]
    ) -> None:
        try:
            for seat, answer in zip(seats, drive([seat.job for seat in seats]), strict=True):
                seat.answer = answer
        except Exception:
            if len(seats) == 1:
                raise
        finally:
            with self._turns:
                for seat in seats:
                    seat.has_arrived = True
                self._is_away = False
                self._turns.notify_all()
