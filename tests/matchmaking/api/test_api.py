import pytest
from django.test import Client

from matchmaking.models import Ticket
from matchmaking.tasks import pair_queues
from ratings.models import Event, Player
from ratings.site.api_keys import create_api_key
from tests.factories import make_format, match_json, ratings_of
from tests.matchmaking.helpers import (
    BLITZ,
    abandon,
    configure,
    join,
    later,
    make_match,
    status_of,
)

pytestmark = pytest.mark.usefixtures("clock")


def post(client, path, body):
    return client.post(path, body, content_type="application/json")


def ask(server, player, path=BLITZ, **fields):
    return post(server, f"{path}/tickets", {"player": player, **fields})


def test_a_ticket_shows_its_wait_its_tolerance_and_the_size_of_its_queue(server, clock):
    created = ask(server, "ann", name="Ann", pool="eu")
    ask(server, "bob", pool="eu")
    ask(server, "cat", pool="us")
    clock.shift(7)
    ticket = server.get(f"/api/v1/tickets/{created.json()['id']}").json()
    assert created.status_code == 201
    assert ticket == created.json() | {"tolerance": 120, "waited_seconds": 7, "queue_size": 2}
    assert (ticket["status"], ticket["rating"], ticket["match"]) == ("waiting", 1000, None)
    assert Player.objects.get(external_id="ann").name == "Ann"


def test_a_retried_join_keeps_its_place(server, clock):
    first = ask(server, "ann").json()
    clock.shift(5)
    again = ask(server, "ann")
    assert again.status_code == 200
    assert (again.json()["id"], again.json()["waited_seconds"]) == (first["id"], 5)


def test_asking_for_another_format_of_the_game_names_the_ticket_held(server):
    make_format("chess/rapid")
    held = ask(server, "ann").json()
    refused = ask(server, "ann", "/api/v1/games/chess/formats/rapid")
    assert (refused.status_code, refused.json()["ticket"]) == (409, held["id"])


def test_asking_during_an_open_match_names_the_match(server, blitz):
    match_id = make_match(blitz)
    refused = ask(server, "ann")
    assert (refused.status_code, refused.json()["match"]) == (409, match_id)
    assert not Ticket.objects.waiting().exists()
    assert ask(server, "ann", mode="casual").status_code == 409


def test_a_restricted_player_is_told_until_when_and_may_play_casually(server, blitz):
    abandon(blitz, at=later(-120))
    abandon(blitz, at=later(-60))
    refused = ask(server, "ann")
    assert refused.status_code == 403
    assert refused.json()["restricted_until"] == "2025-01-31T00:09:00Z"
    assert ask(server, "ann", mode="casual").status_code == 201


def test_a_paused_queue_refuses_newcomers_and_stores_nothing(server, blitz):
    configure(blitz, paused=True)
    refused = ask(server, "ann")
    assert (refused.status_code, refused.json()["paused"]) == (409, True)
    assert not Player.objects.exists()


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"mode": "bot"}, "mode"),
        ({"avoid": [str(n) for n in range(101)]}, "avoid"),
        ({"pool": "a\0b"}, "pool"),
        ({"rating": 3000}, "rating"),
    ],
)
def test_a_bad_request_names_its_field(server, fields, field):
    refused = ask(server, "ann", **fields)
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, field)


def test_cancelling_says_why_the_ticket_ended_and_can_be_repeated(server):
    path = f"/api/v1/tickets/{ask(server, 'ann').json()['id']}"
    first, again = server.delete(path).json(), server.delete(path).json()
    assert (first["status"], first["reason"]) == ("cancelled", "left")
    assert again == first


def test_cancelling_a_ticket_that_was_just_matched_answers_with_the_match(server):
    ticket = ask(server, "ann").json()
    ask(server, "bob")
    pair_queues()
    answer = server.delete(f"/api/v1/tickets/{ticket['id']}").json()
    assert (answer["status"], answer["match"]["status"]) == ("matched", "open")
    assert {side["player"] for side in answer["match"]["participants"]} == {"ann", "bob"}
    assert Event.objects.get(type="match.made").match == answer["match"]["id"]


def test_a_players_current_ticket_is_the_live_one_before_the_latest(server, blitz):
    ask(server, "steam:1/2")
    server.delete(f"/api/v1/tickets/{ask(server, 'steam:1/2', mode='casual').json()['id']}")
    match_id = make_match(blitz, "steam:1/2")
    path = f"{BLITZ}/tickets/current"
    assert server.get(path, {"player": "steam:1/2"}).json()["match"]["id"] == match_id
    assert server.get(path, {"player": "steam:1/2", "mode": "casual"}).json()["reason"] == "left"
    assert server.get(path, {"player": "bob", "mode": "casual"}).status_code == 404


@pytest.mark.parametrize("id", ["0", "nonsense", "9" * 30, "-1", "²"])
def test_an_unknown_ticket_is_not_found(server, id):
    assert server.get(f"/api/v1/tickets/{id}").status_code == 404


def test_every_queue_endpoint_needs_a_key_for_the_game(blitz):
    match_id, ticket = make_match(blitz), join(blitz, "cat")
    _, secret = create_api_key(game=make_format("go/9x9").game)
    other_game = Client(headers={"Authorization": f"Bearer {secret}"})
    for client, status in ((Client(), 401), (other_game, 403)):
        answers = [
            ask(client, "dan"),
            client.get(f"{BLITZ}/tickets/current?player=cat"),
            client.get(f"/api/v1/tickets/{ticket.pk}"),
            client.delete(f"/api/v1/tickets/{ticket.pk}"),
            client.get(f"{BLITZ}/open-matches"),
            post(client, f"{BLITZ}/open-matches/{match_id}/cancel", {}),
        ]
        assert {answer.status_code for answer in answers} == {status}


def test_the_cursor_of_open_matches_goes_on_to_those_made_later(server, blitz):
    made = [make_match(blitz, f"a{n}", f"b{n}", pool="eu") for n in range(3)]

    def page(**query):
        answer = server.get(f"{BLITZ}/open-matches", {"limit": 2, **query}).json()
        assert all(match["pool"] == "eu" for match in answer["items"])
        return [match["id"] for match in answer["items"]], answer["next_cursor"]

    first, cursor = page()
    second, cursor = page(cursor=cursor)
    assert first + second == made
    assert page(cursor=cursor) == ([], cursor)
    newer = make_match(blitz, pool="eu")
    assert page(cursor=cursor)[0] == [newer]


def test_a_result_finishes_the_match_with_the_tickets_mode_and_its_own_duration(
    server, blitz, clock
):
    match_id = make_match(blitz, mode="casual")
    clock.shift(400)
    result = match_json("bob", "ann", id=match_id, kind="ranked", duration=None)
    match = post(server, f"{BLITZ}/matches", result).json()
    assert (match["kind"], match["duration"], match["reasons"]) == ("casual", 400, ["kind"])
    assert server.get(f"{BLITZ}/open-matches").json()["items"] == []
    assert ask(server, "ann", mode="casual").status_code == 201


def test_a_result_must_name_the_players_who_were_paired(server, blitz):
    match_id = make_match(blitz)
    refused = post(server, f"{BLITZ}/matches", match_json("ann", "cat", id=match_id))
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, "participants")
    assert status_of(match_id) == "open"


def test_a_cancelled_match_frees_its_players_and_still_takes_a_result(server, blitz):
    match_id = make_match(blitz)
    path = f"{BLITZ}/open-matches/{match_id}/cancel"
    answer = post(server, path, "").json()
    assert (answer["match"]["status"], answer["tickets"]) == ("cancelled", [])
    assert ask(server, "ann").status_code == 201
    assert post(server, f"{BLITZ}/matches", match_json(id=match_id)).status_code == 201
    assert ratings_of(blitz) == {"ann": 1020, "bob": 980}
    assert post(server, path, {}).status_code == 409


@pytest.mark.parametrize(("requeue", "back"), [(True, {"ann", "bob"}), (["bob"], {"bob"})])
def test_players_are_put_back_once_with_the_time_they_waited(server, blitz, clock, requeue, back):
    path = f"{BLITZ}/open-matches/{make_match(blitz, pool='eu')}/cancel"
    clock.shift(900)
    tickets = post(server, path, {"requeue": requeue}).json()["tickets"]
    assert {(t["player"], t["waited_seconds"], t["pool"]) for t in tickets} == {
        (player, 30, "eu") for player in back
    }
    assert post(server, path, {"requeue": requeue}).json()["tickets"] == tickets


def test_putting_back_a_stranger_is_refused_and_cancels_nothing(server, blitz):
    match_id = make_match(blitz)
    refused = post(server, f"{BLITZ}/open-matches/{match_id}/cancel", {"requeue": ["cat"]})
    assert (refused.status_code, status_of(match_id)) == (422, "open")
