"""Glickman's system of 1999, updated after each match and extended to teams and places."""

from collections.abc import Sequence
from math import log, sqrt

from ratings.engine.moments import BEGINNING, DAY, Moment
from ratings.engine.records import Record
from ratings.engine.rounding import HALF, nearest
from ratings.engine.rules import Rules
from ratings.engine.sides import Side
from ratings.engine.systems.base import Stake, chance, doubt_per_variance, strengths_of


class Glicko:
    """The less sure a rating is, the more it moves, and the less it says about others."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._q = log(10) / rules.divisor
        self._doubt = doubt_per_variance(rules.divisor)
        self._least, self._most = rules.min_deviation**2, rules.start_deviation**2
        self._growth_a_day = rules.drift**2

    def variance(self, record: Record, at: Moment) -> float:
        deviation, last_played = record.deviation, record.last_played
        if deviation is None:
            return self._most
        grown = deviation * deviation / 10_000
        if last_played != BEGINNING and at > last_played:
            grown += self._growth_a_day * (at - last_played) / DAY
        return grown if grown < self._most else self._most

    def stakes(
        self, records: Sequence[Record], sides: Sequence[Side], at: Moment
    ) -> dict[int, Stake]:
        rivals, size = len(sides) - 1, len(sides[0].seats)
        divisor, least, doubt = self.rules.divisor, self._least, self._doubt
        # The places in one match are not independent results.
        weight, q = 3 * rivals / (rivals + 2), self._q / size
        learning, step, share = weight * q * q / rivals, weight * q, 1 / size**2
        variances = [self.variance(record, at) for record in records]
        everyone = sum(variances)
        strengths = strengths_of(records, sides, self.rules.advantage)
        stakes: dict[int, Stake] = {}
        for index, side in enumerate(sides):
            ours = sum(map(variances.__getitem__, side.seats))
            around = ours + (everyone - ours) / rivals
            deficits = [theirs - strengths[index] for theirs in strengths]
            del deficits[index]
            for seat in side.seats:
                own = variances[seat]
                g = 1 / sqrt(1 + doubt * (around - own) * share)  # `damping`, without the call
                expected = information = 0.0
                for deficit in deficits:
                    e = chance(g * deficit, divisor)
                    expected += e
                    information += e * (1 - e)
                after = 1 / (1 / own + learning * g * g * information)
                if after < least:
                    after = least
                k = int(step * g * after + HALF) or 1
                stakes[seat] = k, expected / rivals, int(100 * sqrt(after) + HALF)
        return stakes


def as_stored(variance: float) -> int:
    """A deviation in hundredths."""
    return nearest(100 * sqrt(variance))
