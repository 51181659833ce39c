from tests.matchmaking.helpers import configure

TYPES = "ticket.proposed", "ticket.resumed", "ticket.ended", "match.made"


def test_the_feed_follows_a_ready_check_that_fails_and_one_that_holds(studio, clock):
    configure(studio.format, ready_seconds=10)
    party, c, d = studio.join("a", party=["b"]), studio.join("c"), studio.join("d")
    studio.pair()
    deadline = {"accept_by": studio.ticket(c)["ready_check"]["accept_by"]}
    assert studio.news(*TYPES) == [
        ("ticket.proposed", who, {"ticket": id} | deadline)
        for who, id in [("a", party), ("c", c), ("d", d)]
    ]
    for id in party, c:
        studio.call("post", f"/api/v1/tickets/{id}/accept")
    clock.shift(10)
    studio.pair()
    assert studio.news(*TYPES) == [
        ("ticket.ended", "d", {"ticket": d, "status": "expired", "reason": "not_ready"}),
        ("ticket.resumed", "a", {"ticket": party}),
        ("ticket.resumed", "c", {"ticket": c}),
    ]
    studio.queue_match("e")
    for _, _, data in studio.news(*TYPES):
        studio.call("post", f"/api/v1/tickets/{data['ticket']}/accept")
    assert studio.news(*TYPES) == [("match.made", None, {})]


def test_a_ticket_ends_once(studio):
    id = studio.join("a", party=["b"])
    for _ in range(2):
        studio.call("delete", f"/api/v1/tickets/{id}")
    left = {"ticket": id, "status": "cancelled", "reason": "left"}
    assert studio.news(*TYPES) == [("ticket.ended", "a", left)]


def test_tickets_are_listed_by_status_and_cursor(studio, django_assert_max_num_queries):
    studio.queue_match("abcdefghijkl")
    waiting = [studio.join("x", party=["y"]), studio.join("z")]
    first = studio.call("get", "tickets?status=waiting&limit=1")
    rest = studio.call("get", f"tickets?status=waiting&limit=1&cursor={first['next_cursor']}")
    assert first["items"] + rest["items"] == list(map(studio.ticket, waiting))
    assert rest["next_cursor"] is None
    assert len(studio.call("get", "tickets?status=matched")["items"]) == 12
    with django_assert_max_num_queries(8):
        assert len(studio.call("get", "tickets")["items"]) == 14
    assert studio.refused("get", "tickets?status=lost")[1] == "status"
