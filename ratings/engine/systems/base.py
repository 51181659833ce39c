"""What a rating system has to say, and the expectation that they all build on."""

from collections.abc import Sequence
from math import log, log2, pi, sqrt
from typing import Protocol, TypeAlias

from ratings.engine.moments import Moment
from ratings.engine.records import Record
from ratings.engine.rules import Rules
from ratings.engine.sides import Side

#: Past this many divisors apart no K can tell the difference, and 10 ** x would overflow.
WIDEST_EXPONENT = 20.0

#: One player's K, expected score, and deviation afterwards in hundredths.
Stake: TypeAlias = tuple[int, float, int | None]
NO_STAKE: Stake = (0, 0.0, None)


class System(Protocol):
    """`records` are by seat, and from before the match."""

    rules: Rules

    def stakes(
        self, records: Sequence[Record], sides: Sequence[Side], totals: Sequence[int], at: Moment
    ) -> list[Stake]:
        """By seat."""

    def variances(self, records: Sequence[Record], at: Moment) -> list[float]:
        """The square of how unsure each rating has become."""


def totals_of(records: Sequence[Record], sides: Sequence[Side]) -> list[int]:
    """The sum of each side's ratings. Plain loops take half the time of comprehensions here."""
    totals = []
    for side in sides:
        total = 0
        for seat in side.seats:
            total += records[seat].rating
        totals.append(total)
    return totals


def strengths_of(
    records: Sequence[Record], sides: Sequence[Side], totals: Sequence[int], rules: Rules
) -> list[float]:
    """Each side's mean rating, weighed by its members' parts, with what the rules add to it."""
    strengths = []
    for index, side in enumerate(sides):
        if side.weights:
            mean = sum([u * records[seat].rating for seat, u in side.weight_by_seat().items()])
        else:
            mean = totals[index] / len(side.seats)
        strengths.append(mean + rules.advantage if side.has_advantage else mean)
    if rules.size_advantage:
        for index, side in enumerate(sides):
            strengths[index] += points_for_size(side.starters, rules)
    return strengths


def points_for_size(starters: int, rules: Rules) -> float:
    return (rules.size_advantage or 0) * log2(starters)


def variances_of(sides: Sequence[Side], by_seat: Sequence[float]) -> list[float]:
    """How unsure each side's strength is: Glicko's V."""
    return [
        sum([u * u * by_seat[seat] for seat, u in side.weight_by_seat().items()])
        if side.weights
        else sum([by_seat[seat] for seat in side.seats]) / len(side.seats) ** 2
        for side in sides
    ]


def chance(deficit: float, divisor: float) -> float:
    """That of beating a side which is so many points stronger."""
    exponent = deficit / divisor
    return 1.0 / (1.0 + 10.0 ** (exponent if exponent < WIDEST_EXPONENT else WIDEST_EXPONENT))


def doubt_per_variance(divisor: int) -> float:
    return 3 * (log(10) / divisor / pi) ** 2


def damping(variance: float, divisor: int) -> float:
    """Glickman's g: a gap says less, the less sure the ratings are. It is 1 with no variance."""
    return 1 / sqrt(1 + doubt_per_variance(divisor) * variance)


def chances(
    system: System, records: Sequence[Record], sides: Sequence[Side], at: Moment
) -> dict[tuple[int, int], float]:
    """For each pair of sides' indexes, the chance that the lower one beats the higher."""
    divisor, variances = system.rules.divisor, variances_of(sides, system.variances(records, at))
    strengths = strengths_of(records, sides, totals_of(records, sides), system.rules)
    doubt = doubt_per_variance(divisor)
    return {
        (a, b): chance(
            (strengths[b] - strengths[a]) / sqrt(1 + doubt * (variances[a] + variances[b])), divisor
        )
        for b in range(len(sides))
        for a in range(b)
    }
