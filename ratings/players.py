"""Finding players by the operator's IDs, and creating them on first sight."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ratings import db
from ratings.errors import NotFound
from ratings.models import Player
from ratings.models.fields import fold_name

_NEW = db.Bulk(Player, "id external_id name ai_level folded_name")
_DETAILS = db.Bulk(Player, "id name ai_level owner_id folded_name")


class Known(NamedTuple):
    id: int
    name: str
    ai_level: int | None
    owner_id: int | None
    is_alias: bool  # the ID belongs to a player who was merged into `id`


class Newcomer(NamedTuple):
    name: str
    ai_level: int | None = None


def get_player(external_id: str) -> Player:
    """The player with this ID, or the one they were merged into."""
    return Player.objects.get(pk=player_key(external_id))


def player_key(external_id: str) -> int:
    """The primary key of `get_player`, for the hot paths that need no more."""
    sql = "SELECT COALESCE(merged_into_id, id) FROM ratings_player WHERE external_id = %s"
    if "\0" in external_id or not (rows := db.query(sql, external_id)):
        raise NotFound(f"There is no player {external_id!r}.", field="player")
    return rows[0][0]


def find_players(external_ids: Collection[str]) -> dict[str, Known]:
    """Look players up, and keep them from being merged away until the transaction ends."""
    rows = db.query(
        f"""SELECT external_id, COALESCE(merged_into_id, id), name, ai_level, owner_id,
                   merged_into_id IS NOT NULL
            FROM ratings_player WHERE external_id {db.IN_TEXTS} {db.FOR_KEY_SHARE}""",
        db.listed(external_ids),
    )
    return {row[0]: Known._make(row[1:]) for row in rows}


def find_or_create_players(wanted: Mapping[str, Newcomer]) -> dict[str, Known]:
    """Every player asked for. A `Newcomer` is used only if its ID is new.

    Call it inside a transaction.
    """
    known = find_players(wanted)
    # Sorted, so that two transactions never wait on each other's new players.
    if missing := sorted(wanted.keys() - known.keys()):
        new = {
            key: Known(pk, *wanted[key], owner_id=None, is_alias=False)
            for key, pk in zip(missing, _NEW.new_ids(len(missing)), strict=True)
        }
        rows = [(p.id, key, p.name, p.ai_level, fold_name(p.name)) for key, p in new.items()]
        is_first = _NEW.insert(rows, "skip") == len(rows)
        known |= new if is_first else find_players(missing)
    return known


def update_players(players: Iterable[Known]) -> None:
    _DETAILS.update(sorted((*player[:4], fold_name(player.name)) for player in players))
