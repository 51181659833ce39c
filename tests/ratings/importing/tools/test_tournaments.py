"""FIDE's reports, the EGF's tables and OpenGotha's files."""

import pytest

from ratings.importing import files
from tests.ratings.importing.tools.writing import egf, faults, opengotha, skipped, told, trf
from tests.ratings.importing.wording import refused, worded

SWISS = [
    ("Lee, Ann", ["2 b 1", "3 w =", "2 w +", "3 w W"]),
    ("Roe, Bob", ["1 w 0", "0000 - H", "1 b -", "U"]),
    ("Cy", ["", "1 b =", "0000 - Z", "1 b L"]),
]


@pytest.mark.parametrize("dates", ["25/03/14  25/03/15", "14.03.25  15.03.25", f"{'':10}25/03/15"])
def test_a_report_gives_each_game_once_on_its_rounds_day(read, dates):
    reading = read(trf(SWISS, dates).replace("\n", "\r"), starting_ratings=True)
    assert told(reading) == ["03-14 Roe, Bob loss, Lee, Ann win", "03-15 Lee, Ann draw, Cy draw"]
    assert skipped(reading) == {"bye": 3, "forfeit": 1, "match marked as unrated": 1}
    assert [e.advantage for e in reading.entries[0].whole().entrants] == [True, None]
    assert [start.rating for start in reading.starts] == [1800] * 3


def test_nobody_has_the_advantage_without_colours(read):
    [entry] = read(trf([("Ann", ["2 - 1"]), ("Bob", ["1 - 0"])], start="Mar 14, 2025")).entries
    assert not any(entrant.advantage for entrant in entry.whole().entrants)


def test_one_bad_round_of_a_line_leaves_its_others(blitz, load):
    players = [
        ("Ann", ["2 w 1", "2 b 1", "7 w 1", "2 w 1"]),
        ("Bob", ["1 b 0", "1 w 1", "", "1 b 0"]),
    ]
    said = load(trf(players, f"{'':30}2999/1/1"), "--skip-bad-rows")
    assert "line 4, round 2: does not agree with the opponent's result on line 5" in said
    assert "line 4, round 3: has the player '7'" in said
    assert "line 4, round 4, column date" in said
    assert "Imported 1 match" in said


def test_namesakes_and_joined_reports_are_not_taken_for_one(read):
    report = trf([("Ann", ["2 w 1"]), ("Bob", ["1 b 0"]), ("ann", [])])
    assert faults(read(report)) == [("line 4, round 1", "namesakes_in_file")]
    with refused("Line 10 needs a starting rank of its own"):
        read(report * 2)


GO = [
    ("van_Dam Ann", ["2+/w3", "3=", "0+", "2+!b0"]),
    ("Roe Bob", ["1-/b3", "0-", "3+w", "1-!w0"]),
    ("Ito Cy", ["0=", "1=", "2-b", "--"]),
]


@pytest.mark.parametrize("space", [" ", "\t"])
def test_a_go_table_is_read_past_its_scores(read, space):
    reading = read(egf(GO).replace(" ", space))
    assert told(reading) == [
        "03-14 van Dam Ann win, Roe Bob loss",
        "03-14 van Dam Ann draw, Ito Cy draw",
        "03-14 Roe Bob win, Ito Cy loss",
    ]
    assert not reading.bad_rows
    assert skipped(reading)["forfeit"] == 1
    assert any("handicap stones" in worded(note) for note in reading.notes)
    assert not any(entrant.advantage for entrant in reading.entries[0].whole().entrants)


def test_a_bare_go_table_with_shared_places_needs_only_a_date(read):
    table = "1 Lee Ann 1d DE Ulm 2+ 2-\n1 Roe Bob 2k DE Ulm 1- 1+\n"
    assert len(read(table, date="2025-03-14").entries) == 2


def test_a_go_line_with_a_round_too_many_is_named(read):
    reading = read(
        egf([("A A", ["2+"]), ("B B", ["1-"]), ("C C", ["0+"])]) + "4 D D 1k X Y 1+ 2+ 3+"
    )
    assert faults(reading) == [("line 7", "egf_line_unreadable")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_opengothas_games_are_rated_by_round(read, encoding):
    ann, bob = "WEISSANNZOË", "ROEBOB"
    results = ["EQUAL", "BLACKWINS", "WHITEWINS_BYDEF", "UNKNOWN", "BOTHLOSE", "ODD"]
    games = [(9 - n, ann, bob, result) for n, result in enumerate(results)]
    reading = read(opengotha(*games, (1, ann, "X", "EQUAL"), byes=2).encode(encoding))
    assert told(reading) == [
        "03-14 Weiß Ann Zoë loss, Roe Bob win",
        "03-14 Weiß Ann Zoë draw, Roe Bob draw",
    ]
    both = "match won by both or lost by both"
    assert skipped(reading) == {"bye": 2, "forfeit": 1, "fixture": 1, both: 1}
    assert [bad.line for bad in reading.bad_rows] == [6, 7]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (opengotha()[:-5], "not valid XML"),
        ("<Tournament>" + "<a>" * 200, "nested too deeply"),
        ('<!DOCTYPE t [<!ENTITY a "b">]><Tournament>&a;</Tournament>', "declares an entity"),
    ],
)
def test_damaged_xml_is_refused(read, content, message):
    with refused(message):
        read(content)


@pytest.mark.parametrize("content", [trf(SWISS), egf(GO), opengotha()], ids=range(3))
def test_a_tournament_past_the_limit_is_refused(read, monkeypatch, content):
    monkeypatch.setattr(files, "MAX_TOURNAMENT_BYTES", 100)
    with refused("one tournament is larger than"):
        read(content)
