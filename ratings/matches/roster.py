"""The players that a batch of reports names."""

from collections.abc import Container, Iterator, Mapping

from django.db.models import Max

from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.errors import Fault
from ratings.matches.checked import CheckedReport, Side
from ratings.models import Format, Participant, Player
from ratings.players import Known, Newcomer, find_or_create_players, update_players


class Roster:
    """Creates the new players, and takes up any name, level or owner that has changed.

    Only the game that introduced a player changes them, and only by their latest result.
    """

    def __init__(self, reports: Mapping[int, CheckedReport], game_id: int, is_import: bool) -> None:
        self._reports, self._game_id, self._is_import = reports, game_id, is_import
        wanted: dict[str, Newcomer] = {}
        owners = []
        for report in reports.values():
            for side in report.sides:
                if side.player not in wanted:
                    wanted[side.player] = Newcomer(side.name or side.player, side.ai_level, game_id)
                if side.owner:
                    owners.append(side.owner)
        for owner in owners:
            wanted.setdefault(owner, Newcomer(owner))
        self._stored = find_or_create_players(wanted)
        self._described_at: dict[str, Moment] = {}
        self.players = dict(self._stored)

    def faults(self, paired: Container[str]) -> Iterator[Fault]:
        """The queue has already settled who is an AI in the matches that it `paired`."""
        for index, report in self._reports.items():
            for seat, side in enumerate(report.sides):
                is_ai = side.ai_level is not None or bool(side.owner)
                is_in_doubt = is_ai or (
                    self.players[side.player].ai_level is not None and report.id not in paired
                )
                if is_in_doubt and (fault := self._fault(side, is_ai)):
                    field, message = fault
                    yield Fault((index, "participants", seat, field), message)

    def _fault(self, side: Side, is_ai: bool) -> tuple[str, str] | None:
        if clash := self.players[side.player].kind_clash(side.player, is_ai, self._game_id):
            return "owner" if side.owner and side.ai_level is None else "ai_level", clash
        if side.owner and self.players[side.owner].ai_level is not None:
            return "owner", f"{side.owner!r} is an AI, and an owner must be a human"
        return None

    def seat(self, side: Side, ended_at: Moment) -> Known:
        """The player as they are in this match. Call it for each side in order."""
        player = self.players[side.player]
        is_own = player.game_id == self._game_id
        if side.ai_level is not None and (is_own or self._is_import):
            player = player._replace(ai_level=side.ai_level)
        if (
            is_own
            and (side.name or side.ai_level is not None or side.owner)
            and ended_at >= self._described_at.get(side.player, BEGINNING)
        ):
            self._described_at[side.player] = ended_at
            if side.owner:
                player = player._replace(owner_id=self.players[side.owner].id)
            if side.name != player.name:
                player = player.renamed(side.name)
            self.players[side.player] = player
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
        update_players(described)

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
