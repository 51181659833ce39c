"""A result for a fixture: it must fit the roster, and it finishes the fixture."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from ratings import db
from ratings.engine.sides import contradictions_in
from ratings.fixtures.states import may_move, move
from ratings.matches.checked import Entrant
from ratings.messages.message import Fault, Message
from ratings.models import Match, Player
from ratings.models.fixtures import Fixture, FixtureSeat, State

_VENUES = db.Bulk(Match, "id pool region")


class Finishing:
    """The fixtures that a batch of results names, locked. With none, it sends no query."""

    def __init__(self, keys: Collection[int]) -> None:
        self.by_id: dict[str, Fixture] = {}
        self._rosters: dict[int, list[tuple[int, str | None]]] = defaultdict(list)
        self._bots: list[FixtureSeat] = []
        if not keys:
            return
        self.by_id = {f.external_id: f for f in Fixture.objects.filter(pk__among=keys).locked()}
        if any(fixture.match_id for fixture in self.by_id.values()):
            raise db.LostRace  # Another result came first, so ours may be a repeat.
        seats = FixtureSeat.objects.filter(fixture__among=keys)
        for key, player, team in seats.values_list("fixture", "player", "team"):
            self._rosters[key].append((player, team))

    def conflicts(self, fixture: Fixture, index: int) -> list[Fault]:
        if may_move(fixture, State.FINISHED):
            return []
        closed = Message("match_takes_no_result", "is of a match that was closed without a result")
        return [Fault((index, "id"), closed)]

    def as_paired(
        self, fixture: Fixture, entrants: Sequence[Entrant], players: Sequence[int], index: int
    ) -> tuple[Sequence[Entrant], list[Fault]]:
        """The entrants of report `index` in their fixture's teams, and what is wrong with them.

        A report may leave the teams out, or call them something else, but not regroup them.
        """
        if fixture.bot_seats:
            self._seat_bots(fixture, entrants, players)
        seats = self._rosters[fixture.pk]
        path, teams = (index, "participants"), dict(seats)
        if sorted(players) != sorted(player for player, _ in seats):
            message = Message("not_the_paired_players", "must be the players who were paired")
            return entrants, [Fault(path, message)]
        named = {(e.team, teams[p] or p) for e, p in zip(entrants, players, strict=True) if e.team}
        if not len(named) == len({theirs for theirs, _ in named}) == len({own for _, own in named}):
            message = Message("not_the_paired_teams", "must be in the teams that the queue made")
            return entrants, [Fault(path, message)]
        if not any(teams.values()):
            return entrants, []
        kept = [e._replace(team=teams[p]) for e, p in zip(entrants, players, strict=True)]
        for seat, field, message in contradictions_in([entrant.seat(None) for entrant in kept]):
            return kept, [Fault(path if seat is None else (*path, seat, field), message)]
        return kept, []

    def _seat_bots(
        self, fixture: Fixture, entrants: Sequence[Entrant], players: Sequence[int]
    ) -> None:
        """An AI that the roster lacks takes a seat that was marked for a bot on its team."""
        roster, marked = self._rosters[fixture.pk], list(fixture.bot_seats or ())
        side_of = dict(fixture.seats.values_list("team", "side"))
        next_side, paired = max(side_of.values()) + 1, dict(roster)
        ais = {
            *Player.objects.filter(pk__in=players, ai_level__isnull=False).values_list(
                "pk", flat=True
            )
        }
        for entrant, player in zip(entrants, players, strict=True):
            mark = next((mark for mark in marked if mark["team"] in (None, entrant.team)), None)
            if mark and player in ais and player not in paired:
                marked.remove(mark)
                if mark["team"] is None or mark["team"] not in side_of:
                    side_of[mark["team"]], next_side = next_side, next_side + 1
                place = {"seat": len(roster), "side": side_of[mark["team"]]}
                self._bots.append(FixtureSeat(fixture=fixture, player_id=player, **place, **mark))
                roster.append((player, mark["team"]))

    def finish(self, match_keys: Mapping[str, int], now: datetime) -> None:
        """Call it once the matches are stored, with their keys by their IDs."""
        if not (fixtures := self.by_id.values()):
            return
        matches = {fixture.pk: match_keys[fixture.external_id] for fixture in fixtures}
        FixtureSeat.objects.bulk_create(self._bots)
        _VENUES.update([(matches[f.pk], f.pool, f.region) for f in fixtures if f.pool or f.region])
        move(Fixture.objects.filter(pk__among=matches), State.FINISHED, now=now, matches=matches)
