"""A tournament as its systems see it. An entrant is only their seed: 1, 2 and so on."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

Side = tuple[int, ...]  # one entrant, or the partners of a club night
Sides = tuple[Side, Side]


class Outcome(StrEnum):
    FIRST = "first"
    SECOND = "second"
    DRAW = "draw"
    BOTH_LEFT = "both_left"
    FIRST_BY_FORFEIT = "first_by_forfeit"
    SECOND_BY_FORFEIT = "second_by_forfeit"
    DOUBLE_FORFEIT = "double_forfeit"
    # These three have no second side.
    BYE = "bye"
    REQUESTED_BYE = "requested_bye"
    REST = "rest"


class Mark(StrEnum):
    """An outcome as one side had it."""

    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    FORFEIT_WIN = "forfeit_win"
    FORFEIT_LOSS = "forfeit_loss"
    BYE = "bye"
    REQUESTED_BYE = "requested_bye"
    REST = "rest"


MARKS: dict[Outcome, tuple[Mark, ...]] = {
    Outcome.FIRST: (Mark.WIN, Mark.LOSS),
    Outcome.SECOND: (Mark.LOSS, Mark.WIN),
    Outcome.DRAW: (Mark.DRAW, Mark.DRAW),
    Outcome.BOTH_LEFT: (Mark.LOSS, Mark.LOSS),
    Outcome.FIRST_BY_FORFEIT: (Mark.FORFEIT_WIN, Mark.FORFEIT_LOSS),
    Outcome.SECOND_BY_FORFEIT: (Mark.FORFEIT_LOSS, Mark.FORFEIT_WIN),
    Outcome.DOUBLE_FORFEIT: (Mark.FORFEIT_LOSS, Mark.FORFEIT_LOSS),
    Outcome.BYE: (Mark.BYE,),
    Outcome.REQUESTED_BYE: (Mark.REQUESTED_BYE,),
    Outcome.REST: (Mark.REST,),
}
PLAYED = (Outcome.FIRST, Outcome.SECOND, Outcome.DRAW, Outcome.BOTH_LEFT)
FORFEITS = (Outcome.FIRST_BY_FORFEIT, Outcome.SECOND_BY_FORFEIT, Outcome.DOUBLE_FORFEIT)
ZERO = Decimal(0)


class TieBreak(StrEnum):
    BUCHHOLZ_CUT_1 = "buchholz_cut_1"
    BUCHHOLZ = "buchholz"
    SONNEBORN_BERGER = "sonneborn_berger"
    DIRECT_ENCOUNTER = "direct_encounter"
    WINS = "wins"


class Points(NamedTuple):
    win: Decimal = Decimal(1)
    draw: Decimal = Decimal("0.5")
    loss: Decimal = ZERO
    requested_bye: Decimal = Decimal("0.5")

    def by_mark(self) -> dict[Mark, Decimal]:
        return {
            Mark.WIN: self.win,
            Mark.DRAW: self.draw,
            Mark.LOSS: self.loss,
            Mark.FORFEIT_WIN: self.win,
            Mark.FORFEIT_LOSS: ZERO,
            Mark.BYE: self.win,
            Mark.REQUESTED_BYE: self.requested_bye,
            Mark.REST: ZERO,
        }


class Line(NamedTuple):
    """One pairing and how it ended. The first side has White, or plays at home."""

    round: int
    first: Side
    second: Side = ()
    outcome: Outcome | None = None  # None while it awaits a result
    series: str = ""  # in a knockout, its place in the bracket
    margin: float | None = None  # the first side's score less the second's
    key: int = 0  # the caller's own, to know the line again


class Sheet(NamedTuple):
    size: int
    lines: tuple[Line, ...] = ()  # in the order that they were paired
    points: Points = Points()

    @property
    def entrants(self) -> range:
        return range(1, self.size + 1)

    @property
    def last_round(self) -> int:
        return max((line.round for line in self.lines), default=0)

    def marks(self) -> Iterator[tuple[int, Mark]]:
        for line in self.lines:
            if line.outcome:
                for side, mark in zip((line.first, line.second), MARKS[line.outcome], strict=False):
                    for entrant in side:
                        yield entrant, mark

    def totals(self) -> dict[int, Decimal]:
        worth, totals = self.points.by_mark(), dict.fromkeys(self.entrants, ZERO)
        for entrant, mark in self.marks():
            totals[entrant] += worth[mark]
        return totals


class Figure(NamedTuple):
    """A tie-break's value, with what each round added and the rounds that were cut."""

    value: Decimal
    by_round: tuple[tuple[int, Decimal], ...] = ()
    cut: tuple[int, ...] = ()


class Placing(NamedTuple):
    rank: int
    entrant: int
    points: Decimal
    figures: tuple[Figure, ...] = ()


class NoPairingError(Exception):
    """The rules allow no way to pair everyone who is present."""


def ranked(keys: Mapping[int, tuple]) -> Iterator[tuple[int, int]]:
    """Each rank and entrant, lowest key first. Equal keys share a rank, in the order of seeds."""
    rank, previous = 0, None
    for position, entrant in enumerate(sorted(keys, key=lambda one: (keys[one], one)), 1):
        if keys[entrant] != previous:
            rank, previous = position, keys[entrant]
        yield rank, entrant


def kept_apart(groups: Sequence[Sequence[int]]) -> set[tuple[int, int]]:
    return {(one, other) for group in groups for one in group for other in group if one != other}
