import re

from playwright.sync_api import expect

from tests.browser.conftest import PHONE
from tests.browser.test_pages import OVERFLOWING
from tests.factories import PlayerFactory, UserFactory, make_format
from tests.matchmaking.tournaments.helpers import organiser, started
from tests.pages.helpers import BLITZ


def test_a_knockout_is_run_and_played_on_two_phones(new_page, sign_in, assert_accessible):
    def check(page):
        assert_accessible(page)
        assert not page.evaluate(OVERFLOWING), page.url

    make_format(preset="club")
    organiser(username="kim")
    PlayerFactory(external_id="ann", name="Ann", user=UserFactory(username="ann"))
    kim, ann = new_page(viewport=PHONE), new_page(viewport=PHONE, java_script_enabled=False)
    sign_in(kim, "kim")
    kim.goto(BLITZ)
    kim.get_by_role("link", name="Tournaments").click()
    kim.get_by_role("link", name="New tournament").click()
    kim.get_by_label("Name").fill("Cup")
    kim.get_by_label("Knockout: lose once").check()
    expect(kim.get_by_label("Best of")).to_be_visible()
    expect(kim.get_by_label("Rounds", exact=True)).to_be_hidden()
    check(kim)
    kim.get_by_role("button", name="Create it").click()
    kim.get_by_label("A guest's name").fill("Ilka")
    kim.get_by_role("button", name="Add the guest").click()
    expect(kim.get_by_text("Ilka is entered")).to_be_visible()
    check(kim)

    sign_in(ann, "ann")
    ann.goto(f"{BLITZ}tournaments/cup/")
    ann.get_by_role("button", name="Sign up").click()
    expect(ann.get_by_text("You are entered")).to_be_visible()
    kim.get_by_role("button", name="Pair round 1").click()
    expect(kim.get_by_role("button", name="Ann Won")).to_be_visible()
    check(kim)

    ann.goto("/")
    expect(ann.get_by_text("Round 1: table 1, against Ilka")).to_be_in_viewport()
    ann.get_by_text("Report the result").click()
    ann.get_by_role("button", name="I lost").click()
    expect(ann.get_by_text("Round 1: table 1")).to_be_hidden()
    kim.reload()
    expect(kim.locator(".champion")).to_contain_text("Ilka")


def test_a_bracket_of_64_fits_a_phone_and_one_sheet_of_paper(new_page, blitz):
    page = new_page(viewport=PHONE)
    page.goto(started(blitz, "knockout", 64).get_absolute_url() + "?view=bracket")
    assert not page.evaluate(OVERFLOWING)
    margin = dict.fromkeys(["top", "right", "bottom", "left"], "1cm")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter", margin=margin))) == 1
