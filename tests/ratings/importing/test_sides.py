"""Teams, places, and what else a table knows."""

import pytest

from ratings.engine.sides import sides_of
from ratings.models import Format, Player
from tests.factories import ratings_of
from tests.ratings.importing.wording import refused

DAY = "2024-01-02"


@pytest.fixture
def podiums(read):
    """A file that has no bad rows, as lines like `1 Ann+Al, 2 Bob+Bo`."""

    def podium(entrants):
        sides = sides_of([entrant.seat(None) for entrant in entrants])
        named = (f"{s.place} {'+'.join(entrants[n].player for n in s.seats)}" for s in sides)
        return ", ".join(sorted(named))

    def podiums(content, **options):
        reading = read(content, **options)
        assert not reading.bad_rows
        return [podium(entry.whole().entrants) for entry in reading.entries]

    return podiums


@pytest.mark.parametrize(
    "players",
    [
        "Winner 1,Winner 2,Loser 1,Loser 2",
        "Winner,Winner 2,Loser,Loser 2",
        "Winner,Winner partner,Loser,Loser partner",
        "Player 1,Partner 1,Player 2,Partner 2",
        "Red attack,Red defence,Blue attack,Blue defence",
        "Team 1 Player 1,Team 1 Player 2,Team 2 Player 1,Team 2 Player 2",
        "A1,A2,B1,B2",
    ],
)
def test_partners_have_a_column_each(podiums, players):
    table = f"Date,{players},Score 1,Score 2\n{DAY},Ann,Al,Bob,Bo,10,3\n{DAY},Ann,,Bob,-,10,3"
    assert podiums(table) == ["1 Ann+Al, 2 Bob+Bo", "1 Ann, 2 Bob"]
    sides = ("winner", "loser") if "Winner" in players else ("player1", "player2")
    assert podiums(table, columns=dict(zip(sides, "24", strict=True))) == podiums(table)


def test_a_sides_name_is_split_only_when_asked(podiums):
    table = f"Date,Winner,Loser\n{DAY},Salt & Pepper,Fish & Chips"
    assert podiums(table) == ["1 Salt & Pepper, 2 Fish & Chips"]
    plural = table.replace("Winner,Loser", "Winners,Losers")
    with refused(r"--split '&'.*--split none"):
        podiums(plural)
    assert podiums(plural, split="&") == ["1 Salt+Pepper, 2 Fish+Chips"]
    assert podiums(plural, split="none") == podiums(table)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (f"Date,1st,2nd,3rd,4th\n{DAY},Cy,Ann,Bob,", {}),
        (f"Date,First,Second,Third\n{DAY},Cy,Ann,Bob", {}),
        (f"Date,Player 1,Score 1,Player 2,Score 2,Player 3,Score 3\n{DAY},Ann,5,Bob,0,Cy,9", {}),
        (f"Date,Ann,Bob,Cy,Dee\n{DAY},5,0,9,", {"columns": {"points": "2-5"}}),
        (f"Date,Ann,Bob,Cy\n{DAY},70,71,68", {"columns": {"points": "2-4"}, "lowest_wins": True}),
        (f"Date,Ann,Bob,Cy\n{DAY},2nd,DNF,1", {"columns": {"place": "2-4"}}),
        (f"Date,Order\n{DAY},Cy / Ann / Bob", {"columns": {"finishers": "Order"}}),
        (f"Race,Date,Driver,Pos\nr,{DAY},Ann,2\nr,{DAY},Bob,DNF\nr,{DAY},Cy,1", {}),
        (f"Game,Date,Name,Points\n7,{DAY},Ann,5\n,,Bob,0\n,,Cy,9", {}),
    ],
)
def test_each_layout_of_a_race_gives_its_places(podiums, table, options):
    assert podiums(table, **options) == ["1 Cy, 2 Ann, 3 Bob"]


def test_those_who_did_not_win_tie(podiums):
    assert podiums(f"Date,Players,Winner\n{DAY},Ann; Bob; Cy,bob") == ["1 Bob, 2 Ann, 2 Cy"]


@pytest.mark.parametrize(("column", "cells"), [("Place", "2121"), ("Result", "LWLW")])
def test_a_row_per_player_may_name_teams_in_any_order(podiums, column, cells):
    seats = zip("ABCD", "xyxy", cells, strict=True)
    rows = [f"{match},{DAY},{','.join(seat)}" for seat in seats for match in "12"]
    table = "\n".join([f"Match ID,Date,Player,Team,{column}", *rows])
    assert podiums(table) == ["1 B+D, 2 A+C"] * 2


@pytest.mark.parametrize(
    "bad",
    [
        f"1,{DAY},Cy,last",
        f"1,{DAY},,3",
        f"l,{DAY},Cy,3",
        "1,2024-02-30,Cy,3",
        f"1,{DAY},Cy,",
        f"1,{DAY},Ann,3",
    ],
)
def test_a_bad_row_takes_its_whole_match_with_it(read, bad):
    rows = [f"{match},{DAY},{seat}" for match in "21" for seat in ("Ann,1", "Bob,2")]
    reading = read("\n".join(["Game,Date,Player,Place", *rows, bad]))
    assert [entry.line for entry in reading.entries] == [2]
    assert 4 in [bad.line for bad in reading.bad_rows]


def test_scores_sets_the_event_and_the_home_side_are_kept(read):
    home, neutral, sets = (
        entry.whole()
        for entry in read(
            "Date,Home,Away,Score,Tournament,Neutral\n"
            f"{DAY},A,B,3:1,Cup,FALSE\n{DAY},A,B,0-0,,yes\n{DAY},A,B,11/3 9/11 11/7,,"
        ).entries
    )
    assert [(e.advantage, e.score) for e in home.entrants] == [(True, 3), (None, 1)]
    assert [(e.advantage, e.score) for e in neutral.entrants] == [(None, 0), (None, 0)]
    assert (home.details.event, sets.details.score_text) == ("Cup", "11/3 9/11 11/7")


def test_a_preset_takes_the_files_shape_and_the_file_adds_nothing_again(load):
    table = f"Date,1st,2nd,3rd\n{DAY},Cy,Ann,Bob\n{DAY},Cy,Ann,"
    load(table, "--preset", "tiered")
    format = Format.objects.get()
    assert (tuple(format.rules.sides), len(ratings_of(format))) == ((2, 3), 3)
    assert "Imported 0 matches" in load(table)
    assert "1 outdated match" in load(table.replace("Ann,Bob", "Bob,Ann"), "--sync")


def test_a_tables_players_can_be_ais(load):
    load(f"Date,Winner,Loser\n{DAY},v1,v2", "--preset", "arena", "--ai-level", "3")
    assert list(Player.objects.values_list("ai_level", flat=True)) == [3, 3]
