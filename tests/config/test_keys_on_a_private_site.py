"""What a key learns of another game, and what it is told when it may not do something."""

import pytest
from django.db import connection, transaction
from django.utils import timezone

from matchmaking.conduct.bans import ban_player
from ratings.accounts import site
from ratings.corrections.players import hide_player
from ratings.keys import create_api_key, find_api_key
from ratings.models import ApiKey, SiteSettings
from tests.concurrency import all_at_once
from tests.factories import make_format, play
from tests.matchmaking.helpers import STAFF, player
from tests.ratings.api.helpers import F, G, holding


@pytest.fixture(autouse=True)
def _private(_new_site):
    site.current_site().visibility = SiteSettings.Visibility.MEMBERS


def names_predicted(server, *players):
    body = {"sides": [[player] for player in players]}
    sides = server.post(f"{F}/predictions", body, "application/json").json()["sides"]
    return [side["players"][0]["name"] for side in sides]


def test_a_prediction_names_only_the_players_whom_its_game_knows(blitz):
    ann, bob = {"player": "ann", "name": "Ann A"}, {"player": "bob", "name": "Bob B"}
    play(make_format("go/open"), ann, bob)
    play(make_format("chess/rapid"), "bob", "cat")
    assert names_predicted(holding(blitz.game, ["read"]), "ann", "bob") == ["ann", "Bob B"]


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
