"""A match played through the real fold, on copies of the records, to see what it would do."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from ratings.engine.eligibility import Conditions
from ratings.engine.fold import Ladder
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.packing import named
from ratings.engine.records import Played, Record
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.engine.sides import Contradiction, Seat, Side, contradictions_in, sides_of
from ratings.engine.systems import system_of
from ratings.engine.systems.base import Stake, chances, totals_of
from ratings.predicting.contenders import Contender


@dataclass(frozen=True)
class Trial:
    """Answers are by seat, counting through the sides in order."""

    rules: Rules
    sides: Sequence[Sequence[Contender]]
    at: Moment
    advantage: int | None = None  # the index of the side that has it
    kind: str | None = None  # by default, one that counts
    substitutes: Collection[int] = ()  # their seats
    parts: Mapping[int, float] = field(default_factory=dict)  # by seat

    def changes(self, places: Sequence[int]) -> list[int | None]:
        """If the sides finished in these places. Each is None if the match would not count."""
        ladder = Ladder(Rulebook([(BEGINNING, self.rules)]), 0, [])
        ladder.records[0] = records = dict(enumerate(map(replace, self._records)))
        kind = self.kind or self.rules.counted_kinds[0]
        conditions = Conditions(kind, False, self._seats(places))
        [verdict] = ladder.play([Played(0, self.at, None, tuple(records), conditions)])[0]
        moved = {seat: c.rating_after - c.rating_before for seat, c in named(verdict).items()}
        return [moved.get(seat) for seat in records]

    def changes_with(self, side: int, place: int) -> list[int | None]:
        """If one side took this place alone, and the others followed round in their order."""
        count = len(self.sides)
        return self.changes([(n - side + place - 1) % count + 1 for n in range(count)])

    def changes_in_a_draw(self) -> list[int | None]:
        return self.changes([1] * len(self.sides))

    def terms(self) -> list[Stake]:
        """K and the expected score, which are the same however it ends."""
        records, sides = self._records, self._engine_sides
        return system_of(self.rules).stakes(records, sides, totals_of(records, sides), self.at)

    def chances(self) -> list[list[float]]:
        """The chance that each side beats each. Against itself it is a half."""
        pairs = chances(system_of(self.rules), self._records, self._engine_sides, self.at)
        pairs |= {(b, a): 1 - chance for (a, b), chance in pairs.items()}
        indexes = range(len(self.sides))
        return [[pairs.get((a, b), 0.5) for b in indexes] for a in indexes]

    def contradiction(self) -> Contradiction | None:
        """Why no match could have these substitutes and parts, if none could."""
        return next(contradictions_in(self._seats([1] * len(self.sides))), None)

    @property
    def _records(self) -> list[Record]:
        return [contender.record for contender in chain(*self.sides)]

    @property
    def _engine_sides(self) -> list[Side]:
        return sides_of(self._seats([1] * len(self.sides)))

    def _seats(self, places: Sequence[int]) -> tuple[Seat, ...]:
        required = self.rules.required_handicap
        handicap = 1 if required is None else required
        seats = (
            Seat("", handicap, member.ai_level, str(n), place, n == self.advantage)
            for n, (side, place) in enumerate(zip(self.sides, places, strict=True))
            for member in side
        )
        return tuple(
            seat._replace(substitute=n in self.substitutes or None, part=self.parts.get(n))
            for n, seat in enumerate(seats)
        )
