"""What leaving ranked matches costs: a pure function of when one player left them in one game."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta

#: A strike counts towards the later ones for this long.
MEMORY = timedelta(days=7)
#: How long the ranked queue closes for the first strike, the second, and so on.
LADDER = (timedelta(0), timedelta(minutes=10), timedelta(hours=1), timedelta(hours=24))
#: No older strike has any bearing on today.
HORIZON = MEMORY + max(LADDER)


def penalty(strikes: int) -> timedelta:
    return LADDER[min(strikes, len(LADDER)) - 1]


def strike_numbers(times: Sequence[datetime]) -> list[int]:
    """For each strike, oldest first, the number of strikes in the `MEMORY` that ends with it."""
    return [index + 1 - bisect_right(times, time - MEMORY) for index, time in enumerate(times)]
