"""A private site shows a stranger nothing. The walk finds every route by itself."""

import re
from uuid import uuid4

import pytest
from django.db import connection
from django.http import HttpResponse
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, path
from django.utils import timezone

from config import urls
from ratings.models import Game, site_lease
from ratings.site.api_keys import create_api_key, revoke_api_keys
from tests.factories import make_format, match_json, play
from tests.pages.club.helpers import configure, member, share, signed_in

API = "/api/v1/games/chess/formats/blitz"
SECRET = "Zanzibar"

#: All that a stranger may reach, besides the pages that allauth opens for signing in.
OPEN = {
    *("healthz", "metrics", "openapi-json", "openapi-view", "site-colours", "site-logo"),
    *("first-staff", "sign-in-link", "claim-link", "invitation", "password-reset", "unsubscribe"),
    *("first-restore", "language"),
}
SAMPLES = {"game": "chess", "format": "blitz", "player": "ann", "match": "m", "id": "m"}
SAMPLES |= {"app_label": "ratings"}


def unguarded(request):
    return HttpResponse(SECRET)


urlpatterns = [path("new/", unguarded), path("api/v1/new", unguarded), *urls.urlpatterns]


def every_route(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if hasattr(pattern, "url_patterns"):
            yield from every_route(pattern.url_patterns, route)
        else:
            yield pattern, "/" + re.sub(r"\(\?P<(\w+)>[^)]*\)|<(?:(\w+):)?(\w+)>", sample, route)


def sample(found):
    if found[2] in ("int", "uuid"):
        return "1" if found[2] == "int" else str(uuid4())
    return SAMPLES.get(found[1] or found[3], "1")


def holding(game):
    return Client(headers={"Authorization": f"Bearer {create_api_key(game=game)[1]}"})


@pytest.fixture
def private(blitz):
    play(blitz, {"player": "ann", "name": SECRET}, id="m")
    Game.objects.update(name=SECRET)
    configure(visibility="members")
    return blitz


def test_no_route_gives_an_outsider_anything(private):
    revoked, other_game = holding(private.game), holding(make_format("go/nine").game)
    revoke_api_keys(private.game.api_keys.all(), actor="kim", reason="Why", now=timezone.now())
    routes, wrong = list(every_route()), []
    assert len(routes) > 150
    for pattern, url in routes:
        is_allauths = pattern.callback.__module__.startswith("allauth.")
        is_open = pattern.name in OPEN or is_allauths
        visitors = [Client()]
        if url.startswith("/api/"):
            visitors += [revoked, other_game] if "/games/chess" in url else [revoked]
        for client in visitors:
            for method in ("GET", "POST", "DELETE") if url.startswith("/api/") else ("GET", "POST"):
                answer = client.generic(method, url)
                is_refused = answer.status_code in (401, 403, 405) or (
                    answer.status_code == 302 and "/login/" in answer.url
                )
                if SECRET in answer.text or not (is_refused or is_open):
                    wrong.append(f"{method} {url}: {answer.status_code}")
    assert not wrong, "\n".join(wrong)


def test_members_and_the_games_key_read_all_that_was_public(private):
    configure(visibility="public")
    shown = [url for _, url in every_route() if url.startswith(("/api/v1/games", "/games/"))]
    shown = [url for url in shown if Client().get(url).status_code == 200]
    assert len(shown) > 10
    configure(visibility="members")
    server, mira = holding(private.game), signed_in(member("mira").user)
    for url in shown:
        assert (server if url.startswith("/api/") else mira).get(url).status_code == 200, url


@pytest.mark.urls(__name__)
def test_a_new_route_is_private_with_no_edit(private, client):
    assert client.get("/new/").url == "/accounts/login/?next=/new/"
    guesser = Client(headers={"Authorization": "Bearer guess"})
    for ask in client.get, client.post, guesser.get, guesser.post:
        assert ask("/api/v1/new").status_code == 401
    assert holding(make_format("go/nine").game).post("/api/v1/new").text == SECRET


def test_a_stranger_cannot_tell_which_ladders_exist(private, client):
    other_game = holding(make_format("go/nine").game)
    for slug in "blitz", "nothing":
        assert client.get(f"/games/chess/{slug}/").status_code == 302
        assert client.get(f"/games/chess/{slug}/embed/").status_code == 403
        url = f"/api/v1/games/chess/formats/{slug}/matches"
        assert other_game.get(url).status_code == 403
        assert other_game.post(url, match_json(), "application/json").status_code == 403


def test_an_open_page_reloads_rather_than_swap_in_the_sign_in_form(private, client):
    for page in "play", "screen":
        answer = client.get(f"/games/chess/blitz/{page}/", headers={"HX-Request": "true"})
        assert (answer["HX-Refresh"], answer.text) == ("true", "")


@pytest.mark.parametrize(("purpose", "other"), [("screen", "embed"), ("embed", "screen")])
def test_a_link_opens_one_page_of_one_ladder(private, client, purpose, other):
    make_format("chess/rapid")
    link = share(private, purpose)
    assert SECRET in client.get(link.path).text
    for page in f"blitz/{other}/", f"rapid/{purpose}/", "blitz/":
        assert client.get(f"/games/chess/{page}?link={link.token}").status_code in (302, 403)
    assert client.get(f"{link.path}%00").status_code == 403


def test_the_guard_adds_no_query_to_a_public_read_or_to_any_result(blitz, server, settings):
    def queries(client):
        counts = []
        for _ in range(2):  # the first round warms up
            with CaptureQueriesContext(connection) as result:
                answer = server.post(f"{API}/matches", match_json(), "application/json")
            with CaptureQueriesContext(connection) as read:
                assert client.get(f"{API}/standings").status_code == 200
            assert answer.status_code == 201
            counts = [len(result), len(read)]
        return counts

    public = queries(Client())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(site_lease, "LEASE_SECONDS", 3600)
        configure(visibility="members")
        private_result, _ = queries(server)
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if "Privacy" not in name]
    server = holding(blitz.game)
    assert queries(Client()) == public
    assert private_result == public[0]


@pytest.mark.django_db(transaction=True)
def test_a_change_returns_only_when_every_other_process_s_lease_has_ended(client, monkeypatch):
    monkeypatch.setattr(site_lease, "_lease", None)
    assert client.get("/").status_code == 200
    of_another_process = site_lease._lease
    configure(visibility="members")
    monkeypatch.setattr(site_lease, "_lease", of_another_process)
    assert client.get("/").status_code == 302


def test_any_site_may_read_the_public_api_but_not_send_a_key(blitz, client, server):
    assert client.get(f"{API}/standings")["Access-Control-Allow-Origin"] == "*"
    assert client.get(f"{API}/matches/none")["Access-Control-Allow-Origin"] == "*"
    asked = client.options(f"{API}/standings", headers={"Access-Control-Request-Method": "GET"})
    assert asked.status_code == 204
    assert "Authorization" not in asked["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Origin" not in server.get(f"{API}/standings")
    assert "Access-Control-Allow-Origin" not in client.get("/")
    configure(visibility="members")
    assert "Access-Control-Allow-Origin" not in client.get(f"{API}/standings")
