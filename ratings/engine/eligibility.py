"""Which matches count, and every reason why one does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache
from typing import NamedTuple

from ratings.engine.moments import HOUR, Moment
from ratings.engine.rules import PairLimit, Rules
from ratings.engine.sides import Seat, Side, sides_of, spared_in
from ratings.engine.vocabulary import WON, Result


class Reason(IntFlag):
    """The values are stored, so they never change."""

    VOID = 1
    NOT_1V1 = 2
    SELF_PLAY = 4
    KIND = 8
    AI = 16
    DRAW = 32
    BOTH_ABANDONED = 64
    HANDICAP = 128
    TOO_SHORT = 256
    FARMING = 512
    SHAPE = 1024


@lru_cache(maxsize=1024)
def reason_names(reasons: int) -> tuple[str, ...]:
    return tuple(str(reason.name).lower() for reason in Reason(reasons))


class Conditions(NamedTuple):
    """A match without its players and times. Many share one, so a ruling on it is reused."""

    kind: str
    voided: bool
    seats: tuple[Seat, ...]


@dataclass(frozen=True, slots=True)
class Ruling:
    """What follows from a match's conditions, whoever played it and whenever."""

    reasons: int
    sides: list[Side]
    # By seat.
    outcomes: list[int]  # a win, a draw or a loss, in half points
    shares: list[float]  # the formula's score
    #: The winner's seat, and the rating above which their win moves nobody.
    beginner_limit: tuple[int, int] | None
    is_level_duel: bool  # one against one, and neither has an advantage
    spared: list[int]  # the seats whose loss `leaver_relief` would lessen


def rule_on(conditions: Conditions, rules: Rules) -> Ruling:
    kind, voided, seats = conditions
    sides = sides_of(seats)
    fits = has_rated_shape(sides, rules)
    all_left = all(seat.has_left for seat in seats)
    all_tied = sides[0].tied_with == len(sides) - 1 if sides[1:] else seats[0].result == Result.DRAW
    applies = {
        Reason.VOID: voided,
        Reason.NOT_1V1 if rules.is_one_against_one else Reason.SHAPE: not fits,
        Reason.KIND: kind not in rules.counted_kinds,
        Reason.AI: not rules.rate_ai and any(seat.ai_level is not None for seat in seats),
        Reason.DRAW: not rules.allow_draws and all_tied and not all_left,
        Reason.BOTH_ABANDONED: all_left,
        Reason.HANDICAP: rules.required_handicap is not None
        and any(seat.handicap != rules.required_handicap for seat in seats),
    }
    reasons = sum(int(reason) for reason, holds in applies.items() if holds)
    side_of = {seat: side for side in sides for seat in side.seats}
    outcomes = [side_of[index].outcome_for(seat) for index, seat in enumerate(seats)]
    shares = [side_of[index].share_for(seat) for index, seat in enumerate(seats)]
    is_duel = len(seats) == len(sides) == 2
    limit = (
        _beginner_limit(seats, outcomes.index(WON), rules) if is_duel and WON in outcomes else None
    )
    is_level = is_duel and not any(side.has_advantage for side in sides if rules.advantage)
    spared = [n for side in sides for n in spared_in(seats, side)] if rules.leaver_relief else []
    return Ruling(reasons, sides, outcomes, shares, limit, is_level, spared)


def has_rated_shape(sides: Sequence[Side], rules: Rules) -> bool:
    """Substitutes add nothing to a side's size, but a 1v1 format takes none."""
    if rules.is_one_against_one and any(len(side.seats) > 1 for side in sides):
        return False
    return rules.allows_shape([side.starters for side in sides])


def _beginner_limit(seats: tuple[Seat, ...], winner: int, rules: Rules) -> tuple[int, int] | None:
    level = seats[1 - winner].ai_level
    return (winner, rules.beginner_limits[level]) if level in rules.beginner_limits else None


class Meetings:
    """When each set of players recently had a counted match: the guard against farming."""

    def __init__(self) -> None:
        self._times: dict[tuple[int, ...], list[Moment]] = {}
        self._kept = 0

    def admit(self, players: tuple[int, ...], moment: Moment, limit: PairLimit | None) -> bool:
        """Count a meeting and return True, unless it is over the limit. Call it in time order."""
        times = self._times.setdefault(tuple(sorted(players)), [])
        if (
            limit
            and len(times) >= limit.matches
            and moment - times[-limit.matches] < limit.hours * HOUR
        ):
            return False
        times.append(moment)
        return True

    def forget_before(self, moment: Moment) -> None:
        """Free old pairs, but only once their number has doubled, so that it stays linear."""
        if len(self._times) > 2 * self._kept:
            self._times = {pair: ts for pair, ts in self._times.items() if ts[-1] >= moment}
            self._kept = len(self._times)
