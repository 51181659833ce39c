"""A rank is one more than the number of players who are rated higher."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from django.db.models import BooleanField, Func, IntegerField
from django.db.models.expressions import Combinable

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


def players_on_board() -> Func:
    """For a query on standings: how many share each one's table."""
    return _Players(_on_board())


def rank_on_board() -> Combinable:
    """For a query on standings."""
    return _Players(_on_board(), _condition("c.rating > %(expressions)s", "rating")) + 1


def _on_board() -> Func:
    return _condition("(c.scope_id, c.board) = (%(expressions)s)", "scope", "board")


def _condition(template: str, *fields: str) -> Func:
    return Func(*fields, template=template, output_field=BooleanField())


class _Players(Func):
    """How many meet the conditions. Django's `Subquery` takes longer to build than this to run."""

    template = "(SELECT COALESCE(SUM(players), 0) FROM ratings_ratingcount c WHERE %(expressions)s)"
    arg_joiner = " AND "
    output_field = IntegerField()
