"""Elo's formula, rounded the same way on every machine."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial

from ratings.engine.memo import Memo
from ratings.engine.moments import Moment
from ratings.engine.records import Record
from ratings.engine.rounding import nearest, round_half_away
from ratings.engine.rules import Rules
from ratings.engine.sides import Side
from ratings.engine.systems.base import NO_STAKE, WIDEST_EXPONENT, Stake, chance, strengths_of
from ratings.engine.vocabulary import DREW, LOST, WON


def expected_score(deficit: int, divisor: int) -> Fraction | float:
    """What a player rated `deficit` points below the opponent is expected to score.

    The score is rational only when the exponent is whole. Only then can a change land exactly
    on a half, where a float might tip it the wrong way, so those cases are kept as fractions.
    """
    exponent = max(-WIDEST_EXPONENT, min(WIDEST_EXPONENT, deficit / divisor))
    if exponent == int(exponent):
        return 1 / (1 + Fraction(10) ** int(exponent))
    return 1 / (1 + 10**exponent)


def rating_change(k: int, half_points: int, deficit: int, divisor: int) -> int:
    change = k * (half_points - 2 * expected_score(deficit, divisor)) / 2
    return round_half_away(*change.as_integer_ratio())


class Elo:
    """K comes from the schedule, and the expectation from the gap between two ratings."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        #: K by the matches played, or None where it depends on the rating too.
        self.k_after = Memo(self._k_at_any_rating)
        #: For a level 1v1: the change by K, half points and deficit.
        self.changes_by_k = _change_table(rules.divisor)

    def variances(self, records: Sequence[Record], at: Moment) -> list[float]:
        return [0] * len(records)

    def stakes(
        self, records: Sequence[Record], sides: Sequence[Side], totals: Sequence[int], at: Moment
    ) -> list[Stake]:
        rules, rivals, k_after = self.rules, len(sides) - 1, self.k_after
        divisor, strengths = rules.divisor, strengths_of(records, sides, totals, rules)
        stakes = [NO_STAKE] * len(records)
        for index, side in enumerate(sides):
            ours, expected = strengths[index], 0.0
            for theirs in strengths[:index] + strengths[index + 1 :]:
                expected += chance(theirs - ours, divisor)
            expected /= rivals
            for seat in side.seats:
                own = records[seat]
                k = k_after[own.played] or rules.k_step(own.played, own.rating).k
                stakes[seat] = k, expected, None
            if side.weights:
                # Whoever played the largest part on their side has the whole of their K.
                largest = max(side.weights)
                for seat, u in side.weight_by_seat().items():
                    stakes[seat] = nearest(stakes[seat][0] * u / largest) or 1, expected, None
        return stakes

    def _k_at_any_rating(self, played: int) -> int | None:
        step = self.rules.k_step(played, rating=0)
        return step.k if step.under_rating is None else None


@lru_cache(maxsize=16)
def _change_table(divisor: int) -> Memo[int, list[Memo[int, int]]]:
    """`rating_change` by K, half points and deficit."""
    change = partial(rating_change, divisor=divisor)
    return Memo(lambda k: [Memo(partial(change, k, score)) for score in (LOST, DREW, WON)])
