"""Double taps, failed sends and pages that fall behind."""

import pytest

from matchmaking.models import Ticket
from matchmaking.queue.open_matches import cancel_match
from matchmaking.queue.passes import run_pass
from ratings.models.fixtures import Fixture
from tests.factories import make_format, play
from tests.matchmaking.helpers import NOW, configure, join, later, make_match
from tests.matchmaking.members import challenge, make_club, members
from tests.pages.helpers import signed_in_as, text, void

pytestmark = pytest.mark.usefixtures("db", "clock")

PLAY = "/games/chess/blitz/play/"


def press(who, **fields):
    return signed_in_as(who).post(PLAY, fields, follow=True)


@pytest.mark.parametrize(
    ("before", "tap", "outcome"),
    [
        ({"claim": "won"}, {"confirm": ""}, "you lost. 1000 → 980"),
        ({"claim": "won"}, {"dispute": "", "objection": "No."}, "staff will decide it"),
        ({"claim": "won"}, {"claim": "lost"}, "you lost. 1000 → 980"),
        ({"call_off": ""}, {"call_off": ""}, "cancelled, with no rating change"),
    ],
)
def test_a_double_tap_shows_the_outcome(before, tap, outcome):
    match = make_match(make_club(), at=later(-600))
    press("ann", match=match, **before)
    for _ in range(2):
        page = press("bob", match=match, csrfmiddlewaretoken=match, **tap)
        assert (outcome in text(page), list(page.context["messages"])) == (True, [])


def test_a_refusal_is_given_to_both_taps():
    match = make_match(make_club())
    for _ in range(2):
        page = press("bob", match=match, confirm="", csrfmiddlewaretoken=match)
        assert "has not reported this match" in text(page)


def test_a_refused_objection_is_given_back_and_line_breaks_count_once():
    match = make_match(make_club(), at=later(-600))
    press("ann", match=match, claim="won")
    page = press("bob", match=match, dispute="", objection="<b>" + "x" * 500)
    assert "You wrote: &lt;b&gt;" + "x" * 500 in page.text
    press("bob", match=match, dispute="", objection="x\r\n" * 250)
    assert Fixture.objects.get().state == "disputed"


def test_the_page_reloads_for_the_match_after_a_requeue():
    club, ann = make_club(), signed_in_as("ann")
    match = make_match(club)
    poll = PLAY + ann.get(PLAY).context["lobby"].poll
    assert ann.get(poll).status_code == 204
    cancel_match(format=club, match_id=match, requeue=["ann"], now=NOW)
    join(club, "cat")
    run_pass(club, later(1))
    assert ann.get(PLAY).context["lobby"].stage == "playing"
    assert ann.get(poll)["HX-Refresh"] == "true"


def test_nothing_else_that_awaits_comes_before_a_ready_check():
    club = make_club()
    void(club, play(club, "ann", "guest", at=later(-600)))
    challenge(club, "cat", "ann")
    configure(club, ready_seconds=30)
    for name in "ann", "bob":
        join(club, name)
    run_pass(club, NOW)
    for address, check in (PLAY, "Are you ready?"), ("/", "A match is ready"):
        above, found, _below = text(signed_in_as("ann").get(address)).partition(check)
        assert (found, "voided" in above, "challenges you" in above) == (check, False, False)


def test_a_player_joins_a_party_during_a_match_and_searches_once_it_is_over():
    club = make_format(team_size=2, run_by="members")
    for name in members("ann", "bob", "cat", "dan", "eve")[:4]:
        join(club, name)
    run_pass(club, NOW)
    token = press("eve", start_party="").context["lobby"].party[0].token
    assert "invites you to a party" in text(signed_in_as("ann").get(PLAY, {"party": token}))
    page = text(press("ann", join_party=token))
    assert ("Your party" in page, "how did it end?" in page) == (True, True)
    assert "ann is still in the match" in text(press("eve", join="ranked"))
    cancel_match(format=club, match_id=Fixture.objects.get().external_id, now=NOW)
    press("eve", join="ranked")
    waiting = Ticket.objects.waiting().values_list("player__external_id", flat=True)
    assert sorted(waiting) == ["ann", "eve"]


def test_a_guest_added_with_a_double_tap_is_seated_once(admin_client):
    make_club()
    tap = {"guest": "Zoe", "csrfmiddlewaretoken": "a guest"}
    first, second = (admin_client.post("/games/chess/blitz/record/", tap) for _ in range(2))
    assert "side1=guest" in first.url == second.url
