"""Finding players by the operator's IDs, and creating them on first sight."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ratings import db
from ratings.errors import NotFound
from ratings.models import Player
from ratings.models.fields import fold_name

_NEW = db.Bulk(Player, "id external_id name ai_level folded_name")
_DETAILS = db.Bulk(Player, "id name ai_level owner_id folded_name")
_LOOK_UP = f"""SELECT external_id, merged_into_id, id, name, ai_level, owner_id
               FROM ratings_player WHERE {{}} {db.FOR_KEY_SHARE}"""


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
    rows = db.query(_LOOK_UP.format(f"external_id {db.IN_TEXTS}"), db.listed(external_ids))
    known = {row[0]: Known._make((*row[2:], False)) for row in rows}
    aliases = {row[0]: row[1] for row in rows if row[1]}
    while aliases:  # more than once only if a merge has just moved them on
        rows = db.query(_LOOK_UP.format(f"id {db.IN_NUMBERS}"), db.listed(aliases.values()))
        successors = {row[2]: row for row in rows}
        known |= {key: Known._make((*successors[pk][2:], True)) for key, pk in aliases.items()}
        aliases = {key: moved for key, pk in aliases.items() if (moved := successors[pk][1])}
    return known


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


def aliases_of(player_ids: Iterable[int]) -> dict[str, int]:
    """The IDs of the players who were merged into these, each with whom it stands for."""
    sql = "SELECT external_id, merged_into_id FROM ratings_player WHERE merged_into_id"
    return dict(db.query(f"{sql} {db.IN_NUMBERS}", db.listed(player_ids)))
