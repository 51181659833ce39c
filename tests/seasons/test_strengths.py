"""Stored fits, the tables and snapshots that rank by them, and their API and commands."""

import csv
import json
import math
import re
import subprocess
import sys

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.corrections.rules import change_rules
from ratings.exporting.player import all_about
from ratings.models import Fit, Strength
from ratings.players.identities import get_player
from ratings.settling.settle import settle
from ratings.strengths import limits, publishing
from seasons.closing import amend_season, close_season
from tests.commands import run
from tests.factories import day, make_format, play, ratings_of, record
from tests.pages.helpers import finish, start_at, void
from tests.ratings.strengths.arena import API, games, make_arena, work
from tests.seasons.helpers import SIGNED, add_season, hide, merge, ranks, spring_table

BY_STRENGTH = [(1, "ada"), (2, "bix"), (3, "cog")]


@pytest.fixture
def arena(db):
    format = make_arena()
    work()
    return format


def table(client, query=""):
    items = client.get(f"{API}/standings?ai=true{query}").json()["items"]
    return [(row["rank"], row["player"]) for row in items]


def strengths(path="bots/main", *options):
    return {row["player"]: row for row in json.loads(run("strengths", path, "--json", *options))}


def test_tables_cards_and_windows_rank_by_strength_and_keep_the_rating(client, arena):
    ratings = ratings_of(arena)
    assert ratings["bix"] > ratings["ada"]
    assert table(client) == table(client, "&around=bix") == BY_STRENGTH
    assert table(client, "&player=cog&player=ada") == [(1, "ada"), (3, "cog")]
    card, fitted = client.get(f"{API}/players/ada").json(), strengths()["ada"]
    assert (card["rank"], card["rating"]) == (1, ratings["ada"])
    assert (card["strength"], card["margin"]) == (fitted["strength"], fitted["margin"])


def test_ranking_by_rating_shows_no_strength_and_fits_only_when_viewed(client, db):
    make_arena(rank_by="rating")
    work()
    assert not Fit.objects.exists()
    assert table(client)[0] == (1, "bix")
    assert "strength" not in client.get(f"{API}/players/ada").json()
    waiting = {"fitted_at": None, "is_fresh": False, "count": 0, "items": []}
    assert client.get(f"{API}/strengths").json() == waiting
    work()
    answer = client.get(f"{API}/strengths").json()
    assert answer["is_fresh"]
    assert answer["items"] == list(strengths().values())
    assert table(client)[0] == (1, "bix")


def test_a_newcomer_is_last_and_unranked_until_the_worker_fits(client, arena):
    games(arena, "new", "ada", "wwww", on=14)
    assert table(client) == table(client, "&around=new") == [*BY_STRENGTH, (None, "new")]
    card = client.get(f"{API}/players/new").json()
    assert (card["rank"], card["strength"]) == (None, None)
    work()
    assert table(client)[0] == (1, "new")


def test_placement_holds_a_rank_back(client, arena):
    games(arena, "new", "ada", "ww", on=14)
    work()
    assert table(client) == [*BY_STRENGTH, (None, "new")]
    assert strengths()["new"]["strength"] > strengths()["ada"]["strength"]


def test_fresh_fits_are_not_made_again_and_old_rows_go(arena):
    add_season(arena)
    settle(arena, day(15))
    for _ in range(3):
        games(arena, "ada", "bix", "d", on=15)
        work()
    numbers = sorted(Fit.objects.values_list("number", flat=True))
    work()
    assert numbers == sorted(Fit.objects.values_list("number", flat=True)) == [3, 4]
    assert Strength.objects.count() == 2 * 2 * 3


def test_a_fit_that_dies_half_written_is_never_shown(client, arena, monkeypatch):
    games(arena, "cog", "ada", "w" * 20, on=14)
    with monkeypatch.context() as patched:
        patched.setattr(publishing, "_publish", lambda *_, **__: 1 / 0)
        work()
    assert table(client) == BY_STRENGTH
    work()
    assert table(client)[0] == (1, "cog")


def test_a_hidden_player_counts_and_is_at_once_not_listed(client, arena):
    before = strengths()["bix"]["strength"]
    hide(arena, "ada")
    assert table(client) == [(2, "bix"), (3, "cog")]
    for path in "strengths", "matchups?player=bix", "next-pairs":
        assert "ada" not in client.get(f"{API}/{path}").text
    assert client.get(f"{API}/matchups?player=ada").json()["items"] == []
    work()
    assert table(client) == [(1, "bix"), (2, "cog")]
    assert strengths()["bix"]["strength"] == before


def test_a_merge_a_void_and_a_starting_rating_each_bring_a_new_fit(client, arena):
    merge(arena, "cog", "bix")
    assert table(client) == BY_STRENGTH[:2]
    assert strengths()["bix"]["played"] == 15
    void(arena, arena.matches.latest("ended_at").external_id)
    before = strengths()["bix"]
    assert before["played"] == 14
    start_at(arena, ada=2000)
    assert strengths()["bix"]["strength"] > before["strength"] + 400


def test_todays_advantage_applies_to_every_match_though_no_rating_moves(db):
    format = make_format()
    play(format, {"player": "ann", "advantage": True}, "bob", "draw", at=day(1))
    assert strengths("chess/blitz")["ann"]["strength"] == 1000
    for since, advantage, strength in (day(5), 100, 964), (day(5), -100, 1036):
        change_rules(
            format=format, values={"advantage": advantage}, since=since, now=day(5), **SIGNED
        )
        assert strengths("chess/blitz")["ann"]["strength"] == strength


def test_a_leaver_shares_their_sides_finish(db):
    format = make_format(sides=[2, 3], team_size=2)
    left = {"bob": {"result": "abandoned", "place": None}}
    record(format, finish("ann bob", "cy dee", "eve fay", extra=left, at=day(1)))
    found = {player: row["strength"] for player, row in strengths("chess/blitz").items()}
    assert found["ann"] == found["bob"] > found["cy"] == 1000 > found["eve"]


def test_uneven_sides_and_parts_weigh_as_in_a_prediction(db):
    format = make_format(team_size=[1, 3], size_advantage=120)
    parts = {"bob": {"part": 0.75}, "sub": {"part": 0.25, "substitute": True}}
    record(format, finish("ann bob sub", "cy", extra=parts, at=day(1)))
    strengths("chess/blitz")
    found = dict(Strength.objects.values_list("player__external_id", "strength"))
    shares = {"ann": 0.5, "bob": 0.375, "sub": 0.125, "cy": -1}
    lead = sum(found[player] * share for player, share in shares.items()) + 120
    # At the minimum, the pull of the surprise equals that of the starting rating.
    pull = 400 * math.log(10) / (1 + 10 ** (lead / 400))
    assert found == pytest.approx({p: 1000 + pull * u for p, u in shares.items()}, abs=0.01)


def test_a_long_name_is_printed_to_its_end(db):
    games(make_format("bots/main", "arena"), "model-" * 8 + "Ω", "ada", "w")
    assert "Ω" in run("strengths", "bots/main")
    assert "Ω" in run("standings", "bots/main")


def test_a_snapshot_has_a_fit_of_exactly_its_matches_and_never_changes(client, arena):
    spring = add_season(arena)
    late = games(arena, "cog", "ada", "w", on=19)
    games(arena, "cog", "ada", "w" * 20, on=21)
    close_season(spring, now=day(30), **SIGNED)
    final = {row["player"]: row["strength"] for row in spring_table(arena, ai=True)}
    fitted = strengths("bots/main", "--season", "spring")
    assert final == {player: row["strength"] for player, row in fitted.items()}
    assert fitted["cog"]["played"] == 7

    void(arena, *late)
    change_rules(format=arena, values={"rank_by": "rating"}, since=None, now=day(31), **SIGNED)
    amend_season(spring, now=day(31), **SIGNED)
    assert ranks(arena, ai=True) == BY_STRENGTH
    assert {r["player"]: r["strength"] for r in spring_table(arena, ai=True, revision=1)} == final
    assert client.get(f"{API}/players/ada?season=spring").json()["strength"] > final["ada"]


def test_a_ladder_that_is_too_large_ranks_by_rating_and_says_so(client, db, monkeypatch):
    monkeypatch.setattr(limits, "MOST_PLAYERS", 2)
    arena = make_arena()
    work()
    assert table(client)[0] == (1, "bix")
    assert client.get(f"{API}/strengths").json()["code"] == "too_large_for_strengths"
    assert (
        "too large for strengths, so its tables rank by rating"
        in client.get("/games/bots/main/").text
    )
    with pytest.raises(CommandError, match="up to 2 players"):
        run("strengths", "bots/main")
    close_season(add_season(arena), now=day(30), **SIGNED)
    assert ranks(arena, ai=True)[0] == (1, "bix")


def test_matchups_and_next_pairs(client, arena):
    bix, cog = client.get(f"{API}/matchups?player=ada").json()["items"]
    assert (bix["player"], bix["played"], bix["won"], bix["drawn"]) == ("bix", 12, 7, 0)
    assert bix["expected"] + cog["expected"] == pytest.approx(9, abs=0.15)
    assert client.get(f"{API}/matchups?player=nobody").status_code == 404
    [pair] = client.get(f"{API}/next-pairs?count=1").json()["items"]
    assert "cog" in pair
    assert client.get(f"{API}/next-pairs?count=101").status_code == 422


def test_the_commands_fit_first_and_show_the_ais_of_an_arena(client, db):
    make_arena()
    lines = list(csv.DictReader(run("standings", "bots/main", "--csv").splitlines()))
    assert [(int(line["rank"]), line["player"]) for line in lines] == BY_STRENGTH
    header, first, *_ = run("strengths", "bots/main", "--csv").splitlines()
    assert header == "rank,player,strength,margin,played"
    assert first == f"1,ada,{lines[0]['strength']},{lines[0]['margin']},15"
    assert f"{lines[0]['strength']} ±{lines[0]['margin']}" in run("standings", "bots/main")
    assert "1–3" in run("strengths", "bots/main")
    assert re.search(r"1 ada\W+58%", run("strengths", "bots/main", "--matrix"))
    assert "\nada,bix,12,7,0," in run("strengths", "bots/main", "--matrix", "--csv")
    assert "ai=true" in client.get(f"{API}/standings").json()["hint"]


def test_fits_run_outside_any_transaction(client, transactional_db):
    arena = make_arena()
    work()
    assert table(client) == BY_STRENGTH
    close_season(add_season(arena), now=day(30), **SIGNED)
    assert ranks(arena, ai=True) == BY_STRENGTH


def test_a_players_export_has_their_published_strength(arena):
    games(arena, "ada", "bix", "w", on=14)
    shown = strengths()["ada"]
    [exported] = all_about(get_player("ada"))["records"]["strengths"]
    assert (round(exported["strength"]), exported["played"]) == (shown["strength"], 16)


def test_an_empty_format_has_an_empty_fit(client, db):
    make_format("bots/main", "arena")
    assert strengths() == {}
    assert client.get(f"{API}/next-pairs").json()["items"] == []
    assert "hint" not in client.get(f"{API}/standings").json()
    assert Fit.objects.get().fitted_at <= timezone.now()


def test_serving_pages_does_not_load_numpy():
    program = "import django, sys; django.setup(); import config.urls, seasons.tasks; "
    program += "sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
