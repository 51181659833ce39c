import pytest

from matchmaking.conduct.bans import ban_player
from matchmaking.models import Ban
from matchmaking.reporting.reports import report_own_match
from ratings.corrections.anonymising import anonymise_player
from ratings.messages.refusals import Forbidden
from ratings.models import AuditEntry, Event
from ratings.settling.settle import settle
from tests.factories import PlayerFactory, make_format, play, ratings_of
from tests.matchmaking.helpers import (
    NOW,
    STAFF,
    ending,
    join,
    later,
    let_members_report,
    make_match,
    merge,
    player,
)

pytestmark = pytest.mark.usefixtures("clock")

BANS = "/api/v1/games/chess/bans"


def ban(who, game=None, until=None, **signed):
    return ban_player(player=player(who), game=game, until=until, now=NOW, **STAFF | signed)[0]


def test_a_server_bans_from_its_own_game_and_lifts(server, blitz):
    ticket = join(blitz, "ann")
    body = {"player": "ann", "reason": "Aimbot"}
    first, again = (server.post(BANS, body, content_type="application/json") for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert server.get(BANS).json()["items"] == [first.json()]
    assert ending(ticket) == ("cancelled", "banned")
    with pytest.raises(Forbidden, match="banned"):
        join(blitz, "ann", mode="casual")
    join(make_format("go/nine"), "ann")
    for _ in range(2):
        assert server.delete(f"{BANS}/{first.json()['id']}").json()["lifted_at"]
    join(blitz, "ann")
    assert sorted(AuditEntry.objects.values_list("action", flat=True)) == ["ban", "lift ban"]
    assert Event.objects.filter(type="player.banned").count() == 1


def test_only_the_games_that_know_a_player_hear_of_a_site_ban(blitz):
    make_format("go/nine")
    join(blitz, "ann")
    ban("ann")
    assert [event.game for event in Event.objects.filter(type="player.banned")] == [blitz.game]


def test_a_site_ban_closes_reports_ends_by_itself_and_is_beyond_a_key(server, blitz):
    let_members_report(blitz)
    match_id, go = make_match(blitz), make_format("go/nine")
    site_ban = ban("ann", until=later(60))
    assert server.delete(f"{BANS}/{site_ban.pk}").status_code == 404
    with pytest.raises(Forbidden):
        report_own_match(
            format=blitz, match_id=match_id, player=player("ann"), outcome="won", now=NOW
        )
    with pytest.raises(Forbidden):
        join(go, "ann", later(59))
    join(go, "ann", later(60))


def test_a_ban_follows_a_merge_and_forgets_an_erased_name(blitz):
    PlayerFactory(external_id="smurf")
    ticket = join(blitz, "ann")
    ban("smurf", reason="smurf is a second account")
    merge("smurf", into="ann")
    assert ending(ticket) == ("cancelled", "banned")
    anonymise_player(player=player("ann"), now=NOW, **STAFF)
    assert Ban.objects.get().reason == "Anonymous is a second account"


def test_one_action_bans_hides_and_voids_after_a_preview(admin_client, blitz):
    go = make_format("go/nine")
    for format in blitz, go:
        play(format, "ann", "bob", at=NOW)
    add = "/admin/matchmaking/ban/add/"
    form = {"player": player("ann").pk, "game": blitz.game_id, "is_cheater": "on", "reason": "Bot"}
    preview = admin_client.post(add, form | {"step": "preview"})
    assert "1 match will be void" in preview.text
    assert "2 ratings would move" in preview.text
    assert not Ban.objects.exists()
    admin_client.post(add, form | {"step": "apply", "seal": preview.context["seal"]})
    settle(blitz, NOW)
    assert (Ban.objects.get().game, player("ann").hidden) == (blitz.game, True)
    assert (len(ratings_of(blitz)), len(ratings_of(go))) == (0, 2)
