"""The names and owners that a large import gives to players whom the site already knew.

They wait for its last transaction, since an interrupted import could not take them back.
"""

from collections.abc import Mapping
from dataclasses import replace

from ratings.engine.moments import BEGINNING, Moment
from ratings.importing.entries import in_chunks
from ratings.matches.checked import CheckedReport, Entrant
from ratings.matches.roster import Roster
from ratings.players import StoredPlayer, find_players


class Descriptions:
    def __init__(self, known: Mapping[str, StoredPlayer], game_id: int, now: Moment) -> None:
        self._game_id, self._now = game_id, now
        # No other game's players are ever changed.
        self._known = {key for key, player in known.items() if player.game_id in (None, game_id)}
        self._latest: dict[str, Entrant] = {}
        self._described_at: dict[str, Moment] = {}
        self._played_at: dict[str, Moment] = {}

    def taken_from(self, report: CheckedReport) -> CheckedReport:
        """The report without them. Call it for each report in order."""
        if self._known.isdisjoint([entrant.player for entrant in report.entrants]):
            return report
        ended_at = self._now if report.ended_at is None else report.ended_at
        entrants = tuple([self._take(entrant, ended_at) for entrant in report.entrants])
        return report if entrants == report.entrants else replace(report, entrants=entrants)

    def _take(self, entrant: Entrant, ended_at: Moment) -> Entrant:
        if (player := entrant.player) not in self._known:
            return entrant
        self._played_at[player] = max(ended_at, self._played_at.get(player, BEGINNING))
        if not (entrant.name or entrant.owner):
            return entrant
        if ended_at >= self._described_at.get(player, BEGINNING):
            last = self._latest.get(player, entrant)
            name, owner = entrant.name or last.name, entrant.owner or last.owner
            self._latest[player] = Entrant(player, "", name=name, owner=owner)
            self._described_at[player] = ended_at
        return entrant._replace(name=None, owner=None)

    def save(self) -> None:
        """Call it inside a transaction, once the matches are stored."""
        for players in in_chunks(list(self._latest)):
            # Afresh, or a player who has been erased meanwhile would be made again.
            entrants = tuple([self._latest[player] for player in find_players(players)])
            everyone = CheckedReport("", None, "", None, False, entrants)
            roster = Roster({0: everyone}, self._game_id, is_import=True)
            for entrant in entrants:
                # As of their last match in the file, or that match would make this look outdated.
                roster.seat(entrant, self._played_at[entrant.player])
            roster.save_changes()
