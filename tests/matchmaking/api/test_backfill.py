import pytest
from django.utils import timezone

from matchmaking.tasks import close_stale_matches
from tests.matchmaking.api.studio import Studio, by_player, results, seats
from tests.matchmaking.helpers import configure

BACKFILL = "open-matches/m/backfill"


def lose_b(studio, **match):
    studio.open(**match)
    studio.call("delete", "open-matches/m/seats/b")
    studio.call("post", BACKFILL, [201], team="red", seats=1)


def wanted(studio):
    return {one["team"]: one["seats"] for one in studio.call("get", BACKFILL)["items"]}


def test_a_request_is_served_before_a_new_match_and_never_by_the_leaver(studio):
    lose_b(studio, connection={"host": "x"})
    leaver = studio.join("b")
    studio.pair()
    assert wanted(studio) == {"red": 1}
    tickets = [studio.join(who) for who in "efg"]
    studio.pair()
    [taken] = [view for view in map(studio.ticket, tickets) if view["match"]]
    assert (taken["match"]["id"], taken["match"]["connection"]) == ("m", {"host": "x"})
    assert studio.roster("substitute") == {taken["player"]: True}
    assert studio.roster("team")[taken["player"]] == "red"
    assert (studio.ticket(leaver)["status"], wanted(studio)) == ("waiting", {})
    assert studio.news("roster.changed")[-1][1:] == (taken["player"], {"change": "joined"})


@pytest.mark.parametrize(
    "unfit",
    [
        {"backfill": False},
        {"avoid": ["c"]},
        {"party": ["f"]},
        {"regions": {"us": 20, "eu": 400}},
        {"pool": "beta"},
        {"mode": "casual"},
    ],
)
def test_a_ticket_that_does_not_fit_is_passed_over(studio, unfit):
    lose_b(studio, region="eu")
    studio.join("e", **unfit)
    studio.pair()
    assert wanted(studio) == {"red": 1}
    studio.join("z", regions={"eu": 20})
    studio.pair()
    assert studio.roster("substitute") == {"z": True}


def test_a_player_in_the_match_keeps_out_whom_they_avoid(studio):
    match = studio.queue_match(avoid=["e"])
    studio.call("post", f"open-matches/{match['id']}/backfill", team="1", seats=1)
    ticket = studio.join("e")
    studio.pair()
    assert studio.ticket(ticket)["status"] == "waiting"


def test_tolerance_widens_with_the_wait(studio, clock):
    studio.call("post", "starting-ratings", items=[{"player": "e", "rating": 1200}])
    lose_b(studio)
    studio.join("e")
    for seconds, left in (14, {"red": 1}), (1, {}):
        clock.shift(seconds)
        studio.pair()
        assert wanted(studio) == left


def test_a_short_side_gains_starters_in_part_and_a_party_stays_one(db, clock):
    studio = Studio(team_size=4)
    studio.open("a", "cdxy")
    studio.call("post", BACKFILL, team="red", seats=3)
    studio.join("e", party=["f"])
    studio.pair()
    assert wanted(studio) == {"red": 1}
    studio.join("g")
    studio.pair()
    match = studio.call("post", "matches", id="m", participants=results(win="aefg", loss="cdxy"))
    assert match["counted"]
    assert (by_player(match, "substitute"), set(by_player(match, "party"))) == ({}, {"e", "f"})


def test_a_request_is_renewed_withdrawn_or_expires(studio, clock):
    lose_b(studio)
    studio.call("post", BACKFILL, team="blue", seats=1)
    clock.shift(100)
    studio.call("post", BACKFILL, [200], team="red", seats=2)
    clock.shift(80)
    close_stale_matches(timezone.now())
    assert studio.news("backfill.expired")[0][2] == {"team": "blue", "seats": 1}
    assert wanted(studio) == {"red": 2}
    assert studio.call("delete", f"{BACKFILL}/red") == {"items": []}
    assert studio.refused("post", BACKFILL, team="green")[1] == "team"
    assert studio.refused("post", BACKFILL, team="red", seats=3)[1] == "seats"


@pytest.mark.parametrize(("ends", "status"), [(False, "matched"), (True, "waiting")])
def test_a_substitute_answers_the_ready_check_alone(studio, ends, status):
    configure(studio.format, ready_seconds=10)
    lose_b(studio)
    ticket = studio.join("e")
    studio.pair()
    other = studio.join("f")
    studio.pair()
    assert studio.ticket(other)["status"] == "waiting"
    if ends:
        studio.call("post", "open-matches/m/cancel")
    assert studio.call("post", f"/api/v1/tickets/{ticket}/accept")["status"] == status


def test_a_substitute_takes_the_leavers_role_and_the_matchs_map(studio):
    configure(studio.format, roles="tank=1", overlapping_attributes="map")
    for who in "ab":
        studio.join(who, roles=["tank"], attributes={"map": ["dust", "keep"]})
    match = studio.queue_match("cd", roles=["other"], attributes={"map": "keep"})
    path = f"open-matches/{match['id']}"
    studio.call("delete", f"{path}/seats/a")
    studio.call("post", f"{path}/backfill", team=by_player(match, "team")["a"])
    studio.join("e", roles=["other"])
    studio.join("f", roles=["tank"], attributes={"map": "dust"})
    studio.join("g", roles=["tank"], attributes={"map": "keep"})
    studio.pair()
    roles = {"a": "tank", "b": "tank", "c": "other", "d": "other", "g": "tank"}
    assert studio.roster("role", match["id"]) == roles


def test_a_request_without_a_number_never_overfills_its_side(db, clock):
    studio = Studio(team_size=4)
    studio.open("ab", "cdx")
    studio.call("delete", "open-matches/m/seats/b")
    for newcomer, lacking in ("e", {"red": 2}), ("f", {"red": 1}), ("g", {}):
        studio.call("post", BACKFILL, team="red")
        assert wanted(studio) == lacking
        studio.join(newcomer)
        studio.pair()
    assert set(studio.roster("team")) == set("abcdxef")


def test_a_seat_that_is_left_to_a_bot_is_not_lacking(db, clock):
    studio = Studio(team_size=3)
    configure(studio.format, bot_seconds=0)
    match = studio.queue_match("a", party=["b"])
    path = f"open-matches/{match['id']}"
    studio.call("delete", f"{path}/seats/b")
    [request] = studio.call("post", f"{path}/backfill", team=by_player(match, "team")["a"])["items"]
    assert request["seats"] == 1


@pytest.mark.parametrize(("seconds", "status"), [(19, "matched"), (20, "expired")])
def test_a_request_outlasts_its_ready_check(studio, clock, seconds, status):
    configure(studio.format, ready_seconds=20, backfill_seconds=5)
    lose_b(studio)
    ticket = studio.join("e")
    studio.pair()
    clock.shift(seconds)
    close_stale_matches(timezone.now())
    assert studio.call("post", f"/api/v1/tickets/{ticket}/accept")["status"] == status
    assert len(studio.news("backfill.expired")) == (status == "expired")


def test_backfill_keeps_to_the_roles_and_attributes_that_a_server_gave(studio):
    configure(studio.format, roles="tank=1", equal_attributes="build")
    roster = seats("ab", "cd")
    roster[1]["role"] = "mage"
    opening = {"id": "m", "participants": roster, "attributes": {"build": "2"}}
    refusal = studio.refused("post", "open-matches", **opening)
    assert refusal == ("no_such_role", "participants[1].role")
    roster[0]["role"], roster[1]["role"] = "other", "tank"
    for status in 201, 200:
        studio.call("post", "open-matches", [status], **opening)
    for who in "ab":
        studio.call("delete", f"open-matches/m/seats/{who}")
    studio.call("post", "open-matches/m/seats", player="e", team="red", role="tank")
    studio.call("post", BACKFILL, team="red")
    for who, role, build in ("f", "tank", "2"), ("g", "other", "1"), ("h", "other", "2"):
        studio.join(who, roles=[role], attributes={"build": build})
        studio.pair()
    assert studio.roster("role") == {"a": "other", "b": "tank", "e": "tank", "h": "other"}


def test_a_bot_has_the_role_of_the_seat_that_it_takes(studio):
    configure(studio.format, roles="tank=1", bot_seconds=0)
    match = studio.queue_match("a", roles=["other"])
    bot = {"player": "x", "team": by_player(match, "team")["a"], "ai_level": 3}
    studio.call("post", f"open-matches/{match['id']}/seats", **bot)
    assert studio.roster("role", match["id"]) == {"a": "other", "x": "tank"}
