"""A forest plot: a dot for each strength, on a bar as wide as its margin."""

from collections.abc import Collection
from statistics import median_low
from typing import NamedTuple

from ratings.strengths.showing import StrengthRow

#: The scale makes room for a margin of up to this many times the median one.
_WIDEST = 3


class Tree(NamedTuple):
    """Its measures are percentages of the plot's width."""

    row: StrengthRow
    low: float
    middle: float
    high: float
    is_cut: bool  # its bar runs past the scale


class Forest(NamedTuple):
    trees: list[Tree]
    lowest: int
    highest: int


def forest_of(rows: Collection[StrengthRow]) -> Forest:
    """The scale holds every dot. A newcomer's wide bar is cut, or the others would be specks."""
    widest = _WIDEST * median_low(row["margin"] for row in rows)
    lowest = min(row["strength"] - min(row["margin"], widest) for row in rows) // 100 * 100
    highest = max(row["strength"] + min(row["margin"], widest) for row in rows) // 100 * 100 + 100

    def tree(row: StrengthRow) -> Tree:
        points = (row["strength"] + way * row["margin"] for way in (-1, 0, 1))
        low, middle, high = (round(100 * (one - lowest) / (highest - lowest), 1) for one in points)
        return Tree(row, max(low, 0), middle, min(high, 100), low < 0 or high > 100)

    return Forest(list(map(tree, rows)), lowest, highest)
