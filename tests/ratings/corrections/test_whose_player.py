"""Players are shared by all games, and changed only by the one that introduced them."""

from functools import partial

import pytest
from django.utils import timezone

from matchmaking.queue.tickets import join_queue
from ratings.accounts.players import ensure_player
from ratings.messages.refusals import Refusal
from ratings.players.identities import get_player
from ratings.settling.verify import verify_ratings
from tests.admin_actions import choose, list_url, preview_and_apply
from tests.factories import (
    PlayerFactory,
    UserFactory,
    day,
    make_format,
    match_json,
    play,
    ratings_of,
    record,
    report,
)

MATCHES = "/api/v1/games/chess/formats/blitz/matches"


@pytest.fixture
def go(db):
    return make_format("go/nine", "skill")


def named(name, player="ann", **more):
    return {"player": player, "name": name, **more}


def test_another_game_s_name_and_level_are_ignored(blitz, go):
    play(go, named("Ann"), named("Bot", "bot", ai_level=1))
    play(blitz, named("Rude"), named("Ruder", "bot", ai_level=9, owner="ann"))
    join_queue(format=blitz, player="ann", name="Rudest", now=timezone.now())
    bot = get_player("bot")
    assert (get_player("ann").name, bot.name, bot.ai_level, bot.owner) == ("Ann", "Bot", 1, None)


def test_a_first_match_or_ticket_introduces_anyone_but_a_sign_up(blitz, go):
    added, member = PlayerFactory(), ensure_player(UserFactory(username="kim"))
    join_queue(format=go, player="queued", now=timezone.now())
    play(blitz, named("New", added.external_id), named("New", member.external_id))
    play(blitz, named("New", "queued"))
    names = [get_player(key).name for key in (added.external_id, member.external_id, "queued")]
    assert names == ["New", "kim", "queued"]


def test_another_game_s_ai_is_not_taken_for_a_human(blitz, go, server):
    play(go, {"player": "42", "ai_level": 1})
    answer = server.post(MATCHES, match_json("42", "cy"), "application/json")
    assert answer.status_code == 422
    assert "an AI that another game introduced" in answer.json()["detail"]
    with pytest.raises(Refusal, match="another game"):
        join_queue(format=blitz, player="42", now=timezone.now())


def test_staff_correct_a_kind_and_the_excluded_matches_count(blitz, admin_client):
    play(blitz, {"player": "42", "ai_level": 1})
    post = partial(choose, admin_client, "change_kind", get_player("42"))
    preview, _ = preview_and_apply(post, ai_level="")
    assert "2 ratings would move" in preview.text
    assert ratings_of(blitz) == {"42": 1020, "bob": 980}
    assert verify_ratings(blitz, timezone.now()).examples == []


def test_only_the_latest_result_names_a_player(blitz):
    play(blitz, at=day(5))
    play(blitz, named("First"), at=day(1))
    assert get_player("ann").name == "First"
    record(blitz, report(named("New"), at=day(7)), report(named("Old"), at=day(6)))
    play(blitz, named("New"), at=day(9))
    play(blitz, named("Old"), at=day(8))
    assert get_player("ann").name == "New"
    join_queue(format=blitz, player="ann", name="Newest", now=day(20))
    play(blitz, named("New"), at=day(10))
    assert get_player("ann").name == "Newest"


def test_no_result_undoes_a_rename_by_staff(blitz, admin_client):
    play(blitz, named("Rude"))
    ann = get_player("ann")
    form = {"name": "Polite", "introduced_by": blitz.game_id}
    assert admin_client.post(f"{list_url(type(ann))}{ann.pk}/change/", form).status_code == 302
    play(blitz, named("Rude"))
    assert get_player("ann").name == "Polite"


def test_numbers_past_64_bits_are_different_players(blitz, server):
    server.post(MATCHES, match_json(2**64 + 1, 2**64 + 2), "application/json")
    assert ratings_of(blitz) == {str(2**64 + 1): 1020, str(2**64 + 2): 980}
