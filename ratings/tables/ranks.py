"""A rank is one more than the number of players who are rated higher."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from django.db.models import OuterRef, Subquery, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

from ratings.models import RatingCount

T = TypeVar("T")


def with_ranks(
    rows: Iterable[T], rating_of: Callable[[T], int], position: int = 0, above: int = 0
) -> Iterator[tuple[int, T]]:
    """Rank a run of a table. Its first row is at `position`, and `above` players outrank that."""
    previous = None
    for index, row in enumerate(rows, position):
        rating = rating_of(row)
        if rating != previous and previous is not None:
            above = index
        previous = rating
        yield above + 1, row


def players_on_board(**conditions: object) -> Coalesce:
    """For a query on standings: how many share each one's table."""
    counts = RatingCount.objects.filter(scope=OuterRef("scope"), board=OuterRef("board"))
    total = counts.filter(**conditions).values("scope").annotate(sum=Sum("players")).values("sum")
    return Coalesce(Subquery(total), 0)


def rank_on_board() -> Combinable:
    """For a query on standings."""
    return players_on_board(rating__gt=OuterRef("rating")) + 1
