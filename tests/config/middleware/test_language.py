import re
from datetime import UTC, datetime

import pytest
from django.test import Client
from django.utils import timezone, translation
from django.utils.html import strip_tags

from pages.layout.markup import number, ordinal, short_date
from ratings.engine.sides import Side
from ratings.matches.wording import result_in_words
from ratings.messages.doors import FormDoor
from ratings.messages.message import At, Message
from ratings.messages.words import grouped
from ratings.site.languages import language_of
from ratings.site.site_settings import configure_site
from tests.factories import UserFactory, make_format, play

TABLE, SWITCH = "/games/chess/blitz/", "/accounts/language/"


def language_in(client, path=TABLE, browser=""):
    page = client.get(path, headers={"Accept-Language": browser})
    assert page.status_code == 200
    return re.search('<html lang="([^"]+)"', page.text)[1]


@pytest.mark.parametrize(
    ("browser", "language"),
    [
        ("de-AT,en;q=0.5", "de"),
        ("ja,fr;q=0.8", "fr"),
        ("pt-PT", "pt-br"),
        ("ja,*", "en"),
        ("", "en"),
    ],
)
def test_the_browser_chooses_and_a_shared_page_keeps_languages_apart(
    blitz, client, browser, language
):
    assert language_in(client, browser="es") == "es"
    assert language_in(client, browser=browser) == language


def test_the_sites_language_is_for_browsers_that_ask_for_none_of_ours(blitz, client):
    configure_site(actor="staff", now=timezone.now(), language="FR")
    assert [language_in(client, browser=one) for one in ("ja", "", "en")] == ["fr", "fr", "en"]


def test_the_switch_overrides_the_browser_and_the_account_takes_it_to_another(blitz, client):
    user = UserFactory()
    user.set_password("a long password")
    user.save()

    def sign_in(browser):
        client, form = Client(), {"login": user.username, "password": "a long password"}
        client.post("/accounts/login/", form, headers={"Accept-Language": browser})
        return client

    phone = sign_in("fr")
    assert (language_of(user), language_in(phone, browser="es")) == ("fr", "es")
    assert phone.post(f"{SWITCH}?next={TABLE}", {"language": "de"}).url == TABLE
    assert language_in(phone, browser="fr") == language_in(sign_in("es"), browser="es") == "de"
    assert language_of(user) == "de"
    assert client.post(f"{SWITCH}?next=//elsewhere", {"language": "es"}).url == "/"
    assert client.post(SWITCH, {"language": "xx"}).status_code == 404


def test_the_api_admin_and_exports_are_the_same_in_any_language(blitz, admin_client):
    play(blitz)
    for path in "/api/v1/games/chess/players/nobody", f"{TABLE}table.csv":
        german, english = (
            admin_client.get(path, headers={"Accept-Language": one}).getvalue()
            for one in ("de", "en")
        )
        assert german == english
    assert language_in(admin_client, "/admin/", "de") == "en"


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["12,500", "2.5", "1st", "2 Mar 2025"]),
        ("de", ["12.500", "2,5", "1.", "2. Mär 2025"]),
        ("fr", ["12\xa0500", "2,5", "1er", "2 mars 2025"]),
    ],
)
def test_numbers_ordinals_and_dates_follow_the_language(language, expected):
    with translation.override(language):
        day = short_date(datetime(2025, 3, 2, tzinfo=UTC))
        assert [grouped(12500), number(2.5), ordinal(1), day] == expected


def test_a_matchs_arithmetic_and_the_rules_have_the_readers_decimal_mark(db, client):
    club = make_format(preset="club", min_deviation=47.5)
    play(club, id="m1")
    for path, figure in ("matches/m1/", "(1 − 0,5)"), ("rules/", "47,5"):
        page = client.get(f"/games/{club.path}/{path}", headers={"Accept-Language": "de"})
        text = strip_tags(page.text)
        assert figure in text
        assert not re.findall(r"\d\.\d(?!\d\d\b)", text)  # A point only marks thousands.


def test_all_time_is_translated_wherever_matches_are_shown(blitz, client):
    play(blitz, id="m1")
    for path in "matches/m1/", "last/":
        page = client.get(f"{TABLE}{path}", headers={"Accept-Language": "de"}).text
        assert "(Gesamt)" in page
        assert "All Time" not in page


@pytest.mark.parametrize(("size", "words"), [(1, "A besiegte B"), (2, "A besiegten B")])
def test_a_teams_result_has_a_plural_verb(size, words):
    winners, losers = Side((0, 1)[:size]), Side((2, 3)[:size], place=2)
    with translation.override("de"):
        assert result_in_words([(winners, "A"), (losers, "B")], most=3) == words


def test_a_form_gives_a_time_in_the_sites_zone_and_the_api_in_utc():
    message = Message("example", "{time}", time=At(datetime(2025, 3, 2, 12, 30, tzinfo=UTC)))
    with translation.override("de"), timezone.override("Europe/Berlin"):
        assert FormDoor().word(message) == "2. März 2025, 13:30 CET"
        assert str(message) == "2025-03-02 12:30:00 UTC"
