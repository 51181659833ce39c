"""A forest plot: a dot for each strength, on a bar as wide as its margin."""

from collections.abc import Collection
from typing import NamedTuple

from ratings.strengths.showing import StrengthRow


class Tree(NamedTuple):
    """Its measures are percentages of the plot's width."""

    row: StrengthRow
    low: float
    middle: float
    high: float


class Forest(NamedTuple):
    trees: list[Tree]
    lowest: int
    highest: int


def forest_of(rows: Collection[StrengthRow]) -> Forest:
    """The scale runs between the nearest hundreds that hold every bar."""
    lowest = min(row["strength"] - row["margin"] for row in rows) // 100 * 100
    highest = max(row["strength"] + row["margin"] for row in rows) // 100 * 100 + 100

    def tree(row: StrengthRow) -> Tree:
        points = (row["strength"] + way * row["margin"] for way in (-1, 0, 1))
        return Tree(row, *(round(100 * (one - lowest) / (highest - lowest), 1) for one in points))

    return Forest(list(map(tree, rows)), lowest, highest)
