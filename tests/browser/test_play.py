import pytest
from django.contrib.auth.models import Group
from playwright.sync_api import expect

from matchmaking.tasks import pair_queues
from tests.browser.conftest import PHONE
from tests.factories import UserFactory, make_format
from tests.matchmaking.helpers import configure, let_members_report

PLAY = "/games/chess/blitz/play/"


@pytest.fixture
def queue_up(transactional_db, sign_up):
    let_members_report(make_format())

    def queue_up(page, username):
        sign_up(page, username)
        page.goto(PLAY)
        row, own = (page.locator(part).bounding_box() for part in (".versus", ".versus > *"))
        assert own["x"] + own["width"] / 2 == pytest.approx(row["x"] + row["width"] / 2, abs=1)
        page.get_by_role("button", name="Play ranked").click()
        page.get_by_role("heading", name="Looking for a ranked match").wait_for()

    return queue_up


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_two_players_queue_report_and_see_why_their_ratings_moved_until_staff_void_it(
    new_page, queue_up, sign_in, assert_accessible
):
    ann, bob = new_page(), new_page(viewport=PHONE, color_scheme="dark")
    queue_up(ann, "Ann")
    search_range = ann.locator(".big")
    expect(search_range).not_to_have_text(search_range.inner_text())
    queue_up(bob, "Bob")
    assert_accessible(bob)
    assert fits(bob)

    pair_queues()
    for page, opponent in ((ann, "Bob"), (bob, "Ann")):
        page.get_by_role("link", name=opponent).wait_for()
        expect(page.locator(".stakes dd")).to_have_text(["+20", "±0", "−20"])
    assert_accessible(ann)

    ann.get_by_role("button", name="I won").click()
    bob.get_by_role("heading", name="Ann says you lost").wait_for()
    assert_accessible(bob)
    assert fits(bob)
    bob.get_by_role("button", name="Confirm").click()
    bob.get_by_text("you lost. 1000 → 980").wait_for()
    assert_accessible(bob)

    ann.get_by_role("link", name="See why").click()
    expect(ann.locator("main")).to_contain_text("40 × (1 − 0.5")
    for page, rating in ((ann, "1020"), (bob, "980")):
        page.goto("/me/")
        expect(page.locator(".big")).to_have_text(rating)

    moderator, staff = UserFactory(is_staff=True), new_page()
    moderator.groups.add(Group.objects.get(name="Moderator"))
    sign_in(staff, moderator.username)
    staff.goto("/admin/ratings/match/?q=bob")
    staff.locator("#result_list tbody th a").click()
    staff.get_by_role("button", name="Void").click()
    expect(staff.locator(".preview")).to_contain_text("2 ratings would move")
    staff.get_by_label("Reason").fill("They arranged it.")
    staff.get_by_role("button", name="Apply").click()
    expect(staff.locator("#result_list")).to_contain_text("Excluded: void")
    bob.goto("/me/")
    expect(bob.locator("main")).to_contain_text("a match was voided")


def test_without_javascript_a_match_is_found_and_can_be_disputed(new_page, queue_up):
    ann, bob = (new_page(java_script_enabled=False) for _ in range(2))
    queue_up(ann, "Ann")
    queue_up(bob, "Bob")
    pair_queues()
    ann.get_by_role("button", name="My opponent left").click()  # the page refreshes itself
    ann.get_by_role("heading", name="Waiting for Bob to confirm").wait_for()
    bob.goto(PLAY)
    bob.get_by_text("That is not what happened").click()
    bob.get_by_label("Tell staff what happened").fill("I played to the end.")
    bob.get_by_role("button", name="Dispute").click()
    expect(bob.locator("main")).to_contain_text("staff will decide it")


def test_four_players_go_from_an_invitation_to_a_rated_2v2(new_page, sign_up, assert_accessible):
    configure(make_format(team_size=2, run_by="members"), ready_seconds=120)
    pages = ann, bob, cat, dan = new_page(), new_page(viewport=PHONE), new_page(), new_page()
    for page, name in zip(pages, ("Ann", "Bob", "Cat", "Dan"), strict=True):
        sign_up(page, name)
        page.goto(PLAY)
    ann.get_by_role("button", name="Start a party").click()
    bob.goto(ann.get_by_label("Invitation link").input_value())
    bob.get_by_role("button", name="Join the party").click()
    ann.get_by_role("button", name="Remove Bob").wait_for()
    assert_accessible(ann)
    for page in ann, cat, dan:
        page.get_by_role("button", name="Play ranked").click()
        page.get_by_role("heading", name="Looking for a ranked match").wait_for()
    dan.context.set_offline(True)
    dan.get_by_text("The site is not answering").wait_for()
    dan.context.set_offline(False)

    pair_queues()
    for page in pages:
        page.get_by_role("button", name="Accept").click()
    expect(bob.locator(".stakes dd")).to_have_text(["+20", "±0", "−20"], timeout=15_000)
    assert_accessible(bob)
    assert fits(bob)
    bob.get_by_role("button", name="We won").click()
    cat.get_by_role("button", name="Confirm").click()
    for page in ann, bob:
        page.get_by_text("you won. 1000 → 1020").wait_for()
    for page in cat, dan:
        page.get_by_text("you lost. 1000 → 980").wait_for()
