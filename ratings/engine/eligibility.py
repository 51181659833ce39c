"""Which matches count, and every reason why one does not."""

from enum import IntFlag
from functools import lru_cache
from typing import NamedTuple

from ratings.engine.moments import HOUR, Moment
from ratings.engine.rules import PairLimit, Rules
from ratings.engine.vocabulary import HALF_POINTS, LOST, WON, Result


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


@lru_cache(maxsize=1024)
def reason_names(reasons: int) -> tuple[str, ...]:
    return tuple(str(reason.name).lower() for reason in Reason(reasons))


class Seat(NamedTuple):
    """How one participant took part."""

    result: str
    handicap: float = 1
    ai_level: int | None = None  # none for a human


class Conditions(NamedTuple):
    """All of a match but who and when. A million matches share a handful of these."""

    kind: str
    voided: bool
    seats: tuple[Seat, ...]


class Ruling(NamedTuple):
    """What follows from a match's conditions, whoever played it and whenever."""

    reasons: int
    half_points: int  # scored by the first side
    beginner_limit: int | None  # a winner rated above this moves neither rating


def rule_on(conditions: Conditions, rules: Rules) -> Ruling:
    kind, voided, seats = conditions
    results = [seat.result for seat in seats]
    applies = {
        Reason.VOID: voided,
        Reason.NOT_1V1: len(seats) != 2,
        Reason.KIND: kind not in rules.counted_kinds,
        Reason.AI: not rules.rate_ai and any(seat.ai_level is not None for seat in seats),
        Reason.DRAW: not rules.allow_draws and set(results) == {Result.DRAW},
        Reason.BOTH_ABANDONED: results == [Result.ABANDONED, Result.ABANDONED],
        Reason.HANDICAP: rules.required_handicap is not None
        and any(seat.handicap != rules.required_handicap for seat in seats),
    }
    reasons = sum(int(reason) for reason, holds in applies.items() if holds)
    if reasons:
        return Ruling(reasons, LOST, None)
    half_points = HALF_POINTS[results[0]]
    beaten_level = {WON: seats[1].ai_level, LOST: seats[0].ai_level}.get(half_points)
    limit = None if beaten_level is None else rules.beginner_limits.get(beaten_level)
    return Ruling(0, half_points, limit)


class Meetings:
    """When each pair of players recently had a counted match: the guard against farming."""

    def __init__(self) -> None:
        self._times: dict[tuple[int, ...], list[Moment]] = {}
        self._kept = 0

    def admit(self, players: tuple[int, ...], moment: Moment, limit: PairLimit | None) -> bool:
        """Record a meeting, unless the pair has used up its limit. Meetings come in order."""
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
