"""What a key learns of another game, and what it is told when it may not do something."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.utils import timezone
from pytest_django.asserts import assertNotContains

from matchmaking.conduct.bans import ban_player
from matchmaking.queue.passes import run_pass
from ratings.corrections.players import hide_player
from ratings.live.deferred import CAN_DEFER
from ratings.models import ApiKey, Player, SiteSettings, site_lease
from ratings.site.api_keys import create_api_key, find_api_key
from tests.concurrency import all_at_once
from tests.factories import make_format, match_json, play
from tests.matchmaking.helpers import STAFF, merge, player
from tests.ratings.api.helpers import F, G, holding


@pytest.fixture(autouse=True)
def _private(_new_site):
    site_lease.current_site().visibility = SiteSettings.Visibility.MEMBERS


def names_predicted(server, *players):
    body = {"sides": [[player] for player in players]}
    sides = server.post(f"{F}/predictions", body, "application/json").json()["sides"]
    return [side["players"][0]["name"] for side in sides]


def test_a_prediction_names_only_the_players_whom_its_game_knows(blitz):
    ann, bob = {"player": "ann", "name": "Ann A"}, {"player": "bob", "name": "Bob B"}
    play(make_format("go/open"), ann, bob)
    play(make_format("chess/rapid"), "bob", "cat")
    server = holding(blitz.game, ["read"])
    assert names_predicted(server, "ann", "bob") == ["ann", "bob"]
    ApiKey.objects.update(is_trusted=True)
    assert names_predicted(server, "ann", "bob") == ["ann", "Bob B"]


@pytest.fixture
def go(db):
    """Another game, which introduced `zed`."""
    format = make_format("go/open")
    play(format, {"player": "zed", "name": "Zelda Quux"}, "yan")
    return format


def send(server, path, **body):
    return server.post(f"{F}/{path}", body, "application/json")


@pytest.mark.parametrize("naming", ["ticket", "queue match", "start"])
def test_naming_an_id_opens_nothing_and_blocks_no_erasure(blitz, go, naming):
    chess = holding(blitz.game)
    if naming == "start":
        named = send(chess, "starting-ratings", items=[{"player": "zed", "rating": 1200}])
    else:
        named = send(chess, "tickets", player="zed")
    assert named.status_code < 300
    if naming == "queue match":
        send(chess, "tickets", player="ann")
        run_pass(blitz, timezone.now())
        assert chess.get(f"{F}/open-matches").json()["items"]
    assert chess.get(f"{G}/players/zed").status_code == 404
    assertNotContains(chess.get(f"{F}/open-matches"), "Zelda")
    assertNotContains(chess.get(f"{G}/events"), "Zelda")
    assert holding(go.game).delete("/api/v1/games/go/players/zed").status_code == 200
    assert not chess.get(f"{F}/open-matches").json()["items"]
    assertNotContains(chess.get(f"{G}/events"), "zed")


def test_a_refused_party_is_told_no_name(go):
    chess = holding(make_format(team_size=2).game)
    send(chess, "tickets", player="zed")
    refused = send(chess, "tickets", player="ann", party=["zed"])
    assert refused.json()["detail"].startswith("zed is already waiting")


def test_a_match_shows_another_games_name_only_to_a_trusted_key(blitz, go):
    chess, own = holding(blitz.game), {"player": "zed", "name": "Its own"}
    match = match_json("zed", {"player": "ann", "name": "Ann A"}, id="m", metadata=own)
    reads = ["matches", "matches/m", "standings", "standings?around=zed", "players/zed"]

    def answers():
        sent = [send(chess, "matches", **match), send(chess, "matches/batch", matches=[match])]
        paths = [*(f"{F}/{path}" for path in reads), f"{G}/players/zed", f"{G}/events"]
        return sent + [chess.get(path) for path in [*paths, f"{G}/player-exports/ann"]]

    for answer in (withheld := answers()):
        assert '"name":"zed"' in answer.text
        assert "Zelda" not in answer.text
        assert int(answer["Content-Length"]) == len(answer.content)
    assert withheld[0].json()["participants"][1]["name"] == "Ann A"
    assert withheld[0].json()["metadata"] == own
    ApiKey.objects.update(is_trusted=True)
    assert all("Zelda Quux" in answer.text for answer in answers())


def test_deferred_answers_withhold_names_and_share_no_work_with_trusted_keys(blitz, go):
    play(blitz, "zed", "ann")
    chess = holding(blitz.game)
    wary = chess.get(f"{F}/players/zed", **{CAN_DEFER: True}).work
    ApiKey.objects.update(is_trusted=True)
    trusted = chess.get(f"{F}/players/zed", **{CAN_DEFER: True}).work
    assert wary.group != trusted.group
    assert b'"name":"zed"' in wary.answer_all([wary.item])[0].content


def test_a_merge_shows_the_name_to_both_games(blitz, go):
    play(blitz, "z2", "ann")
    merge("z2", "zed")
    assert holding(blitz.game).get(f"{G}/players/z2").json()["name"] == "Zelda Quux"


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_key_is_told_which_permission_it_lacks(blitz, method):
    path = f"{F}/open-matches" if method == "GET" else f"{F}/tickets"
    refused = holding(blitz.game, ["report"]).generic(method, path)
    assert refused.status_code == 403
    assert "`queue`" in refused.json()["detail"]


@pytest.mark.django_db(transaction=True)
def test_finding_a_key_does_not_wait_for_a_writer(blitz):
    key, secret = create_api_key(game=blitz.game)
    with transaction.atomic():
        ApiKey.objects.update(name="Being edited")
        assert all_at_once(lambda: find_api_key(secret)) == [key]
    assert ApiKey.objects.get().last_used_at is None
    find_api_key(secret)
    assert ApiKey.objects.get().last_used_at
    if connection.vendor == "sqlite":  # other writes still wait their turn
        assert connection.cursor().execute("PRAGMA busy_timeout").fetchone() == (30_000,)


def test_a_players_export_leaves_out_another_games_bans(blitz):
    play(blitz)
    go, ban = make_format("go/open").game, {"player": "ann", "reason": "Cheating"}
    made = holding(go).post("/api/v1/games/go/bans", ban, "application/json").json()
    holding(go).delete(f"/api/v1/games/go/bans/{made['id']}")
    chess = holding(blitz.game)
    assert not chess.get(f"{G}/player-exports/ann").json()["records"]["corrections"]
    chess.post(f"{G}/bans", ban, "application/json")
    ban_player(player=player("ann"), game=None, until=None, now=timezone.now(), **STAFF)
    hide_player(player=player("ann"), now=timezone.now(), **STAFF)
    actions = chess.get(f"{G}/player-exports/ann").json()["records"]["corrections"]
    assert [row["action"] for row in actions] == ["hide player", "ban", "ban"]


@pytest.mark.parametrize("is_from_before", [False, True])
def test_a_player_with_only_a_starting_rating_is_that_games(blitz, go, is_from_before):
    items = [{"player": "new", "name": "Newt Quux", "rating": 1200}]
    starts = "/api/v1/games/go/formats/open/starting-ratings"
    holding(go.game).post(starts, {"items": items}, "application/json")
    if is_from_before:
        Player.objects.filter(external_id="new").update(introduced_by=None)
        migration = import_module("ratings.migrations.0017_trusted_keys")
        migration.introduce_by_starting_ratings(apps, None)
    chess = holding(blitz.game)
    assert send(chess, "tickets", player="new").status_code == 201
    assert chess.get(f"{G}/players/new").status_code == 404
    assert holding(go.game).get("/api/v1/games/go/players/new").json()["name"] == "Newt Quux"


def test_a_refused_fix_names_no_player(blitz, go):
    match, chess = play(blitz, "ann", "zed"), holding(blitz.game)
    refused = send(
        chess, "corrections/fix", match=match, players={"ann": "zed"}, preview=True, reason="Slip"
    )
    assert refused.json()["detail"] == "zed would be in this match twice."
    assert "Zelda" not in refused.text
