"""The players that a batch of reports names."""

from collections.abc import Container, Iterator, Mapping

from django.db.models import Max

from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.matches.checked import CheckedReport, Entrant
from ratings.messages.message import Fault, Message
from ratings.models import Format, Participant, Player
from ratings.players.identities import (
    Newcomer,
    StoredPlayer,
    find_or_create_players,
    owner_is_ai,
    update_players,
)


class NamedPlayers:
    """Creates the new players, and takes up any name, level or owner that has changed.

    Only the game that introduced a player changes them, and only by their latest result.
    """

    def __init__(self, reports: Mapping[int, CheckedReport], game_id: int, is_import: bool) -> None:
        self._reports, self._game_id, self._is_import = reports, game_id, is_import
        wanted: dict[str, Newcomer] = {}
        owners = []
        for report in reports.values():
            for entrant in report.entrants:
                if entrant.player not in wanted:
                    wanted[entrant.player] = Newcomer(
                        entrant.name or entrant.player, entrant.ai_level, game_id
                    )
                if entrant.owner:
                    owners.append(entrant.owner)
        for owner in owners:
            wanted.setdefault(owner, Newcomer(owner))
        self._stored = find_or_create_players(wanted)
        self._described_at: dict[str, Moment] = {}
        self.players = dict(self._stored)

    def faults(self, paired: Container[str]) -> Iterator[Fault]:
        """The queue has already settled who is an AI in the matches that it `paired`."""
        for index, report in self._reports.items():
            for seat, entrant in enumerate(report.entrants):
                is_ai = entrant.ai_level is not None or bool(entrant.owner)
                is_in_doubt = is_ai or (
                    self.players[entrant.player].ai_level is not None and report.id not in paired
                )
                if is_in_doubt and (fault := self._fault(entrant, is_ai)):
                    field, message = fault
                    yield Fault((index, "participants", seat, field), message)

    def _fault(self, entrant: Entrant, is_ai: bool) -> tuple[str, Message] | None:
        if clash := self.players[entrant.player].kind_clash(entrant.player, is_ai, self._game_id):
            return "owner" if entrant.owner and entrant.ai_level is None else "ai_level", clash
        if entrant.owner and self.players[entrant.owner].ai_level is not None:
            return "owner", owner_is_ai(entrant.owner)
        return None

    def seat(self, entrant: Entrant, ended_at: Moment) -> StoredPlayer:
        """The player as they are in this match. Call it for each entrant in order."""
        player = self.players[entrant.player]
        is_own = player.game_id == self._game_id
        if entrant.ai_level is not None and (is_own or self._is_import):
            player = player._replace(ai_level=entrant.ai_level)
        if (
            is_own
            and (entrant.name or entrant.ai_level is not None or entrant.owner)
            and ended_at >= self._described_at.get(entrant.player, BEGINNING)
        ):
            self._described_at[entrant.player] = ended_at
            if entrant.owner:
                player = player._replace(owner_id=self.players[entrant.owner].id)
            if entrant.name != player.name:
                player = player.renamed(entrant.name)
            self.players[entrant.player] = player
        return player

    def save_changes(self) -> None:
        changed = {
            external_id: moment
            for external_id, moment in self._described_at.items()
            if self.players[external_id] != self._stored[external_id]
        }
        if not changed:
            return
        latest = self._last_heard_of(
            [self.players[key].id for key in changed], min(changed.values())
        )
        described = {}
        for external_id, moment in changed.items():
            new, old = self.players[external_id], self._stored[external_id]
            if moment >= (last := latest.get(new.id, BEGINNING)):
                described[new] = moment
            elif old.name == external_id:  # any name is better than none
                described[old.renamed(new.name)] = last
        update_players(described, before=self._stored.values())

    def _last_heard_of(self, player_ids: list[int], after: Moment) -> dict[int, Moment]:
        """Each player's latest match in the game or change of details, if it is `after` this."""
        since, formats = to_datetime(after), Format.objects.filter(game=self._game_id)
        played = Participant.objects.filter(
            player__among=player_ids, format__in=formats, ended_at__gt=since
        )
        described = Player.objects.filter(pk__among=player_ids, described_at__gt=since)
        times = [
            *played.values_list("player").annotate(Max("ended_at")),
            *described.values_list("pk", "described_at"),
        ]
        return {player_id: to_moment(when) for player_id, when in sorted(times)}
