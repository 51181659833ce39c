"""Players whom the feed still has to name, though they are deleted.

A `ratings.corrected` lists players by key. Once an undone import's players are deleted, only their
IDs can tell a mirror whom to drop.
"""

from collections.abc import Mapping
from typing import Any

import orjson
from django.db.models import QuerySet

from ratings import db
from ratings.models import MovedPlayers, Player


def list_by_id(player_ids: list[int]) -> None:
    """List these players by their IDs in place of their keys. Call it before deleting them."""
    players = Player.objects.filter(pk__among=player_ids)
    _substitute(MovedPlayers.objects.all(), dict(players.values_list("pk", "external_id")))


def forget_listed_ids(new_ids: Mapping[str, str]) -> None:
    """Replace the listed IDs of a deleted player who was created again, and is now erased."""
    _substitute(MovedPlayers.objects.filter(players__contains='"'), new_ids)


def _substitute(rows: QuerySet[MovedPlayers], ids: Mapping[Any, str]) -> None:
    for pk, text in db.paced(list(rows.values_list("pk", "players"))):
        if not ids.keys().isdisjoint(players := orjson.loads(text)):
            listed = db.listed([ids.get(player, player) for player in players])
            MovedPlayers.objects.filter(pk=pk).update(players=listed)
