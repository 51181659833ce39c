"""Keeping pairings the same as the log: a pairing's result is its latest match that is not void."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db.models import Q

from matchmaking.tournaments.arranging import cancel_fixtures
from matchmaking.tournaments.models import Note, Pairing, Tournament, TournamentFixture
from matchmaking.tournaments.systems.sheet import PLAYED, Outcome
from ratings.engine.sides import Seat, sides_of
from ratings.models import Participant
from ratings.models.fixtures import FixtureSeat, State

_BY_PLACES = {(1, 2): Outcome.FIRST, (2, 1): Outcome.SECOND, (1, 1): Outcome.DRAW}


def follow_log(tournament: Tournament, now: datetime) -> Iterator[tuple[Pairing, Note.Kind | None]]:
    """Yields each pairing that it changes, with what an organiser should hear of that."""
    news = tournament.fixtures.filter(has_news=True)
    told = dict(news.values_list("fixture", "pairing"))
    # This comes before the reading, so that news which arrives meanwhile is kept.
    news.filter(fixture__among=list(told)).update(has_news=False)
    # A batch of results finishes all its fixtures before it tells of the first.
    closed = Q(outcome=None, fixture__state__in=[State.FINISHED, State.CANCELLED])
    keys = {*told.values(), *tournament.pairings.filter(closed).values_list("pk", flat=True)}
    if not (keys := keys - {None}):
        return
    links = TournamentFixture.objects.filter(pairing__among=keys, fixture__match__voided=False)
    played = links.order_by("fixture").values_list("pairing", "fixture", "fixture__match")
    latest = {pairing: (fixture, match) for pairing, fixture, match in played}
    cancel_fixtures(latest.keys(), now)
    rosters, endings = defaultdict(list), defaultdict(list)
    for seat in FixtureSeat.objects.filter(fixture__among=[key for key, _ in latest.values()]):
        rosters[seat.fixture_id].append(seat)
    for one in Participant.objects.filter(match__among=[key for _, key in latest.values()]):
        endings[one.match_id].append(one)
    for pairing in Pairing.objects.filter(pk__among=keys).select_related("fixture"):
        before = (pairing.outcome, pairing.margin, pairing.fixture_id)
        note = None
        if pairing.pk in latest:
            pairing.fixture_id, match = latest[pairing.pk]
            _take_result(pairing, rosters[pairing.fixture_id], endings[match])
            note = Note.Kind.RESULT_CHANGED if before[0] not in (None, pairing.outcome) else None
        elif pairing.fixture and (pairing.fixture.match_id or pairing.outcome in PLAYED):
            pairing.outcome, pairing.margin, pairing.fixture = None, None, None
            note = Note.Kind.RESULT_LOST
        elif pairing.fixture and pairing.fixture.state in (State.FINISHED, State.CANCELLED):
            pairing.fixture, note = None, Note.Kind.CANCELLED
        if (pairing.outcome, pairing.margin, pairing.fixture_id) != before:
            pairing.save(update_fields=["outcome", "margin", "fixture"])
            yield pairing, note


def _take_result(
    pairing: Pairing, roster: Sequence[FixtureSeat], ending: Sequence[Participant]
) -> None:
    side_of = {seat.player_id: seat.side for seat in roster}
    if len(side_of) < len(roster):
        # A merge has put one player in two seats, so only the order of the seats tells the sides.
        sides = [seat.side for seat in roster]
        if pairing.outcome in PLAYED:
            return
    else:
        sides = [side_of[one.player_id] for one in ending]
    seated = sorted(zip(sides, ending, strict=True), key=lambda each: each[0])
    seats = [Seat(one.result, team=str(side), place=one.place) for side, one in seated]
    first, second = sides_of(seats)
    has_everyone_left = all(seat.has_left for seat in seats)
    pairing.outcome = (
        Outcome.BOTH_LEFT if has_everyone_left else _BY_PLACES[first.place, second.place]
    )
    scores = {side: one.score for side, one in seated if one.score is not None}
    pairing.margin = round(scores[0] - scores[1], 6) if len(scores) == 2 else None
