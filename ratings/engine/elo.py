"""Elo's formula, rounded the same way on every machine."""

from decimal import Decimal
from fractions import Fraction

# Past this many divisors apart no K can tell the difference, and 10 ** x would overflow.
_WIDEST_EXPONENT = 20


def round_half_away(numerator: int, denominator: int) -> int:
    """The nearest whole number to a fraction whose denominator is positive."""
    magnitude = (2 * abs(numerator) + denominator) // (2 * denominator)
    return magnitude if numerator >= 0 else -magnitude


def expected_score(deficit: int, divisor: int) -> Fraction | float:
    """What a player rated `deficit` points below the opponent is expected to score.

    The score is rational only when the exponent is whole. Only then can a change land exactly
    on a half, where a float might tip it the wrong way, so those cases are kept as fractions.
    """
    exponent = max(-_WIDEST_EXPONENT, min(_WIDEST_EXPONENT, deficit / divisor))
    if exponent == int(exponent):
        return 1 / (1 + Fraction(10) ** int(exponent))
    return 1 / (1 + 10**exponent)


def rating_change(k: int, half_points: int, deficit: int, divisor: int) -> int:
    change = k * (half_points - 2 * expected_score(deficit, divisor)) / 2
    return round_half_away(*change.as_integer_ratio())


def carried_rating(all_time_rating: int, start_rating: int, carry: Decimal) -> int:
    """The rating with which a player enters a season."""
    rating = start_rating + carry * (all_time_rating - start_rating)
    return round_half_away(*rating.as_integer_ratio())
