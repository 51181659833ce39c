"""Which sizes of party can fill a match exactly, whoever is in them.

Asking about sizes first spares the queue from trying sets of tickets that could never fit.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

from ratings.engine.balancing import Shape

#: How many parties there are of one player, of two players, and so on.
Stock: TypeAlias = tuple[int, ...]
Sizes: TypeAlias = tuple[int, ...]


def fill_match(first: int, others: Sequence[int], shape: Shape) -> Sizes | None:
    """Sizes from `others` that complete a match with a party of `first` players, if any do."""
    counts = [others.count(size) for size in range(1, max(others, default=0) + 1)]
    return _fill(tuple(counts), shape.team_size - first, shape.sides - 1, shape.team_size)


@lru_cache(maxsize=65536)
def _fill(stock: Stock, room: int, empty_sides: int, team_size: int) -> Sizes | None:
    """Fill the room on a side that is begun, and then the empty sides."""
    if _players(stock) < room + empty_sides * team_size:
        return None
    for taken, left in _ways_to_fill(stock, room, len(stock)):
        if not empty_sides:
            return taken
        # The next side begins with the largest party that will play, so larger ones are dropped.
        for size in range(len(left), 0, -1):
            if left[size - 1]:
                rest = _fill(
                    _without(left[:size], size), team_size - size, empty_sides - 1, team_size
                )
                if rest is not None:
                    return (*taken, size, *rest)
    return None


def _ways_to_fill(stock: Stock, room: int, largest: int) -> Iterator[tuple[Sizes, Stock]]:
    """Each way to fill one side's room, with the stock that it leaves."""
    if not room:
        yield (), stock
    for size in range(min(room, largest), 0, -1):
        if stock[size - 1]:
            for taken, left in _ways_to_fill(_without(stock, size), room - size, size):
                yield (size, *taken), left


def _without(stock: Stock, size: int) -> Stock:
    return (*stock[: size - 1], stock[size - 1] - 1, *stock[size:])


def _players(stock: Stock) -> int:
    return sum([size * count for size, count in enumerate(stock, 1)])
