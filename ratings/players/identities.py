"""Finding players by the operator's IDs, and creating them on first sight."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from ratings import db
from ratings.engine.moments import Moment
from ratings.messages.message import Message, Named
from ratings.messages.refusals import Conflict, NotFound
from ratings.models import Player, PlayerName
from ratings.models.lookups import find_player_key, hold_players
from ratings.models.names import searchable
from ratings.models.players import ANONYMOUS_ID, SELF_REGISTERED

_NEW = db.Bulk(Player, "id external_id name ai_level introduced_by_id folded_name")
_DETAILS = db.Bulk(Player, "id name ai_level owner_id folded_name described_at")
_NAMES = db.Bulk(PlayerName, "player_id name")


class StoredPlayer(NamedTuple):
    id: int
    name: str
    ai_level: int | None
    owner_id: int | None
    game_id: int | None  # that introduced them
    keeps_name: bool
    is_alias: bool  # the ID belongs to a player who was merged into `id`

    def renamed(self, name: str | None) -> "StoredPlayer":
        return self._replace(name=name) if name and not (self.is_alias or self.keeps_name) else self

    def kind_clash(self, external_id: str, is_ai: bool, game_id: int | None) -> Message | None:
        """Why a game may not name this player as a human, or as an AI, if it may not.

        A game may name its own AIs without giving their level."""
        if is_ai and self.ai_level is None:
            return human_cannot_become_ai(external_id)
        if not is_ai and self.ai_level is not None and self.game_id not in (None, game_id):
            return Message(
                "ai_of_another_game",
                "{player!r} is an AI that another game introduced. Give its {ai_level} if you "
                "mean that AI; otherwise use another ID, or ask staff to correct its kind",
                player=external_id,
                ai_level=Named("ai_level"),
            )
        return None


class Newcomer(NamedTuple):
    name: str
    ai_level: int | None = None
    game_id: int | None = None


def human_cannot_become_ai(external_id: str) -> Message:
    return Message(
        "human_cannot_become_ai",
        "{player!r} is a human, and cannot become an AI",
        player=external_id,
    )


def owner_is_ai(external_id: str) -> Message:
    return Message(
        "owner_is_ai", "{owner!r} is an AI, and an owner must be a human", owner=external_id
    )


def no_such_player(external_id: str) -> Message:
    return Message("no_such_player", _("There is no player {player!r}."), player=external_id)


def get_player(external_id: str, field: str = "player") -> Player:
    """The player with this ID, or the one they were merged into."""
    return Player.objects.get(pk=player_key(external_id, field))


def check_not_merged(player: Player) -> None:
    if player.merged_into_id:
        raise Conflict(
            "player_was_merged",
            _("{name} has been merged into another player, so nothing was done."),
            name=player,
        )


def check_not_erased(player: Player) -> None:
    if player.is_erased:
        raise Conflict("player_was_erased", "This player is erased, and stays anonymous.")


def hold_identities(player: Player) -> list[Player]:
    """Lock the player and those merged into them, and refresh them. A merged one is refused."""
    list(player.identities.select_for_update().order_by("pk"))
    player.refresh_from_db()
    check_not_merged(player)
    # Read again, as a merge that the lock waited for may have added one.
    return list(player.identities.order_by("pk"))


def player_key(external_id: str, field: str = "player") -> int:
    """The primary key of `get_player`, for the hot paths that need no more."""
    if not (key := find_player_key(external_id)):
        raise NotFound.saying(no_such_player(external_id), field=field)
    return key


def find_players(external_ids: Collection[str]) -> dict[str, StoredPlayer]:
    """Look players up, and keep them from being merged away until the transaction ends."""
    rows = {row.external_id: row for row in hold_players("external_id", external_ids)}
    # More than once only if a merge has just moved them on.
    while aliases := {key: row.merged_into_id for key, row in rows.items() if row.merged_into_id}:
        survivors = {row.id: row for row in hold_players("id", aliases.values())}
        rows |= {key: survivors[pk] for key, pk in aliases.items()}
    return {
        key: StoredPlayer(
            r.id,
            r.name,
            r.ai_level,
            r.owner_id,
            r.introduced_by_id,
            r.keeps_name or r.external_id.startswith(ANONYMOUS_ID),
            r.external_id != key,
        )
        for key, r in rows.items()
    }


def find_or_create_players(wanted: Mapping[str, Newcomer]) -> dict[str, StoredPlayer]:
    """Every player asked for. A `Newcomer` is used only if its ID is new.

    Call it inside a transaction.
    """
    known = find_players(wanted)
    # Sorted, so that two transactions never wait on each other's new players.
    if missing := sorted(wanted.keys() - known.keys()):
        new = {
            key: StoredPlayer(pk, name, ai_level, None, game_id, keeps_name=False, is_alias=False)
            for key, pk in zip(missing, _NEW.new_ids(len(missing)), strict=True)
            for name, ai_level, game_id in [wanted[key]]
        }
        rows = [
            (p.id, key, p.name, p.ai_level, p.game_id, searchable(p.name)) for key, p in new.items()
        ]
        is_first = _NEW.insert(rows, "skip") == len(rows)
        known |= new if is_first else find_players(missing)
    for key, player in known.items():
        if (
            player.game_id is None
            and (game_id := wanted[key].game_id)
            and not key.startswith(SELF_REGISTERED)
        ):
            known[key] = _introduce(player, game_id)
    return known


def _introduce(player: StoredPlayer, game_id: int) -> StoredPlayer:
    """Someone whom staff added, or who only owned an AI, belongs to their first game."""
    ours = Q(external_id__startswith=SELF_REGISTERED) | Q(external_id__startswith=ANONYMOUS_ID)
    without_game = Player.objects.filter(pk=player.id, introduced_by=None).exclude(ours)
    return (
        player._replace(game_id=game_id) if without_game.update(introduced_by=game_id) else player
    )


def update_players(
    described: Mapping[StoredPlayer, Moment], before: Iterable[StoredPlayer]
) -> None:
    """Store names, levels and owners, each with the moment at which it held."""
    _DETAILS.update(
        sorted(
            (p.id, p.name, p.ai_level, p.owner_id, searchable(p.name), moment)
            for p, moment in described.items()
        )
    )
    old_names = {player.id: player.name for player in before}
    remember_names((player.id, old_names[player.id], player.name) for player in described)


def remember_names(renamings: Iterable[tuple[int, str, str]]) -> None:
    """Call it whenever players are renamed, with each one's key, old name and new name."""
    # The new name is kept too, or one of two renamings at once could leave no trace.
    names = {(pk, name) for pk, old, new in renamings if old != new for name in (old, new)}
    _NAMES.insert(sorted(names), "skip")


def all_names_of(player: Player) -> set[str]:
    """Every name that they, or anyone merged into them, has had or was imported under."""
    identities = dict(player.identities.values_list("pk", "name"))
    earlier = PlayerName.objects.filter(player__among=list(identities))
    return {*identities.values(), *earlier.values_list("name", flat=True)}


def aliases_of(player_ids: Collection[int]) -> dict[str, int]:
    """The IDs of the players who were merged into these, each with whom it stands for."""
    aliases = Player.objects.filter(merged_into__among=player_ids)
    return dict(aliases.values_list("external_id", "merged_into"))  # type: ignore[arg-type]
