"""Finding players by any parts of their name, in any order, or by their exact ID.

A player who was merged into another is never found: their name and ID lead to the other.
"""

import re
from collections.abc import Callable, Container
from typing import NamedTuple

from django.db.models import IntegerField, Q, QuerySet, Value
from django.db.models.functions import Coalesce, Length, StrIndex
from django.db.models.lookups import GreaterThan

from ratings.models import Player
from ratings.models.names import searchable
from ratings.models.players import MAX_ID_LENGTH

# A search within a table first tries this many of the site's closest names. If too few of those
# are in the table, it reads the table's own rows.
_CANDIDATES = 2000
# PostgreSQL indexes each run of three letters in a name. It would read that whole index for a word
# that has no such run, and its locale decides whether it counts letters outside ASCII.
_IS_INDEXED = re.compile("[a-z0-9]{3}")


class Listing(NamedTuple):
    """Whom a table lists, in the two ways that a search can ask."""

    rows: QuerySet  # each with a `player`
    among: Callable[[list[int]], Container[int]]


def search_players(text: str, limit: int, listing: Listing | None = None) -> list[int]:
    """Player IDs, the closest names first. With a listing, only those whom it lists."""
    words = sorted(set(searchable(text).split()), key=len, reverse=True)
    if not words or len(text) > MAX_ID_LENGTH:
        return []
    players = Player.objects.values_list(_survivor(""), flat=True)
    named = players.filter(_has_all("", words))
    closest = list(named.order_by(Length("folded_name"), "pk")[: _CANDIDATES if listing else limit])
    found = list(dict.fromkeys([*players.filter(external_id=text.strip()), *closest]))
    if listing:
        found = _first_listed(found, listing, limit)
        # The table lists few of the candidates, so it is probably small enough to read.
        if len(found) < limit and len(closest) == _CANDIDATES:
            found += _search_rows(listing.rows, words)[:limit]
    return list(dict.fromkeys(found))[:limit]


def _first_listed(player_ids: list[int], listing: Listing, limit: int) -> list[int]:
    """A large table lists most players, so the first few usually fill the page."""
    found: list[int] = []
    for some in player_ids[: 2 * limit], player_ids[2 * limit :]:
        if some and len(found) < limit:
            listed = listing.among(some)
            found += [player_id for player_id in some if player_id in listed]
    return found


def _search_rows(rows: QuerySet, words: list[str]) -> QuerySet:
    merged = Player.objects.filter(_has_all("", words), merged_into__isnull=False)
    named = rows.filter(
        _has_all("player__", words)
        | _has_all("player__merged_into__", words)
        | Q(player__in=merged.values("merged_into"))
    )
    closest = named.order_by(Length("player__folded_name"), "player_id")
    return closest.values_list(_survivor("player__"), flat=True)


def _has_all(path: str, words: list[str]) -> Q:
    name, condition = f"{path}folded_name", Q()
    for word in words:
        if _IS_INDEXED.search(word):
            condition &= Q((f"{name}__contains", word))
        else:
            condition &= Q(GreaterThan(StrIndex(name, Value(word)), 0))
    return condition


def _survivor(path: str) -> Coalesce:
    return Coalesce(f"{path}merged_into", f"{path}pk", output_field=IntegerField())
