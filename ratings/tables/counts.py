"""A board's counts in memory, for the reads that would otherwise sum them again and again."""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ratings import db


class Counts(NamedTuple):
    ratings: list[int]  # ascending
    below: list[int]  # how many players come before each of those, and last how many there are

    @property
    def total(self) -> int:
        return self.below[-1]

    def rank_of(self, rating: int) -> int:
        return self.below[-1] - self.below[bisect_right(self.ratings, rating)] + 1


@lru_cache(maxsize=64)
def counts_at(version: int, scope_id: int, board: int) -> Counts:
    """Read the tables' `version`, these and the rows to rank in one `db.snapshot`."""
    rows = db.query(
        """SELECT rating, players FROM ratings_ratingcount
           WHERE scope_id = %s AND board = %s AND players > 0 ORDER BY rating""",
        scope_id,
        int(board),
    )
    return Counts([r for r, _ in rows], list(accumulate((n for _, n in rows), initial=0)))
