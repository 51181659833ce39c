"""Finding players by any parts of their name, in any order, or by their exact ID.

A player who was merged into another is never found: their name and ID lead to the other.
"""

from collections.abc import Callable, Container
from typing import NamedTuple

from django.db.models import IntegerField, Q, QuerySet
from django.db.models.functions import Coalesce, Length

from ratings.models import Player
from ratings.models.names import searchable
from ratings.models.players import MAX_ID_LENGTH

# A search within a table first tries this many of the site's closest names. If too few of those
# are in the table, it reads the table's own rows.
_CANDIDATES = 2000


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
        listed = listing.among(found)
        found = [player_id for player_id in found if player_id in listed]
        # The table lists few of the candidates, so it is probably small enough to read.
        if len(found) < limit and len(closest) == _CANDIDATES:
            found += _search_rows(listing.rows, words)[:limit]
    return list(dict.fromkeys(found))[:limit]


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
    return Q(*((f"{path}folded_name__contains", word) for word in words))


def _survivor(path: str) -> Coalesce:
    return Coalesce(f"{path}merged_into", f"{path}pk", output_field=IntegerField())
