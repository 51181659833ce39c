"""The whole site runs on a plain WSGI server, with no help from `serve`."""

import json

import pytest

from tests.factories import match_json
from tests.system.processes import wait_for
from tests.system.site import Site, game_server

API = "/api/v1/games/go/formats/rapid"
BUILD = """
import json
from django.contrib.auth.models import User
from django.test import Client
from ratings.accounts.players import ensure_account
from ratings.players.identities import get_player
from tests.pages.site import build_site

pages = build_site()
ann, client = ensure_account(get_player("ann")), Client()
User.objects.filter(pk=ann.pk).update(is_staff=True, is_superuser=True)
client.force_login(ann)
print(json.dumps([pages, client.cookies["sessionid"].value]))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated_site):
    with Site(tmp_path_factory.mktemp("gunicorn")).start_from(migrated_site) as site:
        site.pages, site.session = json.loads(site.python(BUILD))
        site.key = site.create_ladder("go/rapid")
        site.add_gunicorn().wait_until_ready()
        yield site


@pytest.fixture
def browser(site):
    with game_server() as browser:
        browser.cookies["sessionid"] = site.session
        yield browser


def test_every_page_opens(site, browser):
    assert len(site.pages) > 10
    paths = [
        *site.pages,
        "/admin/",
        "/admin/ratings/match/",
        "/api/v1/docs",
        "/static/admin/css/base.css",
    ]
    statuses = {
        path: browser.get(site.url + path, allow_redirects=False).status_code for path in paths
    }
    assert statuses == dict.fromkeys(paths, 200)


def test_work_that_serve_would_share_is_done_in_the_request(site, browser):
    server, api = game_server(site.key), site.url + API
    rated = server.post(f"{api}/matches", json=match_json("kim", "lee"))
    assert (rated.status_code, rated.json()["counted"]) == (201, True)
    assert server.get(f"{api}/players/kim").json()["player"] == "kim"
    assert '"kim"' in server.get(f"{api}/standings?around=kim").text
    assert "kim" in browser.get(f"{site.url}/games/go/rapid/table.csv").text


def test_a_body_of_unstated_length_is_read_up_to_the_limit(site):
    server, matches = game_server(site.key), f"{site.url}{API}/matches"
    body = json.dumps(match_json("max", "noa")).encode()
    assert server.post(matches, iter([body[:9], body[9:]])).status_code == 201
    refused = server.post(matches, iter([b" " * (4 * 2**20 + 1)]))
    assert (refused.status_code, refused.json()["code"]) == (413, "body_too_large")


def test_background_work_runs_without_a_broker(site):
    wait_for(lambda: game_server().get(f"{site.url}/healthz").ok, "a tick")
    assert "Traceback" not in site.webs[0].log
