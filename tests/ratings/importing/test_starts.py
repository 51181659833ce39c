import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.corrections.anonymising import anonymise_player
from ratings.models import Player
from tests.commands import run
from tests.factories import play, ratings_of

GAMES = (
    "Date,White,Black,Result,White Elo,Black Elo\n"
    "2024-01-03,Ann,Bob,1-0,1520,1400\n2024-01-02,Ann,Cy,1-0,1500,?"
)


@pytest.fixture
def load_ratings(blitz, write):
    return lambda rows, *options: run(
        "import_ratings", "chess/blitz", write(f"Club list\nName,Rating,RD\n{rows}"), *options
    )


def starts(format):
    return dict(format.starting_ratings.values_list("player__external_id", "rating"))


def undo(format, place):
    run("undo_import", format.path, format.imports.order_by("pk")[place].pk)


def test_ratings_are_imported_once_rated_and_undone(blitz, load_ratings):
    play(blitz, "ann", "bob")
    rows = "ANN,1400,80.5\nCy,1200.4\nDee,unrated\nTotal,2600"
    load_ratings(rows, "--dry-run")
    assert not starts(blitz)
    load_ratings(rows)
    load_ratings(rows)
    assert (starts(blitz), blitz.imports.count()) == ({"ann": 1400, "Cy": 1200}, 1)
    assert blitz.starting_ratings.get(rating=1400).deviation == 8050
    assert ratings_of(blitz) == {"ann": 1404, "bob": 996}
    undo(blitz, 0)
    assert (starts(blitz), ratings_of(blitz)) == ({}, {"ann": 1020, "bob": 980})
    assert Player.objects.count() == 2


def test_staff_outrank_a_file_and_an_undo_restores_the_file_before(blitz, load_ratings):
    load_ratings("ann,1100\nbob,1100")
    run("set_starting_rating", "chess/blitz", "--player", "bob", "--rating", 900)
    load_ratings("ann,1200\nbob,1200")
    load_ratings("ann,1300")
    assert starts(blitz) == {"ann": 1300, "bob": 900}
    undo(blitz, 1)
    undo(blitz, 2)
    assert starts(blitz) == {"ann": 1100, "bob": 900}


@pytest.mark.parametrize("row", ["Bob,high", "Bob,-5", "ann,1", ",900", "Bob,900,0.1", "Bob,1.500"])
def test_a_bad_rating_stops_the_file(blitz, load_ratings, row):
    with pytest.raises(CommandError, match="line 4"):
        load_ratings(f"Ann,1400\n{row}")
    assert not Player.objects.exists()


def test_each_players_first_rating_beside_a_result_is_taken_if_asked(blitz, load):
    load(GAMES)
    assert not starts(blitz)
    assert "Ann  15" in load(GAMES, "--starting-ratings", "--dry-run")
    load(GAMES, "--starting-ratings")
    load(GAMES.replace("2024", "2025").replace("?", "1700"), "--starting-ratings", name="b.csv")
    assert starts(blitz) == {"Ann": 1500, "Bob": 1400}


def test_a_rating_does_not_bring_an_erased_player_back(blitz, load):
    load(GAMES, "--starting-ratings")
    ann = Player.objects.get(name="Ann")
    anonymise_player(player=ann, actor="a", reason="r", now=timezone.now())
    load(GAMES, "--starting-ratings")
    assert not Player.objects.filter(name="Ann").exists()
