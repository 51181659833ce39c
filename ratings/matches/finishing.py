"""A result for a fixture: it must fit the roster, and it finishes the fixture."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from ratings import db
from ratings.engine.sides import contradictions_in
from ratings.fixtures.opening import number_sides
from ratings.fixtures.origins import FOR_SERVERS
from ratings.fixtures.rosters import rosters_of
from ratings.fixtures.states import may_move, move
from ratings.matches.checked import CheckedReport, Entrant
from ratings.messages.message import Fault, Joined, Message, Named
from ratings.models import Match, Player
from ratings.models.fixtures import Fixture, FixtureSeat, State

_VENUES = db.Bulk(Match, "id pool region")
_GROUPING = db.Bulk(FixtureSeat, "fixture_id seat side team substitute", 2)

#: Each entrant of a report, with their seat in its fixture.
Seated = Sequence[tuple[Entrant, FixtureSeat]]


class Finishing:
    """The fixtures that a batch of results names, locked. With none, it sends no query."""

    def __init__(self, keys: Collection[int]) -> None:
        self.by_id: dict[str, Fixture] = {}
        self._rosters: dict[int, list[FixtureSeat]] = {}
        self._regrouped: list[FixtureSeat] = []
        self._bots: list[FixtureSeat] = []
        if not keys:
            return
        self.by_id = {f.external_id: f for f in Fixture.objects.filter(pk__among=keys).locked()}
        if any(fixture.match_id for fixture in self.by_id.values()):
            raise db.LostRace  # Another result came first, so ours may be a repeat.
        self._rosters = rosters_of(keys)

    def conflicts(self, fixture: Fixture, index: int) -> list[Fault]:
        if may_move(fixture, State.FINISHED):
            return []
        closed = Message("match_takes_no_result", "is of a match that was closed without a result")
        return [Fault((index, "id"), closed)]

    def as_paired(
        self, fixture: Fixture, report: CheckedReport, players: Sequence[int], index: int
    ) -> tuple[Sequence[Entrant], list[Fault]]:
        """The entrants of report `index` as their fixture has them, and what is wrong with them.

        A report may leave out teams, parties and marks, or call the teams something else. It can
        move a player to another side only if it says that it regroups.
        """
        path, entrants = (index, "participants"), report.entrants
        if fixture.bot_seats:
            self._seat_bots(fixture, entrants, players)
        roster = self._rosters[fixture.pk]
        if sorted(players) != sorted(seat.player_id for seat in roster):
            return entrants, [Fault(path, _other_players(roster, entrants, players))]
        seat_of = {seat.player_id: seat for seat in roster}
        seated = [(e, seat_of[player]) for e, player in zip(entrants, players, strict=True)]
        check = _against_regrouping if report.regroups else _against_roster
        for place, message in check(fixture, seated):
            return entrants, [Fault((index, *place), message)]
        if report.regroups:
            for entrant, seat in seated:
                seat.team, seat.substitute = entrant.team, entrant.substitute or seat.substitute
            number_sides(roster)
            self._regrouped += roster
        kept = _as_seated(seated, report.regroups)
        for number, field, message in contradictions_in([entrant.seat(None) for entrant in kept]):
            return kept, [Fault(path if number is None else (*path, number, field), message)]
        return kept, []

    def _seat_bots(
        self, fixture: Fixture, entrants: Sequence[Entrant], players: Sequence[int]
    ) -> None:
        """An AI that the roster lacks takes a seat that was marked for a bot on its team."""
        roster, marked = self._rosters[fixture.pk], list(fixture.bot_seats or ())
        side_of = {seat.team: seat.side for seat in roster}
        next_side, paired = max(side_of.values()) + 1, {seat.player_id for seat in roster}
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
                roster.append(self._bots[-1])

    def finish(self, match_keys: Mapping[str, int], now: datetime) -> None:
        """Call it once the matches are stored, with their keys by their IDs."""
        if not (fixtures := self.by_id.values()):
            return
        matches = {fixture.pk: match_keys[fixture.external_id] for fixture in fixtures}
        FixtureSeat.objects.bulk_create(self._bots)
        _GROUPING.update(
            [(s.fixture_id, s.seat, s.side, s.team, s.substitute) for s in self._regrouped]
        )
        _VENUES.update([(matches[f.pk], f.pool, f.region) for f in fixtures if f.pool or f.region])
        move(Fixture.objects.filter(pk__among=matches), State.FINISHED, now=now, matches=matches)


def _other_players(
    roster: Sequence[FixtureSeat], entrants: Sequence[Entrant], players: Sequence[int]
) -> Message:
    """Name the first player who is one too many, or else those who are left out."""
    unnamed = [seat.player_id for seat in roster]
    for entrant, player in zip(entrants, players, strict=True):
        if player not in unnamed:
            return Message(
                "not_the_paired_players",
                "must be the players who were paired, but there is no seat for {player!r}",
                player=entrant.player,
            )
        unnamed.remove(player)
    missing = Player.objects.filter(pk__among=unnamed).values_list("external_id", flat=True)
    return Message(
        "paired_players_missing",
        "must be the players who were paired, with any who were released, but lack {players}",
        players=Joined([repr(id) for id in sorted(missing)]),
    )


def _against_roster(fixture: Fixture, seated: Seated) -> Iterator[Fault]:
    named = {
        (entrant.team, seat.team or seat.player_id) for entrant, seat in seated if entrant.team
    }
    if not len(named) == len({theirs for theirs, _ in named}) == len({own for _, own in named}):
        message = Message(
            "not_the_paired_teams",
            "must be in the teams that they were paired in, unless the result has {regroup}",
            regroup=Named("regroup"),
        )
        yield Fault(("participants",), message)
    for number, (entrant, seat) in enumerate(seated):
        if entrant.substitute and not seat.substitute and fixture.origin in FOR_SERVERS:
            message = Message(
                "starter_called_substitute",
                "is true, but they have a seat of their own: send {regroup} to change that",
                regroup=Named("regroup"),
            )
            yield Fault(("participants", number, "substitute"), message)


def _against_regrouping(fixture: Fixture, seated: Seated) -> Iterator[Fault]:
    if fixture.origin not in FOR_SERVERS:
        message = Message("teams_are_fixed", "is only for a match from the queue or from a server")
        yield Fault(("regroup",), message)
    for number, (entrant, seat) in enumerate(seated):
        if seat.team and not entrant.team:
            message = Message("team_required", "is required in a result that regroups")
            yield Fault(("participants", number, "team"), message)


def _as_seated(seated: Seated, regroups: bool) -> list[Entrant]:
    has_teams = any(seat.team for _, seat in seated)
    keeps_advantage = not regroups and not any(entrant.advantage for entrant, _ in seated)
    return [
        entrant._replace(
            team=seat.team if has_teams else entrant.team,
            party=seat.party or entrant.party,
            substitute=seat.substitute or entrant.substitute,
            advantage=seat.advantage if keeps_advantage else entrant.advantage,
        )
        for entrant, seat in seated
    ]
