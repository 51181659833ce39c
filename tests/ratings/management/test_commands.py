import json

import pytest
from django.core.management import CommandError

from ratings import db as sql
from ratings.formats.registry import get_format
from ratings.models import Format
from ratings.site.api_keys import find_api_key
from tests.commands import run
from tests.factories import day, play, ratings_of


def test_a_format_and_its_key_are_created_from_nothing(db):
    run("create_format", "table-tennis/singles", "--preset", "skill", "--set", "floor=50")
    format = get_format("table-tennis", "singles")
    assert (str(format), format.rules.floor, format.rules.rate_ai) == (
        "Table Tennis · Singles",
        50,
        True,
    )
    assert (
        find_api_key(run("create_api_key", "table-tennis").removesuffix("\n")).game == format.game
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("create_format chess/blitz --preset tiered", "already exists"),
        ("create_format chess --preset tiered", "GAME/FORMAT"),
        ("create_format go/a.b --preset tiered", "not a valid format"),
        ("create_format go/nine --preset elo", "no preset 'elo'"),
        ("create_format go/nine --preset tiered --set floor=-1", "floor"),
        ("create_api_key go", "no game 'go'"),
        ("create_season chess s --start 1/2/2025 --end 2025-07-01", "like 2025-03-02"),
        ("close_season chess s", "no season 's'"),
        ("standings chess/rapid", "no format 'chess/rapid'"),
        ("standings chess/blitz --season s", "no season 's'"),
        ("void_matches chess/blitz --match m --reason r", "no match 'm'"),
        ("void_matches chess/blitz --player p --reason r", "no player 'p'"),
        ("fix_match chess/blitz --match m --result ann=won --reason r", "must be 'win'"),
    ],
)
def test_a_refusal_names_its_cause(blitz, command, cause):
    with pytest.raises(CommandError, match=cause):
        run(*command.split())
    assert Format.objects.count() == 1


def test_standings_print_for_people_spreadsheets_and_programs(blitz):
    play(blitz, {"player": "=1+1", "name": "[bold]Ann"}, "bob")
    assert run("standings", "chess/blitz", "--csv").splitlines() == [
        "rank,player,rating,change,wins,losses,draws,avg_opponent,tier,name,placement,deviation",
        "1,'=1+1,1020,20,1,0,0,1000,,[bold]Ann,1/10,",
        "2,bob,980,-20,0,1,0,1000,,bob,1/10,",
    ]
    assert json.loads(run("standings", "chess/blitz", "--json"))[0]["player"] == "=1+1"
    assert json.loads(run("standings", "chess/blitz", "--json", "--ai")) == []
    assert "[bold]Ann" in run("standings", "chess/blitz")


def test_corrections_preview_and_settle_before_they_exit(blitz):
    play(blitz, id="m", at=day(1))
    why = ["--reason", "Cheating"]
    assert "2 ratings would move" in run(
        "void_matches", "chess/blitz", "--match", "m", *why, "--dry-run"
    )
    run("void_matches", "chess/blitz", "--player", "ann", *why)
    assert ratings_of(blitz) == {}
    run("restore_matches", "chess/blitz", "--match", "m", *why)
    run("fix_match", "chess/blitz", "--match", "m", "--result", "ann=loss", "bob=win", *why)
    assert ratings_of(blitz) == {"ann": 980, "bob": 1020}


def test_a_past_season_is_created_closed_and_amended(blitz):
    play(blitz, at=day(70))
    run("create_season", "chess", "spring", "--start", "2025-03-01", "--end", "2025-07-01")
    run("close_season", "chess", "spring")
    play(blitz, at=day(71))
    run("amend_season", "chess", "spring", "--reason", "A result was missing.")
    standings = ["standings", "chess/blitz", "--season", "spring", "--csv"]
    assert "1,ann,1038" in run(*standings)
    assert "1,ann,1020" in run(*standings, "--revision", 1)


def test_verify_fails_on_an_altered_rating_until_it_is_repaired(blitz):
    play(blitz)
    run("verify_ratings")
    sql.execute("UPDATE ratings_standing SET rating = 3000 WHERE wins = 1")
    with pytest.raises(CommandError, match="differ from the log in chess/blitz"):
        run("verify_ratings")
    assert "ann in All Time differs" in run("verify_ratings", "chess/blitz", "--repair")
    assert (run("verify_ratings"), ratings_of(blitz)["ann"]) == ("", 1020)
