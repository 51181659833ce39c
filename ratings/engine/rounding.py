"""Rounding, the same on every machine: to the nearest whole number, halves away from zero."""

#: Inner loops add this to a positive number and truncate it, which is `nearest` without the call.
HALF = 0.5 + 1e-9


def round_half_away(numerator: int, denominator: int) -> int:
    """The nearest whole number to a fraction whose denominator is positive."""
    magnitude = (2 * abs(numerator) + denominator) // (2 * denominator)
    return magnitude if numerator >= 0 else -magnitude


def nearest(number: float) -> int:
    """Within a billionth of a half is a half, so that a float's last digit decides nothing."""
    return int(number + HALF) if number >= 0 else int(number - HALF)
