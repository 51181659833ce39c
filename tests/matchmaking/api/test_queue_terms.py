"""Roles, attributes, short starts and bots, from admin's form to a server's result."""

from django.forms import model_to_dict

from matchmaking.models import Queue, QueueSettings
from tests.admin_actions import list_url
from tests.matchmaking.api.studio import Studio, by_player, results
from tests.matchmaking.helpers import configure
from tests.matchmaking.test_admin import APPLY


def test_roles_set_in_admin_shape_each_side(db, clock, admin_client):
    studio = Studio(team_size=3)
    form = {k: "" if v is None else v for k, v in model_to_dict(QueueSettings()).items()} | APPLY
    path = f"{list_url(Queue)}{studio.format.pk}/change/"
    assert "need 4 seats" in admin_client.post(path, form | {"roles": "tank=4"}).text
    admin_client.post(path, form | {"roles": "tank=1, healer=1"})
    assert studio.refused("post", "tickets", player="a", roles=["bard"])[1] == "roles"
    studio.join("a", roles=["tank"], party=["b"], party_roles={"b": ["healer", "tank"]})
    studio.join("c", roles=["tank"])
    assert studio.queue_match("def", roles=["other"]) is None
    match = studio.queue_match("g", roles=["healer"])
    roles = by_player(match, "role")
    assert [roles[who] for who in "abcg"] == ["tank", "healer", "tank", "healer"]
    assert len({(one["team"], one["role"]) for one in match["participants"]}) == 6


def test_attributes_must_agree_until_their_wait_is_over(studio, clock):
    configure(studio.format, equal_attributes="build", overlapping_attributes="map=30")
    studio.join("x", attributes={"build": "2"})
    for who in "abc":
        studio.join(who, attributes={"build": "1", "map": ["dust"]})
    ticket = studio.join("d", attributes={"build": "1", "map": ["keep"]})
    studio.pair()
    assert studio.ticket(ticket)["status"] == "waiting"
    clock.shift(30)
    studio.pair()
    match = studio.ticket(ticket)["match"]
    assert match["attributes"] == {"build": "1", "map": "dust"}
    assert set(by_player(match, "team")) == set("abcd")


def test_a_full_party_meets_solo_players_only_after_a_while(studio, clock):
    configure(studio.format, solo_seconds=20)
    ticket = studio.join("a", party=["b"])
    assert studio.queue_match("cd") is None
    clock.shift(20)
    studio.pair()
    assert studio.ticket(ticket)["status"] == "matched"


def test_a_match_starts_short_and_counts(db, clock):
    studio = Studio(team_size=[1, 2], size_advantage=100)
    configure(studio.format, short_seconds=40)
    assert studio.queue_match("abc") is None
    clock.shift(40)
    match = studio.queue_match("a")
    ending = [{"player": p, "place": int(team)} for p, team in by_player(match, "team").items()]
    assert len(ending) == 3
    assert studio.call("post", "matches", id=match["id"], participants=ending)["counted"]


def test_bots_take_their_marked_seats_when_added_or_in_the_result(db, clock):
    studio = Studio(rate_ai=True)
    configure(studio.format, bot_seconds=40)
    assert studio.queue_match("ab") is None
    clock.shift(40)
    match = studio.queue_match("a")
    teams = by_player(match, "team")
    assert match["bot_seats"] == [{"team": "1", "role": None}, {"team": "2", "role": None}]
    bot = {"player": "x", "team": teams["a"], "ai_level": 3}
    seated = studio.call("post", f"open-matches/{match['id']}/seats", **bot)
    assert seated["bot_seats"] == [{"team": teams["b"], "role": None}]
    late_bot = {"player": "y", "team": teams["b"], "ai_level": 3, "result": "loss"}
    ending = [*results(win="ax", loss="b"), late_bot]
    assert studio.call("post", "matches", id=match["id"], participants=ending)["counted"]
