"""A player's matches and fixtures as one list, to find a contest that was entered twice."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, cast

from django.db.models import Prefetch

from ratings.engine.sides import Seat, sides_of
from ratings.fixtures.signals import reported_ends_wanted
from ratings.models import Format, Match, Participant, Player
from ratings.models.fixtures import Fixture, FixtureSeat, State

#: Two meetings of the same players that end this close together may be one.
SAME_WITHIN = timedelta(hours=12)


class Meeting(NamedTuple):
    """A match, a fixture or both. Its seats are the match's if it has one, as corrected."""

    external_id: str
    ended_at: datetime  # or, with no result and no report, when it came to its state
    seats: Sequence[Participant | FixtureSeat]
    match: Match | None
    fixture: Fixture | None

    @property
    def state(self) -> str:
        return self.fixture.state if self.fixture else State.FINISHED

    @property
    def is_unrated(self) -> bool:
        """Whether it is void, cancelled or forfeited, and so is not on its way to a rating."""
        if self.match:
            return self.match.voided
        return self.state in (State.CANCELLED, State.FINISHED)

    @property
    def players(self) -> list[int]:
        return [seat.player_id for seat in self.seats]

    @property
    def endings(self) -> list[Seat]:
        return as_endings(self.seats)


def as_endings(seats: Sequence[Participant | FixtureSeat]) -> list[Seat]:
    return [Seat(seat.result, team=seat.team, place=seat.place) for seat in seats]


def places_of(players: Sequence[int], endings: Sequence[Seat]) -> dict[frozenset[int], int]:
    """Each side's place, whatever the order of the seats and the names of the teams."""
    return {frozenset(players[n] for n in side.seats): side.place for side in sides_of(endings)}


def meetings_of(player: Player, format: Format, near: datetime | None = None) -> list[Meeting]:
    """In order of time. `near` keeps those within `SAME_WITHIN`, and any still to be played."""
    played = player.participations.filter(format=format)
    if near:
        played = played.filter(ended_at__range=(near - SAME_WITHIN, near + SAME_WITHIN))
    seats = Prefetch("participants", Participant.objects.select_related("player").order_by("seat"))
    matches = Match.objects.filter(pk__in=played.values("match")).select_related("fixture")
    meetings = [
        Meeting(m.external_id, m.ended_at, [*m.participants.all()], m, getattr(m, "fixture", None))
        for m in matches.prefetch_related(seats).order_by("pk")
    ]
    meetings += _without_a_match(player, format, near)
    return sorted(meetings, key=lambda meeting: meeting.ended_at)


def _without_a_match(player: Player, format: Format, near: datetime | None) -> Iterator[Meeting]:
    theirs = Fixture.objects.of_player(player.pk).filter(format=format, match=None)
    ends: dict[int, datetime] = {}
    for _, answer in reported_ends_wanted.send(Fixture, fixtures=theirs):
        ends |= cast(Mapping[int, datetime], answer)
    for one in theirs.prefetch_related("seats__player").order_by("pk"):
        ended_at = ends.get(one.pk, one.changed_at)
        if not near or one.state == State.ARRANGED or abs(ended_at - near) <= SAME_WITHIN:
            yield Meeting(one.external_id, ended_at, [*one.seats.all()], None, one)
