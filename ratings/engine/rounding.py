"""Rounding, the same on every machine: to the nearest whole number, halves away from zero."""


def round_half_away(numerator: int, denominator: int) -> int:
    """The nearest whole number to a fraction whose denominator is positive."""
    magnitude = (2 * abs(numerator) + denominator) // (2 * denominator)
    return magnitude if numerator >= 0 else -magnitude
