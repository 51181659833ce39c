"""Tables that could be read wrongly without a word."""

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.corrections.players import merge_players
from ratings.models import Player
from tests.commands import run
from tests.factories import ratings_of
from tests.ratings.importing.wording import worded

DAY = "2024-01-02"
WIN, LOSS, DRAW = (f"{DAY} Ann {result} Bob" for result in ("win", "loss", "draw"))
CUP = [f"{DAY},F,3,Ann,Bob", f"{DAY},SF,1,Ann,Cy", f"{DAY},SF,2,Bob,Dee", f"{DAY},R16,1,Dee,Eve"]


@pytest.mark.parametrize(
    ("column", "cell", "match"),
    [
        *(("Result", cell, DRAW) for cell in ("Stalemate", "draw by agreement", "0.5-0.5")),
        *(("Result", cell, WIN) for cell in ("checkmate", "6-4 2-0 RET", "won by 3 runs", "Ann")),
        *(("Tie?", cell, DRAW) for cell in ("x", "TRUE", "1")),
        *(("Draw", cell, WIN) for cell in ("", "no", "0")),
    ],
)
def test_a_remark_beside_a_winner_is_understood(matches_in, column, cell, match):
    assert matches_in(f"Date,Winner,Loser,{column}\n{DAY},Ann,Bob,{cell}") == [match]


@pytest.mark.parametrize(("column", "cell"), [("result", "patt"), ("result", "Bob"), ("draw", "7")])
def test_a_remark_that_is_not_understood_is_a_bad_row(read, matches_in, column, cell):
    table = f"Date,Winner,Loser,{column}\n{DAY},Ann,Bob,{cell}"
    assert f"--column {column}=none" in worded(read(table).bad_rows[0].cause)
    assert matches_in(table, columns={column: "none"}) == [WIN]


def test_only_a_winner_beside_two_sides_excuses_an_unknown_result(read):
    rows = f"{DAY},Ann,Bob,Bob,odd,2,1\n{DAY},Ann,Bob,,odd,2,1\n{DAY},Ann,Bob,NA,No result,,"
    reading = read(f"Date,P1,P2,Winner,Result,S1,S2\n{rows}")
    assert (len(reading.entries), len(reading.bad_rows), reading.fixtures) == (1, 1, 1)


@pytest.mark.parametrize("column", ["Result", "Winner"])
def test_a_game_that_was_called_off_is_not_rated_by_its_scores(read, column):
    rows = (f"{DAY},Ann,Bob,{end}" for end in ("0,0,Postponed", "120,30,No result", "2,1,-"))
    reading = read("\n".join([f"Date,Home,Away,Home Score,Away Score,{column}", *rows]))
    assert ([entry.line for entry in reading.entries], reading.fixtures) == ([4], 2)


def test_a_neutral_cell_is_yes_no_or_a_bad_row(read):
    rows = (f"{DAY},Ann,Bob,2-1,{cell}" for cell in ("FALSCH", "WAHR", "Neutral", "#N/A", "Leeds"))
    table = "\n".join(["Date,Home,Away,Score,Neutral", *rows])
    reading = read(table)
    assert [entry.shapes[0][2] for entry in reading.entries] == [True, None, None]
    assert ["--column neutral=none" in worded(bad.cause) for bad in reading.bad_rows] == [
        True,
        True,
    ]
    assert len(read(table, columns={"neutral": "none"}).entries) == 5
    assert len(read(table.replace("Home,Away", "P1,P2")).entries) == 5


@pytest.mark.parametrize("columns", [{}, {"result": "Set 1"}, {"result": ["4", "5", "6"]}])
def test_every_set_counts(matches_in, columns):
    table = f"Date,P1,P2,Set 1,Set 2,Set 3\n{DAY},Ann,Bob,6-0,4-6,5-7"
    assert matches_in(table, columns=columns) == [LOSS]


def test_a_winners_number_is_judged_by_the_whole_column(read, matches_in):
    table = f"Date,No 1,P1,No 2,P2,Winner\n{DAY},2,Ann,5,Bob,2\n{DAY},2,Ann,5,Bob,5"
    assert matches_in(table) == [WIN, LOSS]
    assert not read(table.replace("No 1", "Court")).entries
    assert not read(table.rpartition("\n")[0]).entries


@pytest.mark.parametrize(
    ("cell", "options"),
    [("240102", {"date_order": "ymd"}), ("2 Jan 2024 (P)", {}), ("n/a", {"date": DAY})],
)
def test_short_marked_and_missing_dates_are_read(matches_in, cell, options):
    assert matches_in(f"Date,Winner,Loser\n{cell},Ann,Bob", **options) == [WIN]


def test_rounds_order_one_date_of_one_event(read):
    header = "Date,Round,Match no,Winner,Loser,Event"
    assert [e.line for e in read("\n".join([header, *CUP])).entries] == [5, 3, 4, 2]
    two_events = [header, f"{CUP[0]},Morning", f"{CUP[1]},Evening"]
    assert [e.line for e in read("\n".join(two_events)).entries] == [2, 3]


def test_rounds_that_start_over_keep_the_files_order(read):
    rows = [f"{DAY},{round},Ann,Bob" for round in "1212"]
    assert [e.line for e in read("\n".join(["Date,Round,Winner,Loser", *rows])).entries] == [
        2,
        3,
        4,
        5,
    ]


def test_rows_once_rated_out_of_turn_stop_until_they_are_synced(blitz, load):
    table = "\n".join(["Date,Round,Match no,Winner,Loser", *CUP])
    load(table, "--column", "round=none", "--column", "number=none")
    misrated = ratings_of(blitz)
    with pytest.raises(CommandError, match="--sync"):
        load(table, "--afresh")
    load(table, "--sync", "--afresh")
    assert "Imported 0 matches" in load(table)
    load(table, "--preset", "tiered", into="chess/fresh")
    assert ratings_of(blitz) == ratings_of(blitz.game.formats.get(slug="fresh")) != misrated
    run("undo_import", "chess/blitz", blitz.imports.latest("pk").pk)
    assert ratings_of(blitz) == misrated


@pytest.mark.parametrize("first", ["ID", "Note"])
def test_a_match_stored_without_its_scores_is_not_added_again(blitz, load, first):
    load(f"{first},Date,P1,P2,Result\n7,{DAY},Ann,Bob,W")
    full = f"{first},Date,Home,Away,Score,Event\n7,{DAY},Ann,Bob,3-1,Cup"
    assert "1 row passed over" in load(full)
    survivor = Player.objects.create(external_id="ann2", name="A")
    merge_players(
        source=Player.objects.get(name="Ann"),
        into=survivor,
        actor="a",
        reason="r",
        now=timezone.now(),
    )
    assert "1 row passed over" in load(full)


def test_a_file_whose_every_row_was_misread_stops_as_edited(blitz, load):
    rows = "".join(f"\n2024-01-0{day},Søren,Bob" for day in "123")
    content = f"Date,Winner,Loser{rows}".encode("cp1252")
    load(content, "--encoding", "cp1250")
    with pytest.raises(CommandError, match="--sync"):
        load(content, "--encoding", "cp1252")
    load(content, "--encoding", "cp1252", "--sync")
    assert ratings_of(blitz).keys() == {"Søren", "Bob"}


def test_skipping_is_not_advised_when_most_rows_fail_alike(blitz, load):
    rows = [f"Date,Winner,Loser\n{DAY},Ann,Bob", *["240102,Ann,Bob"] * 2]
    with pytest.raises(CommandError, match=r"--date-order ymd.*Most rows fail") as stop:
        load("\n".join(rows))
    assert "--skip-bad-rows" not in str(stop.value)
    assert "Imported 3 matches" in load("\n".join(rows), "--date-order", "ymd")
