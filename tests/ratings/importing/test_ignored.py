"""What an import ignores must not contradict what it reads."""

import shlex

import pytest
from django.core.management import CommandError

from tests.ratings.importing.test_files import xlsx
from tests.ratings.importing.wording import refused, worded

DAY = "2024-01-02"
WIN, LOSS, DRAW = (f"{DAY} Ann {result} Bob" for result in ("win", "loss", "draw"))
TEAMS = "Home,Away,Score,Winner name,Loser name"
GOLF = ["1,Ann,72,1", "1,Bob,80,2", "1,Cy,85,3", "2,Ann,90,3", "2,Bob,80,2", "2,Cy,75,1"]


def table(headers, *rows):
    return "\n".join([f"Date,{headers}", *(f"{DAY},{row}" for row in rows)])


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (table("Winner,Loser,Notes", *["Ann,Bob,"] * 6000, "Ann,Bob,Remis"), ["4"]),
        (table("Winner,Loser,Notes", "Ann,Bob,Ended in a draw."), ["4"]),
        (table("Winner,Loser,Method", "Ann,Bob,KO", "Ann,Bob,Split draw"), ["4"]),
        (table("Winner,Loser,Notiz", "Ann,Bob,Remis durch Dauerschach"), ["4"]),
        (table("Winner,Loser,Agreed draw", "Ann,Bob,0", "Ann,Bob,1"), ["4"]),
        (table("P1,P2,Score,How", "Ann,Bob,2-1,L", "Ann,Bob,2-1,W"), ["5"]),
        (table("P1,P2,Score,Status", "Ann,Bob,0-0,Postponed"), ["5"]),
        (table("Game,Name,Points,How", "1,Ann,3,lost", "1,Bob,2,won"), ["5"]),
        (table("1st,2nd,3rd,Notes", "Ann,Bob,Cy,tie"), ["5"]),
        (table("P1,P2,Result,Then,Last one", "Ann,Bob,6-4,3-6,2-6"), ["5"]),
        (table("Winner,Loser,Count", "Ann,Bob,1", "Bob,Ann,3"), ["4"]),
        (table("Ganador,Perdedor,Veces", "Ann,Bob,2"), ["4"]),
        (table("Winner,Loser,Was it a tie?", "Ann,Bob,yes"), ["4"]),
        (table("Winner,Loser,Status", "Ann,Bob,ok", "Ann,Bob,void"), ["4"]),
        (table("Sieger,Verlierer,Notiz", "Ann,Bob,abgesagt"), ["4"]),
        (table("Winner,Loser,Deleted", "Ann,Bob,false", "Ann,Bob,true"), ["4"]),
        (table("P1,P2,Score,Played", "Ann,Bob,0-0,no"), ["5"]),
        (table("P1,P2,S1,S2,Who took it", "Ann,Bob,72,80,Ann", "Cy,Bob,90,70,Bob"), ["6"]),
        (table("P1,P2,Score,Champion", "Ann,Bob,2-1,Ann", "Ann,Bob,1-1,Bob"), ["5"]),
        (table("Game,Name,Points,Standing", *GOLF), ["5"]),
        (table("Player,Opponent,Colour,Result", "Ann,Bob,Black,0-1"), ["4"]),
        (table(TEAMS, "Owls,Voles,2-1,Ann,Bob"), ["5", "6"]),
        (table("Winner,Loser,With,And", "Ann,Bob,Cy,Di", "Cy,Di,Bob,Ann"), ["4", "5"]),
    ],
    ids=lambda value: value[5:40],
)
def test_a_column_that_contradicts_the_reading_stops_it_until_it_is_ignored(read, content, named):
    with refused(f"Columns? {named[0]} .*--column ignore={named[-1]}"):
        read(content, skip_bad_rows=True)
    assert read(content, columns={"ignore": named}).entries


@pytest.mark.parametrize(
    "content",
    [
        table(
            "Winner,Loser,Venue,Referee,Attendance,Table",
            "Ann,Bob,Hall,Cy,312,2",
            "Cy,Bob,,Ann,9,3",
        ),
        table("Winner,Loser,Notes,Group", "Ann,Bob,won on a tie-break,D", "Ann,Bob,main draw,A"),
        table("Winner,Loser,Notes", "Ann,Bob,postponed", "Ann,Bob,lost", "Ann,Bob,a long one"),
        table("Winner,Loser,Bracket,Colour", "Ann,Bob,L,W", "Ann,Bob,W,B"),
        table("Winner,Loser,Winner ID,Loser ID,Draw size", "Ann,Bob,a7,b8,32"),
        table("White,Black,Winner,Loser", "Ann,Bob,Bob,Ann", "Ann,Bob,draw,draw"),
        table("Home,Away,Score,Notes,Country", "Ann,Bob,1-1,draw,Ann", "Bob,Ann,1-0,,Bob"),
        table("Home,Away,Score,Break,Opens,HTR", "Ann,Bob,2-1,0-1,18:30,D"),
        table("P1,P2,Score,Set 1,Set 2,Set 3", "Ann,Bob,2-1,3-6,6-4,6-4"),
        table("P1,P2,Score,Säsong", "Ann,Bob,2-1,2019-2020"),
        table("Winner,Loser,Notes", "Ann,Bob,Tie-break in the third", "Ann,Bob,a cup tie"),
        table("P1,P2,Score,Games", "Ann,Bob,2-1,3"),
        table("P1,P2,Score,Served,Tiebreak", "Ann,Bob,2-1,Bob,yes", "Ann,Bob,2-1,Ann,no"),
        table("P1,P2,Score,Notes", "Ann,Bob,2-1,Bob won the toss", "Ann,Bob,2-1,Ann won by luck"),
        table("Winner,Loser,Rated,Deleted,Indoors", "Ann,Bob,yes,no,no", "Ann,Bob,,,yes"),
        table("Game,Name,Points,Seat", *GOLF),
        table("Player,Opponent,Colour,Result", "Ann,Bob,Black,W"),
    ],
    ids=lambda value: value[5:40],
)
def test_ordinary_columns_cause_no_question(matches_in, content):
    assert matches_in(content)


def test_sets_beside_the_one_that_was_named_are_asked_about(read):
    content = table("P1,P2,Eins,Zwei,Tiebreak", "Ann,Bob,4:0,3:4,5:7")
    with refused("5 'Zwei', 6 'Tiebreak'.*further sets"):
        read(content, columns={"result": "Eins"})
    with refused("6 'Q2 home', 7 'Q2 away'.*further sets"):
        read(
            table("P1,P2,Q1 home,Q1 away,Q2 home,Q2 away", "Ann,Bob,4,0,0,9"),
            columns={"score1": "4", "score2": "5"},
        )


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (table("P1,P2,Score,Home pens,Away pens", "Ann,Bob,1-1,4,5"), ["5", "6"]),
        (table("Heim,Gast,Ergebnis,Elfmeter", "Ann,Bob,2:2,4:5"), ["5"]),
        (table("P1,P2,Score,Notes", "Ann,Bob,1-1,Bob won on penalties"), ["5"]),
    ],
)
def test_what_decided_a_draw_is_asked_about(read, matches_in, content, named):
    with refused(f"line 2 .*decided otherwise.*--column ignore={named[-1]}"):
        read(content)
    assert matches_in(content, columns={"ignore": named}) == [DRAW]


@pytest.mark.parametrize(
    ("header", "kept", "left_out"),
    [("Deleted", "no", "x"), ("Rated", "", "false"), ("Stand", "nein", "abgesagt")],
)
@pytest.mark.parametrize(
    "shape",
    [
        ["Winner,Loser,{}", "Ann,Bob,{}", "Cy,Di,{}"],
        ["1st,2nd,{}", "Ann,Bob,{}", "Cy,Di,{}"],
        ["Game,Name,Pos,{}", "1,Ann,1,{}", "1,Bob,2,", "2,Cy,1,", "2,Di,2,{}", "2,Ed,3,"],
    ],
)
def test_a_status_leaves_a_whole_match_out_and_counts_it(read, shape, header, kept, left_out):
    reading = read(table(*shape).format(header, kept, left_out), columns={"status": header})
    assert [[one.player for one in e.entrants] for e in reading.entries] == [["Ann", "Bob"]]
    assert (reading.skipped.total(), reading.bad_rows) == (1, [])


def test_matches_listed_once_for_each_side_are_asked_about(read, matches_in):
    rows = ["Ann,Bob,W", "Bob,Ann,L", "Ann,Bob,W", "Ann,Bob,D", "Bob,Ann,L", "Bob,Ann,D"]
    content = table("Player,Opponent,Result", *rows)
    with refused("lines 2 and 3.*--mirrored same"):
        read(content)
    assert matches_in(content, mirrored="same") == [WIN, WIN, DRAW]
    assert len(matches_in(content, mirrored="different")) == 6
    assert len(matches_in(table("Player,Opponent,Result", *rows[:4]))) == 4


def test_the_report_names_other_sheets_and_winners_without_a_lead(read):
    rows = [[DAY, "Ann", "Bob", 10, 4], [DAY, "Ann", "Bob", 10, 10]]
    results = [["Date", "Winner", "Loser", "Winner score", "Loser score"], *rows]
    said = " ".join(map(worded, read(xlsx(May=results, Rules=[["Be kind"]])).notes))
    assert "no higher score: 1, from line 3" in said
    assert "Sheets ignored: 'Rules'." in said


def test_naming_the_persons_sets_their_teams_aside(matches_in):
    content = table(TEAMS, "Owls,Voles,1-1,Ann,Bob")
    assert matches_in(content, columns={"winner": "5", "loser": "6"}) == [WIN]


def test_a_log_beside_a_summary_is_asked_about_but_other_sheets_are_not(read, matches_in):
    summary = [["Date", "Winner", "Loser"], [DAY, "Ann", "Bob"]]
    log = [["When", "Who", "Got"], *([DAY, name, 7] for name in ("Ann", "Bob") * 2)]
    with refused("'Tally', 'Log'.*--sheet Log"):
        read(xlsx(Tally=summary, Log=log))
    members = [["Name", "Joined", "Age"], ["Ann", DAY, 30], ["Bob", DAY, 41]]
    fixtures = [["Date", "Home", "Away", "Score"], [DAY, "Ann", "Bob"]]
    assert matches_in(xlsx(Results=summary, Members=members, Fixtures=fixtures)) == [WIN]


@pytest.mark.parametrize(
    ("content", "outcome"),
    [
        ("Fecha,Local,Visitante,Resultado\n01/02/2024,Ann,Bob,P", "01 Feb 2024, Ann lost to Bob"),
        (f"1,Ann,Bob,,{DAY}\n2,Bob,Cy,draw,{DAY}", "Bob drew with Cy"),
        (f"Nap,Egyik,Másik,Állás\n{DAY},Ann,Bob,1:2", "Ann lost to Bob"),
        (f"Date,Ann,Bob,Cy\n{DAY},2,1,DNR", "Ann lost to Bob"),
        (table(TEAMS, "Owls,Voles,2-1,Ann,Bob"), "Ann beat Bob"),
        (table("Player,Opponent,W/L,Score", "Ann,Bob,L,6-3", "Ann,Cy,W,6-1"), "Ann lost to Bob"),
        (table("Local,Visitante,Resultado", "Ann,Bob,L", "Cy,Di,V"), "Ann beat Bob"),
        (table("Casa,Ospite,Risultato", "Ann,Bob,0", "Cy,Di,2", "Cy,Di,1"), "Ann drew with Bob"),
        (table("Winner,Loser,Status", "Cy,Di,void", "Ann,Bob,"), "Would import 1 match"),
        (table("Winner,Loser", "Søren,Bob").encode("cp1252"), "ren beat Bob"),
    ],
)
def test_the_command_prints_a_whole_line_that_reads_the_file(load, content, outcome):
    with pytest.raises(CommandError) as stop:
        load(content, "--preset", "club", name="our results.csv")
    *start, file, options = str(stop.value).splitlines()[-1].split("'", 2)
    assert start == ["  ladderhouse import_matches chess/blitz "]
    assert file.endswith("our results.csv")
    assert outcome in load(content, *shlex.split(options))
