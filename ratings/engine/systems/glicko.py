"""Glickman's system of 1999, updated after each match and extended to teams and places."""

from collections.abc import Sequence
from math import log, sqrt

from ratings.engine.moments import BEGINNING, DAY, Moment
from ratings.engine.records import Record
from ratings.engine.rounding import nearest
from ratings.engine.rules import Rules
from ratings.engine.sides import Side
from ratings.engine.systems.base import Stake, chance, damping, strengths_of


class Glicko:
    """The less sure a rating is, the more it moves, and the less it says about others."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._q = log(10) / rules.divisor
        self._least, self._most = rules.min_deviation**2, rules.start_deviation**2
        self._growth_a_day = rules.drift**2

    def variance(self, record: Record, at: Moment) -> float:
        if record.deviation is None:
            return self._most
        idle_days = 0 if record.last_played == BEGINNING else max(0, at - record.last_played) / DAY
        return min(self._most, (record.deviation / 100) ** 2 + self._growth_a_day * idle_days)

    def stakes(
        self, records: Sequence[Record], sides: Sequence[Side], at: Moment
    ) -> dict[int, Stake]:
        q, divisor = self._q, self.rules.divisor
        rivals, size = len(sides) - 1, len(sides[0].seats)
        # The places in one match are not independent results.
        weight = 3 * rivals / (rivals + 2)
        own_variances = [self.variance(record, at) for record in records]
        everyone = sum(own_variances) / size**2
        strengths = strengths_of(records, sides, self.rules.advantage)
        stakes: dict[int, Stake] = {}
        for index, side in enumerate(sides):
            ours = sum([own_variances[seat] for seat in side.seats]) / size**2
            deficits = [theirs - strengths[index] for theirs in strengths]
            del deficits[index]
            for seat in side.seats:
                own = own_variances[seat]
                g = damping(ours - own / size**2 + (everyone - ours) / rivals, divisor)
                expected = information = 0.0
                for deficit in deficits:
                    e = chance(g * deficit, divisor)
                    expected += e / rivals
                    information += e * (1 - e) / rivals
                after = max(self._least, 1 / (1 / own + weight * (q * g / size) ** 2 * information))
                k = max(1, nearest(weight * q * g * after / size))
                stakes[seat] = k, expected, as_stored(after)
        return stakes


def as_stored(variance: float) -> int:
    """A deviation in hundredths."""
    return nearest(100 * sqrt(variance))
