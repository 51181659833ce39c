from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from matchmaking.queue.passes import run_pass
from matchmaking.reporting.reports import report_own_match
from ratings.models.fixtures import Fixture
from tests.browser.conftest import PHONE
from tests.factories import play
from tests.matchmaking.helpers import configure, join, later, make_match, player
from tests.matchmaking.members import challenge, make_club
from tests.pages.helpers import signed_in_as, void

PLAY = "/games/chess/blitz/play/"


@pytest.fixture
def club(transactional_db):
    return make_club()


@pytest.fixture
def phone(club, new_page, live_server):
    """Bob's."""
    page = new_page(viewport=PHONE, has_touch=True)
    cookies = signed_in_as("bob").cookies.values()
    page.context.add_cookies(
        [{"name": one.key, "value": one.value, "url": live_server.url} for one in cookies]
    )
    return page


@pytest.fixture
def reported(club):
    now = timezone.now()
    match_id = make_match(club, at=now)
    report_own_match(format=club, match_id=match_id, player=player("ann"), outcome="won", now=now)


@pytest.mark.parametrize("start", ["/", "/me/", "/games/chess/blitz/"])
def test_a_game_with_a_recent_opponent_is_recorded_in_three_taps(club, phone, start):
    play(club, "ann", "bob", at=timezone.now() - timedelta(days=1))
    phone.goto(start)
    for role, name in ("link", "Record"), ("link", "ann"), ("button", "bob won"):
        phone.get_by_role(role, name=name).tap()
    expect(phone.get_by_text("Waiting for ann to confirm")).to_be_visible()


def test_a_ready_check_is_on_the_first_screen_whatever_else_awaits(club, phone):
    now = timezone.now()
    void(club, play(club, "bob", "guest", at=later(-600)))
    for name in "ann", "cat", "dan":
        challenge(club, name, at=now)
    configure(club, ready_seconds=120)
    for name in "ann", "bob":
        join(club, name, now)
    run_pass(club, now)
    phone.goto(PLAY)
    expect(phone.get_by_role("button", name="Accept")).to_be_in_viewport(ratio=1)


def test_a_second_tap_while_the_first_is_on_its_way_shows_the_outcome(reported, phone):
    def send_twice(route):
        if route.request.method == "POST":
            route.fetch(max_redirects=0)
        route.continue_()

    phone.goto(PLAY)
    phone.route(f"**{PLAY}", send_twice)
    phone.get_by_role("button", name="Confirm").tap()
    expect(phone.get_by_text("you lost. 1000 → 980")).to_be_visible()
    expect(phone.get_by_text("no longer open")).to_have_count(0)


def test_an_objection_survives_a_send_with_no_signal(reported, phone):
    phone.goto(PLAY)
    phone.get_by_text("That is not what happened").tap()
    phone.get_by_label("Tell staff what happened").fill("I won the last set.")
    phone.context.set_offline(True)
    with phone.expect_event("framenavigated"):
        phone.get_by_role("button", name="Dispute").tap()
    phone.context.set_offline(False)
    phone.goto(PLAY)
    phone.get_by_role("button", name="Dispute").tap()
    expect(phone.locator("main")).to_contain_text("staff will decide it")
    assert Fixture.objects.get().report.objection == "I won the last set."
