import pytest
from django.urls import reverse
from playwright.sync_api import expect

from ratings.models import Player
from tests.browser.conftest import PHONE
from tests.factories import UserFactory, make_format, play, record, report
from tests.pages.club.helpers import configure, share
from tests.pages.helpers import BLITZ
from tests.pages.site import build_club, build_site

VISITORS_PAGES = ["/accounts/login/", "/accounts/signup/", "/accounts/password/reset/", "/nowhere/"]

# Cards hide what overflows them, so the page's own width would not show a table that is cut off.
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll(".card")]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.outerHTML.slice(0, 300))"""


@pytest.fixture
def urls(transactional_db):
    urls = build_site()
    Player.objects.filter(external_id="ann").update(user=UserFactory(username="ann"))
    return urls


@pytest.mark.parametrize(
    "device",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}],
    ids=["light desktop", "dark phone"],
)
def test_every_page_is_accessible_and_fits(new_page, urls, sign_in, assert_accessible, device):
    page = new_page(**device)

    def check(url):
        page.goto(url)
        assert_accessible(page)
        assert not page.evaluate(OVERFLOWING), url

    for url in VISITORS_PAGES:
        check(url)
    sign_in(page, "ann")
    for url in urls + build_club():
        check(url)


def test_an_amended_table_fits_the_narrowest_phone(new_page, urls):
    page = new_page(viewport={"width": 320, "height": 640})
    page.goto(f"{BLITZ}?season=past")
    assert not page.evaluate(OVERFLOWING)
    assert page.locator(".standings td.fill").first.bounding_box()["width"] > 70


@pytest.mark.parametrize("width", [320, 360])
def test_all_of_a_clubs_tabs_are_on_a_phones_screen(new_page, width):
    make_format(preset="club")
    page = new_page(viewport=PHONE | {"width": width})
    page.goto(BLITZ)
    tabs = page.locator(".tabs a")
    expect(tabs).to_have_count(10)
    for tab in tabs.all():
        expect(tab).to_be_in_viewport(ratio=0.99)


def test_a_printed_table_has_the_sites_name_every_row_and_column_and_no_controls(new_page, blitz):
    record(blitz, *(report(f"Winner {n}", f"Loser {n}") for n in range(30)))
    page = new_page(viewport=PHONE, color_scheme="dark")
    page.goto(BLITZ)
    rows = page.locator(".standings tbody tr:visible")
    expect(rows).to_have_count(50)
    page.emulate_media(media="print")
    expect(rows).to_have_count(60)
    expect(page.get_by_title("Wins")).to_be_visible()
    expect(page.locator(".brand")).to_be_visible()
    for control in page.get_by_role("searchbox"), page.get_by_text("My Ratings"):
        expect(control).to_be_hidden()
    expect(page.get_by_text("Page 1 of 2")).to_be_hidden()
    for heading in page.locator(".brand"), page.get_by_role("heading", level=1):
        expect(heading).to_have_css("color", "rgb(0, 0, 0)")


def test_the_printed_share_page_has_the_invitation_and_no_other_link(page, blitz, sign_in):
    configure(visibility="members")
    tokens = {purpose: share(blitz, purpose).token for purpose in ("invitation", "screen", "embed")}
    sign_in(page, UserFactory(is_staff=True, is_superuser=True).username)
    page.goto(reverse("share", args=["chess", "blitz"]))

    def shown():
        return [purpose for purpose, token in tokens.items() if token in page.inner_text("body")]

    assert shown() == ["invitation", "screen", "embed"]
    page.emulate_media(media="print")
    assert shown() == ["invitation"]


def test_the_calculator_drops_its_answer_after_bad_input(page, blitz):
    page.goto(f"{BLITZ}rules/")
    page.get_by_label("Opponent's rating").fill("-5")
    expect(page.locator("#answer")).to_contain_text("greater than or equal to 0")
    expect(page.locator("#answer dd")).to_have_count(0)


def test_the_site_works_by_keyboard_without_javascript(new_page, urls):
    page = new_page(java_script_enabled=False)

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.and_(page.locator(":focus")).count():
                return
        pytest.fail(f"The keyboard does not reach {target}.")

    def follow(target):
        tab_to(target)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto(BLITZ)
    follow(page.get_by_role("link", name="Skip to content"))
    tab_to(page.locator("summary"))
    page.keyboard.press("Enter")
    follow(page.get_by_role("link", name="Past"))
    tab_to(page.get_by_role("searchbox"))
    page.keyboard.type("ann")
    follow(page.get_by_role("button", name="Search"))
    expect(page.locator(".standings tbody tr")).to_have_count(1)
    follow(page.get_by_role("link", name="ann"))
    expect(page.get_by_text("This is Past as it is rated today")).to_be_visible()


@pytest.mark.parametrize("scripts", [True, False])
def test_the_calculator_answers_as_you_type_or_when_sent(new_page, blitz, scripts):
    page = new_page(java_script_enabled=scripts)
    page.goto(f"{BLITZ}rules/")
    page.get_by_label("Opponent's rating").fill("1200")
    if not scripts:
        page.get_by_role("button", name="Calculate").click()
    expect(page.locator("#answer dd")).to_have_text(["+30", "+10", "−10"])


def test_a_browser_reaches_players_whose_ids_look_like_paths(page, blitz):
    play(blitz, "..", "a/../b %2F?", id="x/..")
    for name in ("..", "a/../b %2F?"):
        page.goto(BLITZ)
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.get_by_role("link", name="just now").click()
    expect(page.get_by_text("ID x/..")).to_be_visible()
