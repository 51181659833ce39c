"""The players that a batch of reports names."""

from collections.abc import Iterator, Mapping

from ratings.errors import Fault
from ratings.matches.checked import CheckedReport, Side
from ratings.players import Known, Newcomer, find_or_create_players, update_players


class Roster:
    """Creates the new players, and takes up any name, level or owner that has changed."""

    def __init__(self, reports: Mapping[int, CheckedReport]) -> None:
        self._reports = reports
        wanted: dict[str, Newcomer] = {}
        owners = []
        for report in reports.values():
            for side in report.sides:
                if side.player not in wanted:
                    wanted[side.player] = Newcomer(side.name or side.player, side.ai_level)
                if side.owner:
                    owners.append(side.owner)
        for owner in owners:
            wanted.setdefault(owner, Newcomer(owner))
        self._stored = find_or_create_players(wanted)
        self.players = dict(self._stored)

    def faults(self) -> Iterator[Fault]:
        for index, report in self._reports.items():
            for seat, side in enumerate(report.sides):
                if (side.ai_level is not None or side.owner) and (fault := self._fault(side)):
                    field, message = fault
                    yield Fault((index, "participants", seat, field), message)

    def _fault(self, side: Side) -> tuple[str, str] | None:
        if self.players[side.player].ai_level is None:
            field = "owner" if side.ai_level is None else "ai_level"
            return field, f"{side.player!r} is a human, and cannot become an AI"
        if side.owner and self.players[side.owner].ai_level is not None:
            return "owner", f"{side.owner!r} is an AI, and an owner must be a human"
        return None

    def seat(self, side: Side) -> Known:
        """The player as they are in this match. Call it for each side in order."""
        player = self.players[side.player]
        if side.name not in (None, player.name) or side.ai_level is not None or side.owner:
            player = self.players[side.player] = player._replace(
                name=player.name if player.is_alias else side.name or player.name,
                ai_level=player.ai_level if side.ai_level is None else side.ai_level,
                owner_id=self.players[side.owner].id if side.owner else player.owner_id,
            )
        return player

    def save_changes(self) -> None:
        update_players(
            player
            for external_id, player in self.players.items()
            if player != self._stored[external_id]
        )
