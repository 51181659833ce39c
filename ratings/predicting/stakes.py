"""What each player stands to win or lose. Every page and endpoint that shows stakes asks here."""

from functools import cache, cached_property

from ratings.engine.systems.base import Stake
from ratings.engine.vocabulary import Result
from ratings.predicting.trials import Trial


class TrialStakes:
    """Seats count through the trial's sides. A change is None if its ending would not count.

    Each ending is played only when it is first asked for, since a race has many.
    """

    def __init__(self, trial: Trial) -> None:
        self.trial, self.last_place = trial, len(trial.sides)
        self._side_of = [number for number, side in enumerate(trial.sides) for _ in side]
        self._changes_with = cache(trial.changes_with)

    def in_place(self, seat: int, place: int) -> int | None:
        """The change if the seat's side took this place alone."""
        # The other sides follow the first one round, so one ending answers for every seat.
        first_sides_place = (place - 1 - self._side_of[seat]) % self.last_place + 1
        return self._changes_with(0, first_sides_place)[seat]

    def by_result(self, seat: int) -> dict[str, int | None]:
        """A win is first place alone, a loss is last, and a draw is a tie of all the sides."""
        return {
            Result.WIN: self.in_place(seat, 1),
            Result.DRAW: self._drawn[seat],
            Result.LOSS: self.in_place(seat, self.last_place),
        }

    def k(self, seat: int) -> int:
        return self._terms[seat][0]

    def expected(self, seat: int) -> float:
        return self._terms[seat][1]

    @cached_property
    def _drawn(self) -> list[int | None]:
        return self.trial.changes_in_a_draw()

    @cached_property
    def _terms(self) -> list[Stake]:
        return self.trial.terms()
