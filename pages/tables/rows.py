"""A League Table's rows as markup. A result changes few of them, so each is rendered once."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString


class Layout(NamedTuple):
    base: str  # the format's address
    in_scope: str
    ai: bool
    has_marks: bool
    has_deviations: bool
    is_amended: bool


def row_markup(row: Mapping[str, Any], layout: Layout) -> SafeString:
    return _rendered(tuple(row.items()), layout)


# The key is everything that the row shows, so it cannot be stale.
@lru_cache(maxsize=4096)
def _rendered(row: tuple[tuple[str, Any], ...], layout: Layout) -> SafeString:
    return render_to_string("pages/tables/row.html", {"row": dict(row), **layout._asdict()})
