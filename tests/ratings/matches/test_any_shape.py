"""Teams, places, Glicko and starting ratings, through the API and the commands."""

import csv

import pytest
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from matchmaking.queue.tickets import join_queue
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.players import merge_players
from ratings.corrections.rules import change_rules
from ratings.messages.refusals import Refusal
from ratings.models import AuditEntry, Match, Player
from ratings.players.identities import get_player
from ratings.settling.settle import settle
from ratings.settling.tasks import charge_decay
from seasons.closing import close_season
from seasons.schedule import create_season
from tests.commands import run
from tests.factories import START, day, make_format, play, ratings_of
from tests.verdicts import reasons_of

FORMAT = "/api/v1/games/chess/formats/open"
DOUBLES = {
    "id": "m",
    "event": "Cup",
    "score_text": "10-7",
    "metadata": {"map": "dust"},
    "participants": [
        {"player": "a", "team": "red", "result": "win", "score": 10},
        {"player": "b", "team": "red", "result": "win"},
        {"player": "c", "team": "blue", "result": "loss", "score": 7, "advantage": True},
        {"player": "d", "team": "blue", "result": "abandoned"},
    ],
}
RACE = {
    "id": "m",
    "participants": [{"player": p, "place": n} for p, n in zip("abc", (1, 2, 2), strict=True)],
}


def signed():
    return {"actor": "kim", "reason": "Why", "now": timezone.now()}


@pytest.fixture
def ladder(db):
    return make_format("chess/open", sides=[2, 8], team_size=[1, 2])


@pytest.fixture
def post(server, ladder):
    return lambda path, body: server.post(f"{FORMAT}/{path}", body, "application/json")


def figures(match, *names):
    return [tuple(map(participant.get, names)) for participant in match["participants"]]


def table(*options):
    rows = csv.DictReader(run("standings", "chess/club", "--csv", *options).splitlines())
    return [(row["rank"], row["player"]) for row in rows]


def test_a_race_is_answered_with_its_shares_and_the_results_that_follow(post):
    answer = post("matches", RACE).json()
    assert figures(answer, "place", "result", "share", "change") == [
        (1, "win", 1, 20),
        (2, "loss", 0.25, -10),
        (2, "loss", 0.25, -10),
    ]


def test_a_repeat_must_say_the_same_of_teams_and_details(post):
    assert [post("matches", DOUBLES).status_code for _ in range(2)] == [201, 200]
    first, *others = DOUBLES["participants"]
    for change in {"event": "Other"}, {"participants": [first | {"score": 11}, *others]}:
        assert post("matches", DOUBLES | change).status_code == 409


def test_metadata_is_for_the_game_s_keys_and_goes_with_an_erased_player(post, server):
    assert post("matches", DOUBLES).json()["metadata"] == {"map": "dust"}
    for path in "matches", "matches/m":
        assert "dust" in server.get(f"{FORMAT}/{path}").text
        public = Client().get(f"{FORMAT}/{path}")
        assert public.status_code == 200
        assert "dust" not in public.text
    anonymise_player(player=get_player("c"), **signed())
    assert Match.objects.get().metadata is None


@pytest.mark.parametrize(
    ("seat", "change", "field"),
    [
        (1, {"result": "loss"}, "participants[1].result"),
        (0, {"place": 1}, "participants[1].place"),
        (2, {"place": 0}, "participants[2].place"),
    ],
)
def test_a_bad_ending_names_the_participant_and_stores_nothing(post, seat, change, field):
    participants = [p | change if n == seat else p for n, p in enumerate(DOUBLES["participants"])]
    answer = post("matches", DOUBLES | {"participants": participants})
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (422, field)
    assert not Player.objects.exists()


@pytest.mark.parametrize("metadata", [{"a": "x" * 4096}, {"a": 2**70}, [1]])
def test_metadata_is_a_small_object(post, metadata):
    assert (
        post("matches", DOUBLES | {"metadata": metadata}).json()["errors"][0]["field"] == "metadata"
    )


def test_places_teams_and_details_are_fixed(post, ladder, server):
    post("matches", RACE)
    fix = {"match": "m", "reason": "Why", "places": {"a": 3}, "event": "Final"}
    assert post("corrections/fix", fix).status_code == 200
    assert ratings_of(ladder) == {"a": 980, "b": 1010, "c": 1010}
    assert "teammate" in post("corrections/fix", fix | {"teams": {"a": "x", "b": "x"}}).text
    options = ["--place", "c=4", "--score", "c=1.5", "--event", "", "--metadata", '{"k": 1}']
    run("fix_match", "chess/open", "--match", "m", "--reason", "Why", *options)
    match = server.get(f"{FORMAT}/matches/m").json()
    assert (match["event"], match["metadata"]) == (None, {"k": 1})
    assert figures(match, "place", "score", "after")[2] == (4, 1.5, 980)


def test_two_teammates_who_are_merged_played_with_themselves(post, ladder):
    post("matches", DOUBLES)
    merge_players(source=get_player("a"), into=get_player("b"), **signed())
    settle(ladder, timezone.now())
    assert reasons_of(Match.objects.get()) == ("self_play",)


def test_a_starting_rating_lists_nobody_and_stands_until_the_first_match(post, ladder):
    items = [{"player": "ann", "rating": 1200}, {"player": "bot", "rating": 900, "ai_level": 1}]
    assert post("starting-ratings", {"items": items}).json() == {"changed": 2}
    assert (ratings_of(ladder), get_player("bot").is_ai) == ({}, True)
    assert join_queue(format=ladder, player="ann", now=timezone.now())[0].rating == 1200
    play(ladder)
    assert ratings_of(ladder) == {"ann": 1210, "bob": 990}


def test_a_starting_rating_set_later_is_previewed_audited_and_can_be_removed(ladder):
    play(ladder)
    command = ["set_starting_rating", "chess/open", "--player", "ann"]
    assert "1020 to 1210" in run(*command, "--rating", 1200, "--dry-run")
    run(*command, "--rating", 1200)
    assert (ratings_of(ladder)["ann"], AuditEntry.objects.get().player.name) == (1210, "ann")
    run(*command, "--remove")
    assert ratings_of(ladder)["ann"] == 1020


def test_a_starting_rating_under_the_floor_stores_nothing(db):
    make_format(floor=500)
    with pytest.raises(CommandError, match="rating: must not be under the floor of 500"):
        run("set_starting_rating", "chess/blitz", "--player", "new", "--rating", 499)
    assert not Player.objects.exists()


def test_players_in_placement_follow_the_ranked_in_live_tables_and_snapshots(db):
    club = make_format("chess/club", "club", placement_matches=2)
    season = create_season(game=club.game, slug="s", starts_at=START, ends_at=day(9), now=START)
    for winner, loser in ("ann", "bob"), ("bob", "ann"), ("new", "ann"):
        play(club, winner, loser, at=day(1))
    close_season(season, **signed())
    assert table() == table("--season", "s") == [("1", "bob"), ("2", "ann"), ("", "new")]


def test_ranks_follow_a_rule_that_comes_into_force_later(db, time_machine):
    club = make_format("chess/club", "club")
    play(club, at=day(1))
    change_rules(format=club, values={"rank_during_placement": True}, since=day(9000), **signed())
    assert table() == [("", "ann"), ("", "bob")]
    time_machine.move_to(day(9001))
    charge_decay()
    page = Client().get("/api/v1/games/chess/formats/club/standings").json()
    assert [row["rank"] for row in page["items"]] == [1, 2]


def test_the_system_changes_only_from_the_beginning(ladder):
    play(ladder)
    change = {"format": ladder, "values": {"system": "glicko"}, **signed()}
    with pytest.raises(Refusal, match="only from the beginning"):
        change_rules(since=day(1), **change)
    change_rules(since=None, **change)
    settle(ladder, timezone.now())
    assert ratings_of(ladder) == {"ann": 1079, "bob": 921}
