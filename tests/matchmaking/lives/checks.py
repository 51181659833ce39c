"""What must stay true of a club's fixtures, whatever is done to them."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from matchmaking import tasks
from matchmaking.inbox.items import awaiting
from matchmaking.models import PlayerReport, Ticket
from matchmaking.queue.tickets import current_ticket, join_queue
from matchmaking.reporting.rulings import resolve_dispute
from matchmaking.tournaments.models import Pairing
from matchmaking.tournaments.tasks import advance_tournaments
from ratings.messages.refusals import Forbidden
from ratings.models import Match
from ratings.models.fixtures import Fixture, FixtureSeat, Origin, State
from ratings.settling.verify import verify_ratings
from tests.matchmaking.lives.club import API, PAGES
from tests.pages.helpers import staff_says, text

_RUN_BY_SERVERS = (Origin.QUEUE, Origin.SERVER)
_ON_ITS_PAGE = {
    State.ARRANGED: "is being played",
    State.REPORTED: "has been reported",
    State.DISPUTED: "is disputed",
    State.CANCELLED: "was cancelled",
}


def check_rated_once(club):
    """A fixture has the one match that shares its ID, if any, and that has its players."""
    matches = {one.external_id: one for one in Match.objects.prefetch_related("participants")}
    for fixture in Fixture.objects.prefetch_related("seats"):
        match = matches.get(fixture.external_id)
        assert fixture.match_id == (match and match.pk)
        if match:
            assert _players(match.participants.all()) == _players(fixture.seats.all())
    assert not club.closed_by_a_ban & matches.keys()


def check_in_one_place():
    """Nobody plays in two matches of the queue or a server, or searches during one."""
    seats = FixtureSeat.objects.filter(
        fixture__state=State.ARRANGED, fixture__origin__in=_RUN_BY_SERVERS, released_at=None
    )
    places = _players(seats) + _players(Ticket.objects.active())
    assert set(places.values()) <= {1}


def check_told(club, fixture, was, actor):
    """Each member but the `actor` finds the change from the state it `was` in their inbox."""
    is_servers_result = (
        was == State.ARRANGED and fixture.match_id and fixture.origin in _RUN_BY_SERVERS
    )
    for seat in fixture.seats.filter(player__user__is_active=True).exclude(player=actor):
        if fixture.state == State.ARRANGED and fixture.origin == Origin.QUEUE:
            assert current_ticket(club.format, seat.player).fixture == fixture
        # A server tells its own players of a match, and a tournament publishes its pairings.
        elif fixture.state != State.ARRANGED and not is_servers_result:
            inbox = [item.fixture for item in awaiting(seat.player, timezone.now())]
            assert fixture in inbox, f"{seat.player} is not told: {was}, now {fixture.state}."


def check_pages_agree(club, fixture):
    """The match's page, the API, and Play and Record as one of its members sees them."""
    match_id, state = fixture.external_id, fixture.state
    page = text(Client().get(f"{PAGES}matches/{match_id}/"))
    shown = {one for one, words in _ON_ITS_PAGE.items() if words in page}
    assert shown == {state} & _ON_ITS_PAGE.keys()

    is_open = state in (State.ARRANGED, State.REPORTED)
    answer = club.server().get(f"{API}matches/{match_id}").json()
    assert answer["status"] == (
        "finished" if fixture.match_id else "open" if is_open else "cancelled"
    )
    if fixture.origin in _RUN_BY_SERVERS:
        listed = club.server().get(f"{API}open-matches").json()["items"]
        assert (match_id in [one["id"] for one in listed]) == is_open

    if not (seats := list(fixture.seats.filter(player__user__is_active=True))):
        return
    browser = club.browser(club.dice.choice(seats).player)
    if fixture.origin in _RUN_BY_SERVERS:
        play = browser.get(f"{PAGES}play/")
        if (lobby := play.context["lobby"]).fixture == fixture:
            assert (lobby.stage != "idle") == is_open
            assert ("the result is disputed" in text(play)) == (state == State.DISPUTED)
    if hasattr(fixture, "report"):
        record = browser.get(f"{PAGES}record/", {"recorded": match_id})
        for card in record.context["recorded_matches"]:
            if card["meeting"].fixture == fixture:
                assert card["meeting"].state == state
                winners = [p["name"] for p in answer["participants"] if p["result"] == "win"]
                assert all(name in card["ending"].partition(" won")[0] for name in winners)


def check_nobody_is_stuck(club):
    """Time and staff's rulings end every fixture but a tournament's. Then all may queue."""
    later = timezone.now() + timedelta(days=2)
    tasks.close_stale_matches(later)
    for report in PlayerReport.objects.filter(fixture__state=State.DISPUTED):
        resolve_dispute(report, ending=None, **staff_says())
    advance_tournaments(later)
    left = Fixture.objects.exclude(state__in=[State.FINISHED, State.CANCELLED])
    to_play = Pairing.objects.filter(outcome=None)
    assert {(one.pk, one.state) for one in left} == {
        (one.fixture_id, State.ARRANGED) for one in to_play
    }
    for member in club.members():
        with suppress(Forbidden):  # A ban or a strike is no fixture's doing.
            join_queue(format=club.format, player=member.external_id, now=later)
    check_rated_once(club)
    assert verify_ratings(club.format, later).examples == []


def _players(rows):
    return Counter(row.player_id for row in rows)
