"""Parties, regions, bots and the ready check, as a game's server meets them."""

import pytest
from django.test import Client

from matchmaking.models import Ticket
from matchmaking.tasks import close_stale_matches, pair_queues
from ratings.messages.refusals import Refusal
from ratings.models.fixtures import Fixture
from ratings.site.api_keys import create_api_key
from tests.factories import make_format, play, ratings_of
from tests.matchmaking.helpers import BLITZ, NOW, configure, join, later, merge, player

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def blitz(db):
    return make_format(team_size=2)


@pytest.fixture
def post(server):
    return lambda path, **body: server.post(path, body, content_type="application/json")


@pytest.fixture
def ask(post):
    return lambda who, **more: post(f"{BLITZ}/tickets", player=who, **more)


@pytest.fixture
def show(server):
    return lambda ticket: server.get(f"/api/v1/tickets/{ticket['id']}").json()


@pytest.fixture
def queue_four(ask):
    def queue_four(**terms):
        tickets = [ask("a", party=["b"], **terms), ask("c", **terms), ask("d", **terms)]
        pair_queues()
        return [ticket.json() for ticket in tickets]

    return queue_four


def teams_in(match):
    names = {p["team"] for p in match["participants"]}
    return {
        "".join(sorted(p["player"] for p in match["participants"] if p["team"] == n)) for n in names
    }


def events(server, type):
    return [
        e for e in server.get("/api/v1/games/chess/events").json()["items"] if e["type"] == type
    ]


def test_a_party_is_one_ticket_and_each_member_holds_it(ask, server, show):
    ticket = ask("a", party=["b"]).json()
    assert (ticket["party"], ticket["queue_size"]) == (["b"], 1)
    assert ask("a", party=["b"]).json()["id"] == ask("b").json()["id"] == ticket["id"]
    assert ask("c", party=["b"]).json()["ticket"] == ticket["id"]
    for party in ["y", "z"], ["x"]:
        assert ask("x", party=party).status_code == 422
    server.delete(f"/api/v1/tickets/{ticket['id']}")
    assert not Ticket.objects.active().exists()


def test_a_party_ends_whole_when_a_member_is_merged_away(ask, show):
    ticket = ask("a", party=["b"]).json()
    ask("z")
    merge("b", into="z")
    assert show(ticket)["reason"] == "merged"


def test_a_result_keeps_the_teams_region_and_pool(queue_four, show, post, server, blitz):
    match = show(queue_four(pool="v2", regions={"eu": 20, "us": 50})[0])["match"]
    assert (teams_in(match), match["region"], match["pool"]) == ({"ab", "cd"}, "eu", "v2")
    assert events(server, "match.made")[0]["match"] == match

    def report(winners, teams=None):
        seats = [{"player": p, "result": "win" if p in winners else "loss"} for p in "abcd"]
        seats = [s | {"team": t} for s, t in zip(seats, teams or [None] * 4, strict=True)]
        return post(f"{BLITZ}/matches", id=match["id"], participants=seats)

    assert "teams that they were paired in" in report("ac", "xyxy").json()["detail"]
    assert "a teammate's is" in report("ac").json()["detail"]
    rated = report("ab").json()
    assert (teams_in(rated), rated["region"], rated["pool"]) == ({"ab", "cd"}, "eu", "v2")
    assert ratings_of(blitz) == {"a": 1020, "b": 1020, "c": 980, "d": 980}
    assert report("ab").status_code == 200


def test_the_latency_limit_widens_with_the_wait(db):
    duel = make_format("go/nine")
    join(duel, "a", regions={"eu": 20, "us": 120})
    join(duel, "b", regions={"eu": 150, "us": 20})
    pair_queues(later(19))
    assert not Fixture.objects.exists()
    pair_queues(later(20))
    assert Fixture.objects.get().region == "us"


def test_staff_choose_a_shape_inside_the_rules(db):
    race = make_format("go/race", sides=[2, 8])
    with pytest.raises(Refusal, match="2 to 8"):
        configure(race, sides=9)
    configure(race, sides=3)
    for name in "abcd":
        join(race, name)
    pair_queues(NOW)
    assert Fixture.objects.get().seats.count() == 3


def test_a_cancel_puts_parties_back_whole_and_is_announced_once(queue_four, show, post, server):
    match = show(queue_four()[0])["match"]
    for _ in range(2):
        back = post(f"{BLITZ}/open-matches/{match['id']}/cancel", requeue=True).json()["tickets"]
    assert [(t["player"], t["party"]) for t in back] == [("a", ["b"]), ("c", []), ("d", [])]
    pair_queues()
    close_stale_matches(later(hours=6))
    assert [e["data"]["reason"] for e in events(server, "match.cancelled")] == [
        "server",
        "timed_out",
    ]


def test_a_bot_can_queue_before_its_first_result_where_ais_are_rated(ask):
    assert "does not rate AIs" in ask("bot", ai_level=3).json()["detail"]
    arena = make_format("go/arena", "arena")
    join(arena, "bot", ai_level=3)
    join(arena, "ann")
    pair_queues(NOW)
    play(arena, {"player": "bot", "ai_level": 3}, "ann", id=Fixture.objects.get().external_id)
    assert (player("bot").ai_level, len(ratings_of(arena))) == (3, 2)
    with pytest.raises(Refusal, match="is a human"):
        join(arena, "ann", ai_level=1)


def test_queues_that_cannot_make_a_match_cost_two_queries_in_all(db, django_assert_num_queries):
    for n in range(5):
        join(make_format(f"g{n}/duel"), "ann")
    with django_assert_num_queries(2):
        pair_queues(NOW)
    pair_queues(later(600))
    assert not Ticket.objects.active().exists()


class TestReadyCheck:
    @pytest.fixture
    def tickets(self, blitz, queue_four):
        configure(blitz, ready_seconds=20)
        return queue_four()

    @pytest.fixture
    def answer(self, post):
        return lambda ticket, word, **who: post(
            f"/api/v1/tickets/{ticket['id']}/{word}", **who
        ).json()

    def test_the_match_opens_once_when_all_have_accepted(self, tickets, answer, show):
        party, c, d = tickets
        assert answer(party, "accept", player="b")["ready_check"]["players_accepted"] == 1
        assert [answer(t, "accept")["status"] for t in (c, c, d)] == ["proposed"] * 3
        assert not Fixture.objects.exists()
        assert teams_in(answer(party, "accept")["match"]) == {"ab", "cd"}
        assert answer(c, "decline")["status"] == answer(d, "accept")["status"] == "matched"
        assert Fixture.objects.count() == 1

    def test_a_decline_sends_the_others_back_with_their_wait(self, tickets, answer, show, clock):
        clock.shift(5)
        assert answer(tickets[0], "decline", player="b")["reason"] == "declined"
        for ticket in tickets[1:]:
            assert (show(ticket)["status"], show(ticket)["waited_seconds"]) == ("waiting", 5)

    def test_silence_or_a_late_answer_ends_only_that_ticket(self, tickets, answer, show, clock):
        answer(tickets[0], "accept")
        clock.shift(20)
        assert answer(tickets[1], "accept")["reason"] == "not_ready"
        assert [show(t)["status"] for t in tickets] == ["waiting", "expired", "expired"]

    def test_a_second_miss_earns_a_short_wait(self, tickets, queue_four, ask, clock):
        clock.shift(20)
        pair_queues()
        queue_four()
        clock.shift(20)
        pair_queues()
        assert ask("c").status_code == 403
        clock.shift(60)
        assert ask("c").status_code == 201

    def test_nobody_is_matched_elsewhere_while_they_are_asked(self, tickets):
        duel = make_format("go/nine")
        join(duel, "b"), join(duel, "z")
        pair_queues()
        assert not Fixture.objects.exists()

    def test_a_ban_breaks_the_check_and_frees_the_others(self, tickets, post, show):
        post("/api/v1/games/chess/bans", player="b", reason="Cheating")
        pair_queues()
        assert [show(t)["reason"] or show(t)["status"] for t in tickets] == [
            "banned",
            "waiting",
            "waiting",
        ]

    def test_another_games_key_cannot_answer(self, tickets):
        _, key = create_api_key(game=make_format("go/nine").game)
        stranger = Client(headers={"Authorization": f"Bearer {key}"})
        assert (
            stranger.post(
                f"/api/v1/tickets/{tickets[0]['id']}/accept", {}, "application/json"
            ).status_code
            == 403
        )
