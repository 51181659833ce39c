import pytest
from django.test import Client
from django.utils import timezone

from matchmaking.tasks import close_stale_matches
from ratings.models import SiteSettings, site_lease
from ratings.models.fixtures import Fixture
from tests.every_row import every_row
from tests.factories import UserFactory
from tests.matchmaking.api.studio import Studio, by_player, results, seats
from tests.matchmaking.helpers import configure, player

WHERE = {"host": "10.0.0.7:7777", "password": "<hunter2>"}


def page_of(who):
    visitor, client = player(who), Client()
    if not visitor.user:
        visitor.user = UserFactory()
        visitor.save()
    client.force_login(visitor.user)
    return client.get("/games/pong/teams/play/")


def test_a_leaver_is_released_and_replaced_and_the_result_needs_no_marks(studio):
    assert studio.open()["status"] == "open"
    assert studio.refused("post", "tickets", 409, player="b")[0] == "still_in_match"
    for _ in range(2):
        studio.call("delete", "open-matches/m/seats/b")
    studio.join("b")
    for status in 201, 200:
        studio.call("post", "open-matches/m/seats", [status], player="e", team="red")
    assert (studio.roster("released"), studio.roster("substitute")) == ({"b": True}, {"e": True})
    assert studio.news("match.made", "roster.changed") == [
        ("match.made", None, {}),
        ("roster.changed", "b", {"change": "released"}),
        ("roster.changed", "e", {"change": "joined"}),
    ]

    without_leaver = results(win="ae", loss="cd")
    refusal = studio.refused("post", "matches", id="m", participants=without_leaver)
    assert refusal == ("paired_players_missing", "participants")
    everyone = results(win="ae", abandoned="b", loss="cd")
    match = studio.call("post", "matches", [201], id="m", participants=everyone)
    assert by_player(match, "change") == {"a": 20, "e": 20, "b": -20, "c": -20, "d": -20}
    assert (by_player(match, "substitute"), by_player(match, "team")["e"]) == ({"e": True}, "red")
    studio.call("post", "matches", [200], id="m", participants=everyone)
    assert studio.refused("delete", "open-matches/m/seats/a", 409)[0] == "match_not_open"


def test_opening_is_safe_to_repeat_and_takes_players_from_the_queue(studio):
    ticket = studio.join("a")
    for status in 201, 200:
        studio.call("post", "open-matches", [status], id="m", participants=seats("ab", "cd"))
    assert studio.ticket(ticket)["reason"] == "matched_elsewhere"
    assert [match["id"] for match in studio.call("get", "open-matches")["items"]] == ["m"]
    for id, others, code in ("m", "gh", "match_id_taken"), ("n", "ah", "still_in_match"):
        body = {"id": id, "participants": seats("ef", others)}
        assert studio.refused("post", "open-matches", 409, **body)[0] == code


def test_a_released_player_returns_only_while_free(studio):
    studio.open()
    studio.call("delete", "open-matches/m/seats/b")
    studio.open("be", "fg", id="n")
    assert studio.refused("post", "open-matches/m/seats", 409, player="b")[0] == "still_in_match"
    studio.call("post", "open-matches/n/cancel")
    studio.call("post", "open-matches/m/seats", [201], player="b")
    assert studio.roster("released") == {}


def _with(number, **fields):
    roster = seats("ab", "cd")
    roster[number] |= fields
    return roster


@pytest.mark.parametrize(
    ("roster", "code", "field"),
    [
        (seats("ab", "ca"), "seated_twice", "participants[3].player"),
        (seats("abe", "cd"), "side_is_full", "participants[2].team"),
        (seats("ab", ""), "roster_has_one_side", "participants"),
        (_with(3, team="green"), "roster_has_too_many_sides", "participants[3].team"),
        (
            _with(0, team=None, substitute=True),
            "substitute_replaces_nobody",
            "participants[0].substitute",
        ),
        (
            [seat | {"party": "p"} for seat in seats("a", "c")],
            "party_on_two_sides",
            "participants[1].party",
        ),
        ([{"player": p} for p in "abcde"], "roster_is_full", "participants[4].player"),
    ],
)
def test_a_contradictory_roster_is_refused_whole(studio, roster, code, field):
    studio.call("get", "open-matches")  # The key's first use is stored.
    before = every_row()
    assert studio.refused("post", "open-matches", id="m", participants=roster) == (code, field)
    assert every_row() == before


def test_a_contradictory_seat_is_refused_whole(studio):
    studio.open()
    before, add = every_row(), ("post", "open-matches/m/seats")
    assert studio.refused(*add, player="e", team="red", substitute=False)[0] == "side_is_full"
    assert studio.refused(*add, player="e", team="green")[1] == "team"
    assert studio.refused(*add, player="a", team="blue") == ("seated_in_another_team", "team")
    assert studio.refused("delete", "open-matches/m/seats/z", 404)[0] == "not_in_roster"
    assert every_row() == before


def test_a_duel_takes_no_third_player(db, clock):
    duel = Studio(team_size=1)
    duel.open("a", "b")
    assert duel.refused("post", "open-matches/m/seats", player="c", team="red")[1] == "player"
    assert duel.refused("post", "open-matches/m/backfill", 409, team="red")[1] == "id"


def test_a_result_regroups_only_if_it_says_so(studio):
    studio.open()
    drafted = [s | {"result": "win" if s["team"] == "red" else "loss"} for s in seats("ac", "bd")]
    report = {"id": "m", "participants": drafted}
    assert studio.refused("post", "matches", **report)[0] == "not_the_paired_teams"
    teamless = {"id": "m", "participants": results(win="ac", loss="bd"), "regroup": True}
    assert studio.refused("post", "matches", **teamless)[1] == "participants[0].team"
    match = studio.call("post", "matches", regroup=True, **report)
    assert by_player(match, "change") == {"a": 20, "c": 20, "b": -20, "d": -20}
    assert list(Fixture.objects.get().seats.values_list("side", flat=True)) == [0, 1, 0, 1]


def test_players_without_teams_are_dealt_by_the_result(studio):
    studio.call("post", "open-matches", id="m", participants=[{"player": p} for p in "abcd"])
    drafted = [s | {"place": 1 + (s["team"] == "red")} for s in seats("ac", "bd")]
    assert studio.call("post", "matches", id="m", participants=drafted, regroup=True)["counted"]


def test_a_result_cannot_quietly_make_a_substitute_of_a_starter(studio):
    studio.open()
    ending = [s | {"result": "win" if s["team"] == "red" else "loss"} for s in seats("ab", "cd")]
    ending[0]["result"], ending[1]["substitute"] = "abandoned", True
    refusal = studio.refused("post", "matches", id="m", participants=ending)
    assert refusal == ("starter_called_substitute", "participants[1].substitute")


@pytest.mark.parametrize(("as_party", "change"), [(True, -20), (False, -10)])
def test_a_party_from_the_queue_gets_no_relief_for_its_own_leaver(db, clock, as_party, change):
    studio = Studio(leaver_relief=0.5)
    studio.join("c", party=["d"])
    match = studio.queue_match("a", party=["b"]) if as_party else studio.queue_match("ab")
    ending = results(loss="a", abandoned="b", win="cd")
    rated = studio.call("post", "matches", id=match["id"], participants=ending)
    assert by_player(rated, "change")["a"] == change


def test_only_its_players_and_the_games_keys_see_the_connection(studio):
    a, b = studio.join("a"), studio.join("b")
    id = studio.queue_match("cd")["id"]
    state = page_of("a").context["lobby"].state
    for _ in range(2):
        assert studio.call("patch", f"open-matches/{id}", connection=WHERE)["connection"] == WHERE
    assert len(studio.news("connection.changed")) == 1
    assert page_of("a").context["lobby"].state != state
    studio.call("delete", f"open-matches/{id}/seats/b")

    assert [studio.ticket(t)["match"]["connection"] for t in (a, b)] == [WHERE, None]
    assert studio.call("get", "open-matches")["items"][0]["connection"] == WHERE
    assert "&lt;hunter2&gt;" in page_of("a").text
    assert page_of("b").context["lobby"].stage == "idle"
    others = [
        page_of("b"),
        Client().get(f"{studio.url}/matches/{id}"),
        Client().get(f"/games/pong/teams/matches/{id}/"),
        Studio("go/nine").client.get(f"{studio.url}/matches/{id}"),
        studio.client.get(f"{studio.game}/player-exports/a"),
    ]
    assert not [answer for answer in others if "hunter2" in answer.text]
    studio.call("post", f"open-matches/{id}/cancel")
    assert Fixture.objects.get().connection is None


def test_the_play_page_shows_a_match_that_the_server_paired(studio):
    studio.open(connection=WHERE)
    assert "10.0.0.7:7777" in page_of("a").text


def test_an_erasure_reaches_party_labels_and_connections(studio):
    roster = _with(0, player="mira", party="mira and friends")
    studio.call("post", "open-matches", id="m", participants=roster)
    studio.call("post", "open-matches/m/cancel", no_shows=["mira"])
    studio.open("ef", "gh", id="n", connection={"host": "mira"})
    studio.call("delete", f"{studio.game}/players/mira")
    assert "mira" not in str([studio.call("get", f"matches/{id}") for id in "mn"])


def test_a_key_gains_nothing_by_seating_another_games_player(studio):
    ticket = studio.join("a", name="Ann")
    site_lease.current_site().visibility = SiteSettings.Visibility.MEMBERS
    rival = Studio("go/teams")
    roster = _with(0, name="Renamed")
    own_words = {"player": "a", "name": "Lobby"}
    opened = rival.call("post", "open-matches", id="m", participants=roster, connection=own_words)
    assert (by_player(opened, "name")["a"], opened["connection"]) == ("a", own_words)
    rival.refused("get", f"{rival.game}/players/a", 404)
    rival.refused("get", f"{rival.game}/player-exports/a", 403)
    assert (player("a").name, studio.ticket(ticket)["status"]) == ("Ann", "waiting")
    studio.call("delete", f"{studio.game}/players/a")
    assert rival.call("get", "matches/m")["status"] == "cancelled"


def test_a_match_that_its_server_forgets_frees_its_players(studio, clock):
    studio.open()
    clock.shift(6 * 3600)
    close_stale_matches(timezone.now())
    assert studio.ticket(studio.join("a"))["status"] == "waiting"


@pytest.mark.parametrize(
    ("losers", "fault"), [("c", "lack 'd'"), ("cz", "no seat for 'z'"), ("cdd", "no seat for 'd'")]
)
def test_a_result_with_other_players_is_told_which(studio, losers, fault):
    studio.open()
    ending = results(win="ab", loss=losers)
    assert fault in studio.call("post", "matches", [422], id="m", participants=ending)["detail"]


def test_a_match_that_awaits_its_draft_takes_a_substitute(studio):
    studio.call("post", "open-matches", id="m", participants=[{"player": p} for p in "abcd"])
    studio.call("delete", "open-matches/m/seats/b")
    add = "post", "open-matches/m/seats"
    assert studio.refused(*add, player="e", substitute=False)[0] == "roster_is_full"
    studio.call(*add, player="e")
    ending = [s | {"result": "win" if s["team"] == "red" else "loss"} for s in seats("abe", "cd")]
    ending[1]["result"] = "abandoned"
    match = studio.call("post", "matches", id="m", participants=ending, regroup=True)
    assert (match["counted"], by_player(match, "substitute")) == (True, {"e": True})


def test_an_ai_plays_in_many_matches_at_once_unless_it_is_banned(db, clock):
    studio = Studio(rate_ai=True)
    studio.call("post", "open-matches", id="m", participants=_with(0, player="x", ai_level=3))
    studio.open("xe", "fg", id="n")
    studio.open("h", "ij", id="o")
    studio.call("post", "open-matches/o/seats", [201], player="x", team="red")
    ending = results(win="xe", loss="fg")
    assert studio.call("post", "matches", id="n", participants=ending)["counted"]
    studio.call("post", f"{studio.game}/bans", player="x", reason="It hangs.")
    refusal = studio.refused("post", "open-matches", 403, id="p", participants=seats("xe", "fg"))
    assert refusal[0] == "banned"


def test_the_play_page_says_what_else_the_queue_may_do(db, clock):
    studio = Studio(team_size=[1, 2])
    studio.join("a")
    told = ["1 × tank, 1 × other", "After 30 s a match may start", "After 45 s bots may"]
    before = page_of("a").text
    configure(studio.format, roles="tank=1", short_seconds=30, bot_seconds=45)
    after = page_of("a").text
    assert [(words in before, words in after) for words in told] == [(False, True)] * 3
    assert "a match that is under way" in after


def test_the_match_page_tells_of_roles_leavers_and_no_shows(studio):
    def page(id):
        return Client().get(f"/games/pong/teams/matches/{id}/").text

    studio.call("post", "open-matches", id="m", participants=_with(0, role="healer"))
    studio.call("delete", "open-matches/m/seats/b")
    assert (page("m").count("No longer playing"), page("m").count("healer")) == (1, 1)
    studio.call("post", "open-matches/m/cancel", no_shows=["c"])
    studio.open(id="n")
    studio.call("post", "open-matches/n/cancel")
    assert ["Not everyone came" in page(id) for id in "mn"] == [True, False]
    assert ["server cancelled it" in page(id) for id in "mn"] == [False, True]
