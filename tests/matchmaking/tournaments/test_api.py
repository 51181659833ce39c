from io import StringIO

import orjson
import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from ratings.events.tasks import deliver_webhooks
from ratings.exporting.player import all_about
from ratings.models import Player, SiteSettings
from ratings.models.site_lease import current_site
from ratings.site.api_keys import create_api_key
from tests.factories import match_json
from tests.jobs import leave_jobs_to_workers, run_jobs
from tests.matchmaking.tournaments import helpers
from tests.matchmaking.tournaments.systems.checkers import verdicts
from tests.ratings.events.test_webhooks import subscribe
from tests.receiver import Receiver

F = "/api/v1/games/chess/formats/blitz"
T = f"{F}/tournaments/open"


@pytest.fixture
def call(blitz):
    _, secret = create_api_key(game=blitz.game, can=["read", "report", "tournaments"])
    client = Client(headers={"Authorization": f"Bearer {secret}"})

    def call(method, path, body="", status=200):
        response = client.generic(method, path, body and orjson.dumps(body), "application/json")
        assert response.status_code == status, response.text
        return response.content and response.json()

    return call


def make(call, system, players, **settings):
    call(
        "POST",
        f"{F}/tournaments",
        {"id": "open", "name": "Open", "system": system, **settings},
        201,
    )
    return [call("POST", f"{T}/entrants", {"players": [one]}, 201)["id"] for one in players]


def play_open_matches(call):
    """The earlier in the alphabet wins."""
    matches = call("GET", f"{T}/matches?status=open")["items"]
    for match in matches:
        players = sorted(one["player"] for one in match["participants"])
        call("POST", f"{F}/matches", match_json(*players, id=match["id"]), 201)
    return matches


@pytest.mark.parametrize(
    "system", ["swiss", "round_robin", "knockout", "double_knockout", "social"]
)
def test_a_server_runs_any_system_with_the_same_calls(call, system):
    make(call, system, "dcba", rounds=3)
    assert call("GET", T)["status"] == "registering"
    while call("GET", T)["status"] != "finished":
        if not play_open_matches(call):
            call("POST", f"{T}/rounds", status=201)
    standings = call("GET", T)["standings"]
    assert (standings[0]["rank"], standings[0]["players"], standings[-1]["points"]) == (1, ["a"], 0)
    assert call("GET", f"{F}/tournaments?status=finished")["items"][0]["id"] == "open"


def test_repeats_are_harmless_and_a_refused_entry_makes_no_player(call):
    [ann] = make(call, "swiss", ["ann"])
    call("POST", f"{F}/tournaments", {"id": "open", "name": "Open", "system": "swiss"})
    call("POST", f"{F}/tournaments", {"id": "open", "name": "Other", "system": "swiss"}, 409)
    assert call("POST", f"{T}/entrants", {"players": ["ann"]})["id"] == ann
    call("POST", f"{T}/entrants", {"players": ["bob", "cy"]}, 422)
    assert Player.objects.count() == 1
    assert call("POST", f"{T}/rounds", status=409)["code"] == "too_few_present"
    assert call("DELETE", f"{T}/entrants/{ann}")["withdrawn"]
    assert call("GET", T)["entrants"] == []
    call("DELETE", T, status=204)
    call("GET", T, status=404)


def test_an_organisers_whole_evening(call):
    a, b, c, d, e = make(call, "swiss", "abcde")
    assert call("PATCH", T, {"rounds": 4})["name"] == "Open"
    call("PATCH", T, {"rounds": 0}, 422)
    call("PUT", f"{T}/seeds", {"entrants": [e]})
    call("PUT", f"{T}/apart", {"groups": [[a, b]]})
    assert call("PATCH", f"{T}/entrants/{d}", {"byes": [1]})["byes"] == [1]
    paired = call("POST", f"{T}/rounds", {"round": 1}, 201)["pairings"]
    assert [one["first"] + one["second"] for one in paired] == [[e, b], [c, a], [d]]
    call("DELETE", f"{T}/rounds/1")
    call("GET", f"{T}/rounds/1", status=404)
    tables = [{"first": [a], "second": [e]}, {"first": [b], "second": [c]}]
    first, second, _ = call("PUT", f"{T}/rounds/1", {"tables": tables})["pairings"]
    call("PUT", f"{T}/pairings/{first['id']}", {"outcome": "second_by_forfeit"})
    call("PUT", f"{T}/pairings/{second['id']}", {"outcome": "draw", "scores": [2, 2]})
    ended = call("POST", f"{T}/end")
    points = {row["players"][0]: row["points"] for row in ended["standings"]}
    assert (ended["status"], points) == ("finished", {"e": 1, "b": 0.5, "c": 0.5, "d": 0.5, "a": 0})
    call("POST", f"{F}/tournaments", {"id": "cup", "name": "Cup", "system": "knockout"}, 201)
    cup = call("PUT", f"{F}/tournaments/cup/qualifiers", {"tournaments": ["open"], "top": 2})
    assert [one["seed"] for one in cup["entrants"]] == [1, 2]


def test_a_correction_names_what_it_would_undo(call):
    make(call, "knockout", "abcd")
    semi = call("POST", f"{T}/rounds", status=201)["pairings"][0]
    for _ in range(2):
        play_open_matches(call)
    path, asked = f"{T}/pairings/{semi['id']}", {"outcome": "second"}
    undo = call("PUT", path, asked, 409)["undo"]
    assert undo == [call("GET", f"{T}/rounds/2")["pairings"][0]["id"]]
    call("PUT", path, asked | {"undo": undo})
    assert call("GET", T)["status"] == "running"


def test_a_slow_pairing_is_accepted_and_read_later(call, monkeypatch):
    make(call, "swiss", "ab")
    leave_jobs_to_workers(monkeypatch)
    assert call("POST", f"{T}/rounds", status=202) == {
        "round": 1,
        "is_pairing": True,
        "pairings": [],
    }
    run_jobs()
    assert len(call("GET", f"{T}/rounds/1")["pairings"]) == 1


def test_writing_needs_the_permission_and_a_private_site_a_key(blitz, server, client):
    helpers.started(blitz)
    assert server.post(f"{T}/rounds").json()["code"] == "key_lacks_permission"
    assert client.get(T).status_code == 200
    current_site().visibility = SiteSettings.Visibility.MEMBERS
    assert [client.get(T + path).status_code for path in ("", "/matches", "/rounds/1")] == [401] * 3


def test_chat_hears_of_rounds_and_winners(blitz):
    with Receiver() as channel:
        subscribe(blitz, channel, kind="discord", types=["tournament.round", "tournament.finished"])
        tournament = helpers.started(blitz, "knockout", 3)
        for _ in range(2):
            helpers.favourites_win(tournament)
        deliver_webhooks()
    assert orjson.loads(channel.requests[0][1])["content"].splitlines() == [
        "`The Open`: round 1 is paired.",
        "`The Open`: round 2 is paired.",
        "`The Open` is over, and `p1` won.",
    ]


def exported(*arguments):
    call_command("export_tournament", "chess/blitz", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


@pytest.mark.parametrize("system", ["swiss", "round_robin"])
def test_the_checkers_accept_an_exported_tournament(blitz, system, tmp_path):
    tournament = helpers.started(blitz, system, 7, rounds=3)
    helpers.rule(tournament, helpers.to_play(tournament)[0], "second_by_forfeit")
    helpers.favourites_win(tournament)
    if system == "swiss":
        helpers.enter(tournament, "p8")
    while helpers.board(tournament).tournament.status == "running":
        helpers.pair(tournament)
        helpers.favourites_win(tournament)
    assert verdicts(exported("open", "--trf"), tmp_path) == [0, 0]


def test_a_knockout_is_exported_as_json_only_and_is_in_a_players_own_data(blitz):
    helpers.favourites_win(helpers.started(blitz, "knockout", 2))
    with pytest.raises(CommandError, match="only a Swiss or a round robin"):
        exported("open", "--trf")
    assert orjson.loads(exported("open"))["pairings"][0]["outcome"] == "first"
    [entry] = all_about(helpers.person("p2"))["records"]["tournaments"]
    assert (entry["tournament"], entry["finish"]) == ("open", 2)
