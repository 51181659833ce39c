"""What a rating system has to say, and the expectation that they all build on."""

from collections.abc import Sequence
from math import log, pi, sqrt
from typing import Protocol, TypeAlias

from ratings.engine.moments import Moment
from ratings.engine.records import Record
from ratings.engine.rules import Rules
from ratings.engine.sides import Side

#: Past this many divisors apart no K can tell the difference, and 10 ** x would overflow.
WIDEST_EXPONENT = 20

#: One player's K, expected score, and deviation afterwards in hundredths.
Stake: TypeAlias = tuple[int, float, int | None]


class System(Protocol):
    """`records` are by seat, and from before the match."""

    rules: Rules

    def stakes(
        self, records: Sequence[Record], sides: Sequence[Side], at: Moment
    ) -> dict[int, Stake]:
        """By seat."""

    def variance(self, record: Record, at: Moment) -> float:
        """The square of how unsure a rating has become."""


def strengths_of(records: Sequence[Record], sides: Sequence[Side], advantage: int) -> list[float]:
    rating_at = [record.rating for record in records].__getitem__
    return [
        sum(map(rating_at, side.seats)) / len(side.seats) + (advantage if side.has_advantage else 0)
        for side in sides
    ]


def chance(deficit: float, divisor: int) -> float:
    """That of beating a side which is so many points stronger."""
    exponent = deficit / divisor
    return 1 / (1 + 10 ** (exponent if exponent < WIDEST_EXPONENT else WIDEST_EXPONENT))


def doubt_per_variance(divisor: int) -> float:
    return 3 * (log(10) / divisor / pi) ** 2


def damping(variance: float, divisor: int) -> float:
    """Glickman's g: a gap says less, the less sure the ratings are. It is 1 with no variance."""
    return 1 / sqrt(1 + doubt_per_variance(divisor) * variance)


def chances(
    system: System, records: Sequence[Record], sides: Sequence[Side], at: Moment
) -> dict[tuple[int, int], float]:
    """For each pair of sides' indexes, the chance that the lower one beats the higher."""
    divisor, strengths = system.rules.divisor, strengths_of(records, sides, system.rules.advantage)
    variances = [
        sum([system.variance(records[seat], at) for seat in side.seats]) / len(side.seats) ** 2
        for side in sides
    ]
    doubt = doubt_per_variance(divisor)
    return {
        (a, b): chance(
            (strengths[b] - strengths[a]) / sqrt(1 + doubt * (variances[a] + variances[b])), divisor
        )
        for b in range(len(sides))
        for a in range(b)
    }
