"""How large a fit may be, so that it stays under a gigabyte of memory."""

MOST_PLAYERS = 100_000
#: Over every two sides that have met, the players on both. A game of 5v5 adds ten.
MOST_TERMS = 6_000_000
#: How many of the most telling pairs each fit proposes.
MOST_PAIRS = 100


class TooLargeError(Exception):
    """The matches are past one of these limits."""
