"""Rounding, the same on every machine: to the nearest whole number, halves away from zero."""

from math import ceil, floor

#: Inner loops add this to a positive number and take the floor: `nearest` without the call.
HALF = 0.5 + 1e-9


def round_half_away(numerator: int, denominator: int) -> int:
    """The nearest whole number to a fraction whose denominator is positive."""
    magnitude = (2 * abs(numerator) + denominator) // (2 * denominator)
    return magnitude if numerator >= 0 else -magnitude


def nearest(number: float) -> int:
    """Within a billionth of a half is a half, so that a float's last digit decides nothing."""
    return floor(number + HALF) if number >= 0.0 else ceil(number - HALF)
