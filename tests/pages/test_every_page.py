from urllib.parse import urlencode, urljoin

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from pages.layout.ids import IdConverter
from ratings.models import Match
from ratings.players.identities import get_player
from tests.factories import make_format, play
from tests.pages.helpers import BLITZ, links, signed_in_as, text
from tests.pages.site import build_club, build_site

pytestmark = pytest.mark.django_db

MOST_QUERIES = 22
AWKWARD_IDS = [
    "a/b",
    "steam:76 5",
    ".",
    "..",
    "../x",
    "50%2F",
    "what?#",
    "~1",
    "a\\b",
    "Zoë🏆",
    '"><',
]


def query_counts(urls):
    client, counts = signed_in_as("ann"), []
    # Each kind of item in the inbox costs one more.
    client.post("/accounts/inbox/", {"corrections": "2999-01-01T00:00Z"})
    for url in urls:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200, url
        counts.append(len(queries))
    return counts


def test_no_page_makes_more_queries_for_more_rows_or_formats():
    few = query_counts(build_site("chess", size=2))
    make_format("go/rapid")
    urls = build_site("go", size=12)
    assert dict(zip(urls, query_counts(urls), strict=True)) == dict(zip(urls, few, strict=True))
    assert max(few) <= MOST_QUERIES


def test_names_stay_text_and_nonsense_is_never_an_error():
    urls, client = build_site() + build_club(), signed_in_as("ann")
    names = ["page", "revision", "q", "ai", "excluded", "rating", "played", "opponent", "level"]
    names += ["player", "side", "at", "deviation", "sides", "advantage"]
    for url in urls:
        assert "<script>alert" not in client.get(url).text
    for path in {url.partition("?")[0] for url in urls}:
        for nonsense in ["-1", "9" * 30, '\0"><script>alert']:
            for some in ({*names} - {"revision"}, ["season", "cursor"], ["revision", "cursor"]):
                response = client.get(f"{path}?{urlencode(dict.fromkeys(some, nonsense))}")
                assert response.status_code in (200, 404, 422)
                assert "<script>alert" not in response.text


def test_pages_of_an_empty_site_say_what_to_do(client, admin_client):
    assert "create_format" in text(client.get("/"))
    assert "No format rates AIs" in text(client.get("/ai/"))
    make_format()
    assert "The top spot is free" in text(client.get("/"))
    assert "One counted match puts a player on the table" in text(client.get(BLITZ))
    assert "No counted matches here yet" in text(client.get(f"{BLITZ}last/"))
    assert "No counted matches here yet" in text(client.get(f"{BLITZ}top/"))
    assert "Chess · Blitz 1000" in text(admin_client.get("/me/"))


@pytest.mark.parametrize("awkward", AWKWARD_IDS)
def test_any_id_links_to_its_own_page(client, blitz, awkward):
    match_id = play(blitz, {"player": awkward, "name": "Mira"}, id=f"{awkward}/..")
    listed = links(client.get(f"{BLITZ}last/"))
    # Joining resolves dots as a browser would.
    assert client.get(urljoin(BLITZ, listed["Mira"])).context["player"].external_id == awkward
    assert client.get(urljoin(BLITZ, listed["beat"])).context["match"]["id"] == match_id
    assert listed["beat"] == Match.objects.get().get_absolute_url()
    assert "Mira" in text(client.get(urljoin("/", get_player(awkward).get_absolute_url())))


@given(st.text("~012/.a", min_size=1))
def test_an_id_becomes_one_segment_and_comes_back(external_id):
    segment = IdConverter.to_url(external_id)
    assert "/" not in segment
    assert segment not in (".", "..")
    assert IdConverter.to_python(segment) == external_id


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("/nowhere/", "There is no page at this address"),
        ("/games/chess/bullet/", "There is no format"),
        (f"{BLITZ}?season=summer", "has no season"),
        (f"{BLITZ}matches/%00/", "has no match"),
        (f"{BLITZ}players/nobody/", "There is no player"),
    ],
)
def test_a_missing_page_names_what_is_missing(client, blitz, url, cause):
    response = client.get(url)
    assert response.status_code == 404
    assert cause in response.text


def test_refusals_and_faults_have_pages_of_our_own(blitz, monkeypatch):
    play(blitz)
    forbidden = signed_in_as("ann").get("/admin/", follow=True)
    expired = Client(enforce_csrf_checks=True).post("/accounts/login/")
    monkeypatch.delattr("pages.tables.home.scopes_of")
    broken = Client(raise_request_exception=False).get("/")
    for response, status, title in [
        (forbidden, 403, "You may not do that"),
        (expired, 403, "That form has expired"),
        (broken, 500, "Something broke on our side"),
    ]:
        assert response.status_code == status
        assert f"<h1>{title}</h1>" in response.text


def test_home_lists_the_latest_matches_of_a_site_with_one_format(client, blitz):
    play(blitz)
    assert "beat" in client.get("/").text
