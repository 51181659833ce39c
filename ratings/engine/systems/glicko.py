"""Glickman's system of 1999, updated after each match and extended to teams and places."""

from collections.abc import Sequence
from math import floor, log, sqrt

from ratings.engine.moments import BEGINNING, DAY, Moment
from ratings.engine.records import Record
from ratings.engine.rounding import HALF, nearest
from ratings.engine.rules import Rules
from ratings.engine.sides import Side
from ratings.engine.systems.base import NO_STAKE, Stake, chance, doubt_per_variance, strengths_of


class Glicko:
    """The less sure a rating is, the more it moves, and the less it says about others.

    Its constants are floats, since Python's arithmetic is slower on a mix of ints and floats.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._q = log(10) / rules.divisor
        self._doubt = doubt_per_variance(rules.divisor)
        self._least = float(rules.min_deviation**2)
        self._most = float(rules.start_deviation**2)
        self._growth = rules.drift**2 / DAY

    def variances(self, records: Sequence[Record], at: Moment) -> list[float]:
        most, growth, variances = self._most, self._growth, []
        for record in records:
            deviation, last_played = record.deviation, record.last_played
            grown = most if deviation is None else deviation * deviation / 10_000
            if BEGINNING < last_played < at:
                grown += growth * (at - last_played)
            variances.append(grown if grown < most else most)
        return variances

    def stakes(
        self,
        records: Sequence[Record],
        sides: Sequence[Side],
        totals: Sequence[int],
        at: Moment,
        per_point: float = 100.0,
    ) -> list[Stake]:
        """New deviations are whole numbers of 1 / `per_point`: by default hundredths, as stored."""
        variances = self.variances(records, at)
        # Where all the players weigh the same, their weight of 1 / size goes into the constants.
        size, weights, weighed = len(sides[0].seats), None, variances
        if sides[0].weights:
            size, weighed = 1, variances.copy()
            weights = {seat: u for side in sides for seat, u in side.weight_by_seat().items()}
            for seat, u in weights.items():
                weighed[seat] *= u * u
        rivals = len(sides) - 1.0
        divisor, least, doubt = float(self.rules.divisor), self._least, self._doubt / (size * size)
        # The places in one match are not independent results.
        w, q = 3.0 * rivals / (rivals + 2.0), self._q / size
        learning, step = w * q * q / rivals, w * q
        everyone = sum(weighed)
        strengths = strengths_of(records, sides, totals, self.rules)
        stakes = [NO_STAKE] * len(records)
        for index, side in enumerate(sides):
            strength, ours = strengths[index], 0.0
            for seat in side.seats:
                ours += weighed[seat]
            around = ours + (everyone - ours) / rivals
            others = strengths[:index] + strengths[index + 1 :]
            for seat in side.seats:
                own = weighed[seat]
                g = 1.0 / sqrt(1.0 + doubt * (around - own))  # `damping`, without the call
                expected = information = 0.0
                for theirs in others:
                    e = chance(g * (theirs - strength), divisor)
                    expected += e
                    information += e * (1.0 - e)
                if weights:
                    # What is learnt of a player, and their K, take g times their weight.
                    own, g = variances[seat], g * weights[seat]
                after = 1.0 / (1.0 / own + learning * g * g * information)
                if after < least:
                    after = least
                k = floor(step * g * after + HALF) or 1
                stakes[seat] = k, expected / rivals, floor(per_point * sqrt(after) + HALF)
        return stakes


def as_stored(variance: float) -> int:
    """A deviation in hundredths."""
    return nearest(100 * sqrt(variance))
