"""A League Table's rows as markup. A result changes few of them, so they are cached."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString


class RowLayout(NamedTuple):
    base: str  # the format's address
    in_scope: str  # the query string that keeps a link in the table's scope
    language: str | None  # keeps each language's rows apart in the cache
    ai: bool
    has_marks: bool  # the column for tiers and placement
    has_deviations: bool
    is_amended: bool
    is_by_strength: bool
    has_places: bool


def row_markup(row: Mapping[str, Any], layout: RowLayout) -> SafeString:
    return _rendered(tuple(row.items()), layout)


# The key is everything that the row shows, so it cannot be stale.
@lru_cache(maxsize=4096)
def _rendered(row: tuple[tuple[str, Any], ...], layout: RowLayout) -> SafeString:
    return render_to_string("pages/tables/row.html", {"row": dict(row), **layout._asdict()})
