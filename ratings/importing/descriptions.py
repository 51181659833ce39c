"""Holds back what a large import changes about players whom the site already knew.

A large import is stored in many transactions, and if it is interrupted, its matches are deleted.
A changed name, owner, AI level or game could not be taken back, so those wait for the last one.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ratings import db
from ratings.engine.moments import BEGINNING, Moment
from ratings.importing.entries import in_chunks
from ratings.matches.checked import CheckedReport, Entrant
from ratings.matches.named_players import NamedPlayers
from ratings.models import Player
from ratings.models.fields import as_moment
from ratings.players.identities import StoredPlayer, find_players

_LEVELS = db.Bulk(Player, "id ai_level")
_ROLES = db.Bulk(Player, "id ai_level introduced_by_id described_at")


class Descriptions:
    def __init__(self, known: Mapping[str, StoredPlayer], game_id: int, now: Moment) -> None:
        self._game_id, self._now = game_id, now
        # No other game's players are ever changed.
        self._known = {key for key, player in known.items() if player.game_id in (None, game_id)}
        #: Those whom storing a match may change, even if it gives no name or owner.
        self._exposed = {
            key for key in self._known if known[key].ai_level is not None or not known[key].game_id
        }
        self._latest: dict[str, Entrant] = {}
        self._described_at: dict[str, Moment] = {}
        self._played_at: dict[str, Moment] = {}
        #: By key, the new levels that the pieces so far have given.
        self._levels: dict[int, int | None] = {}

    def taken_from(self, report: CheckedReport) -> CheckedReport:
        """The report without their names and owners. Call it for each report in order."""
        if self._known.isdisjoint([entrant.player for entrant in report.entrants]):
            return report
        ended_at = self._now if report.ended_at is None else report.ended_at
        entrants = tuple([self._take(entrant, ended_at) for entrant in report.entrants])
        return report if entrants == report.entrants else replace(report, entrants=entrants)

    def _take(self, entrant: Entrant, ended_at: Moment) -> Entrant:
        if (player := entrant.player) not in self._known:
            return entrant
        self._played_at[player] = max(ended_at, self._played_at.get(player, BEGINNING))
        if player in self._exposed and player not in self._latest:
            self._latest[player] = Entrant(player, "")
        if not (entrant.name or entrant.owner or entrant.ai_level is not None):
            return entrant
        if ended_at >= self._described_at.get(player, BEGINNING):
            last = self._latest.get(player, entrant)
            name, owner = entrant.name or last.name, entrant.owner or last.owner
            level = last.ai_level if entrant.ai_level is None else entrant.ai_level
            self._latest[player] = Entrant(player, "", name=name, ai_level=level, owner=owner)
            self._described_at[player] = ended_at
        return entrant._replace(name=None, owner=None)

    @contextmanager
    def withheld(self, reports: Sequence[CheckedReport]) -> Iterator[None]:
        """Store the reports inside it, in a transaction. It then restores their players' levels.

        A level cannot be taken out of a report, as its match stores it.
        """
        named = self._exposed and self._exposed & {e.player for r in reports for e in r.entrants}
        if not named:
            yield
            return
        keys = [player.id for player in find_players(named).values()]
        players = Player.objects.filter(pk__among=keys).select_for_update(no_key=True)
        roles = players.order_by("pk").values_list(
            "pk", "ai_level", "introduced_by", as_moment("described_at")
        )
        before = set(roles.all())
        # A seat that gives no level has the last one given, even in an earlier piece.
        _LEVELS.update([(pk, self._levels[pk]) for pk in keys if pk in self._levels])
        yield
        after = set(roles.all())
        self._levels |= {pk: level for pk, level, *_ in after - before}
        _ROLES.update(list(before - after))

    def save(self) -> None:
        """Call it inside a transaction, once the matches are stored."""
        for players in in_chunks(list(self._latest)):
            # Afresh, or a player who has been erased meanwhile would be made again.
            entrants = tuple([self._latest[player] for player in find_players(players)])
            everyone = CheckedReport("", None, "", None, False, entrants)
            named = NamedPlayers({0: everyone}, self._game_id, is_import=True)
            for entrant in entrants:
                # As of their last match in the file, or that match would make this look outdated.
                named.seat(entrant, self._played_at[entrant.player])
            named.save_changes()
