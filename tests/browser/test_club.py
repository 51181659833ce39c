"""An organiser and a member, each on a phone, from an empty site."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from config.operations.first_staff import first_staff_path
from ratings.models import Format, Player
from tests.browser.conftest import PASSWORD, PHONE
from tests.factories import play, record, report
from tests.pages.club.helpers import configure, picture, share


@pytest.fixture
def check(assert_accessible):
    def check(page):
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    return check


def test_from_an_empty_site_to_a_confirmed_doubles_game_on_a_private_ladder(
    new_page, live_server, settings, check
):
    settings.SITE_URL = live_server.url
    kim = new_page(viewport=PHONE)
    kim.goto(first_staff_path())
    check(kim)
    kim.get_by_label("Site name").fill("Otter Club")
    kim.get_by_label("Only members").check()
    kim.get_by_label("What is played").fill("Table tennis")
    kim.get_by_label("Doubles").check()
    kim.get_by_label("Username").fill("kim")
    for field in kim.get_by_label("Password").all():
        field.fill(PASSWORD)
    kim.get_by_role("button", name="Create the site").click()
    expect(kim.get_by_alt_text("QR code")).to_be_visible()
    check(kim)
    ladder, invitation = urlsplit(kim.url).path, kim.locator("code.address").inner_text()
    play(Format.objects.get(), "Mira Shah", "Noor")
    configure(colour="#ffd400", logo=picture())

    mira = new_page(viewport=PHONE, color_scheme="dark")
    mira.goto(ladder)
    expect(mira.get_by_text("Otter Club is for its members")).to_be_visible()
    mira.goto(invitation)
    check(mira)
    mira.get_by_label("Username").fill("mira")
    mira.get_by_label("Password").fill(PASSWORD)
    mira.get_by_label("This is me").select_option("Mira Shah")
    mira.get_by_role("button", name="Sign up").click()
    mira.wait_for_url(ladder)
    mira.goto("/accounts/")
    check(mira)
    mira.get_by_role("link", name="Erase me").click()
    mira.get_by_label("Password").fill(PASSWORD)
    mira.get_by_role("button", name="Confirm").click()
    expect(mira.get_by_role("button", name="Erase me for good")).to_be_visible()
    check(mira)

    kim.get_by_role("link", name="Share").click()
    kim.get_by_role("button", name="Make the screen link").click()
    kim.get_by_role("button", name="Make the embed link").click()
    expect(kim.get_by_text("<iframe")).to_be_visible()
    check(kim)
    kim.get_by_role("link", name="this is me").click()
    kim.get_by_role("link", name="mira as Mira Shah").click()
    kim.get_by_role("button", name="Approve").click()
    kim.get_by_role("button", name="Apply").click()
    expect(kim.get_by_text("mira is now Mira Shah")).to_be_visible()
    assert Player.objects.get(user__username="mira").external_id == "Mira Shah"
    kim.goto("/site/claim-links/")
    kim.get_by_role("button", name="Make 1 link").click()
    expect(kim.get_by_text("/accounts/claim/")).to_be_visible()
    check(kim)

    kim.goto(ladder)
    kim.get_by_role("link", name="Record", exact=True).click()
    kim.get_by_role("link", name="Noor").click()
    check(kim)
    kim.get_by_role("link", name="Mira Shah").click()
    kim.get_by_label("A guest's name").fill("Zoe")
    kim.get_by_role("button", name="Add guest").click()
    kim.get_by_label("Score of kim & Noor").fill("11")
    kim.get_by_label("Score of Mira Shah & Zoe").fill("7")
    kim.keyboard.press("Enter")  # chooses no winner
    expect(kim.get_by_text("This game counts")).to_be_visible()
    check(kim)
    kim.get_by_role("button", name="kim & Noor won").click()
    expect(kim.get_by_text("Waiting for Mira Shah")).to_be_visible()

    plain = new_page(
        viewport=PHONE, java_script_enabled=False, storage_state=mira.context.storage_state()
    )
    plain.goto(ladder)
    plain.get_by_role("link", name="Confirm or dispute").click()
    expect(plain.get_by_text("kim & Noor won, 11–7")).to_be_visible()
    plain.get_by_role("button", name="Confirm").click()
    expect(plain.get_by_text("→")).to_have_count(4)
    mira.goto(plain.url)
    check(mira)
    plain.get_by_role("link", name="Again").click()
    expect(plain.get_by_role("button", name="Mira Shah & Zoe won")).to_be_visible()


def test_the_screen_keeps_up_until_its_link_is_revoked(new_page, blitz, check):
    record(blitz, *(report(f"Winner {n}", f"Loser {n}") for n in range(10)))
    configure(visibility="members", colour="#0b7a5c")
    link = share(blitz, "screen")
    wall = new_page(viewport={"width": 1280, "height": 720})
    wall.clock.install()
    wall.goto(link.path)
    assert wall.evaluate("document.documentElement.scrollHeight <= innerHeight")
    play(blitz, "Mira", "Noor")
    wall.clock.run_for(15_000)
    expect(wall.get_by_text("Mira beat Noor")).to_be_visible()
    check(wall)
    link.delete()
    wall.clock.run_for(15_000)
    expect(wall.get_by_text("This ladder is private")).to_be_visible()


def test_another_site_frames_the_embed_and_reads_the_api(new_page, blitz, live_server, check):
    play(blitz, "Mira", "Noor")
    page = new_page(viewport=PHONE)
    page.goto("/games/chess/blitz/embed/")
    check(page)
    # The same server under another name is another origin, and a static file has no policy.
    page.goto(live_server.url.replace("localhost", "127.0.0.1") + "/static/club.css")
    page.set_content(f'<iframe src="{live_server.url}/games/chess/blitz/embed/"></iframe>')
    expect(page.frame_locator("iframe").get_by_text("Mira")).to_be_visible()
    standings = f"{live_server.url}/api/v1/games/chess/formats/blitz/standings"
    assert page.evaluate("url => fetch(url).then(answer => answer.json())", standings)["count"] == 2


def test_the_first_run_page_preselects_the_browsers_zone(new_page):
    page = new_page(timezone_id="Europe/Berlin")
    page.goto(first_staff_path())
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
