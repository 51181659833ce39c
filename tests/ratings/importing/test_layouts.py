import pytest

from ratings.messages.refusals import Refusal
from tests.ratings.importing.wording import refused, worded

WIN, LOSS, DRAW = (f"2024-01-02 Ann {result} Bob" for result in ("win", "loss", "draw"))


@pytest.mark.parametrize(
    "table",
    [
        "Date,Winner,Loser,Outcome\n2024-01-02,Ann,Bob,0-2",
        "Timestamp,WINNER,LOSER,SCORE (WINNER),SCORE (LOSER)\n2024-01-02,Ann,Bob,3,21",
        "tourney_date,winner_id,winner_name,loser_id,loser_name,score\n20240102,7,Ann,8,Bob,RET",
        "loser,winner,played at\nBob,Ann,2024-01-02",
        "date,home_team,away_team,home_score,away_score\n2024-01-02,Ann,Bob,10,9",
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR\nE0,2024-01-02,Ann,Bob,2,1,H",
        "Date,Player 1,Score 1,Score 2,Player 2\n2024-01-02,Ann,1.5,0.5,Bob",
        "DATE,P1,P2,P1 Score,P2 Score\n2024-01-02,Ann,Bob,-1,-3",
        "Date,Player,Score,Player,Score\n2024-01-02,Ann,3,Bob,1",
        "Date,Team A,Team B,Goals A,Goals B\n2024-01-02,Ann,Bob,3,1",
        "Date,Player One,Player Two,Winner\n2024-01-02,Ann,Bob,Player One",
        "date,player1,player2,score1,score2,winner\n2024-01-02,Ann,Bob,1,1,Ann",
        "Date,White,Black,WhiteElo,BlackElo,Result\n2024.01.02,Ann,Bob,1500,1600,1-0",
        "Date,Player,Opponent,Result\n2024-01-02,Ann,Bob,W",
        "Date,Player A,Player B,Score\n2024-01-02,Ann,Bob,11-9",
    ],
)
def test_a_layout_is_recognised_from_its_headers(matches_in, table):
    assert matches_in(table) == [WIN]


@pytest.mark.parametrize(
    ("column", "cell", "match"),
    [
        *(("Winner", cell, WIN) for cell in ("Ann", " ANN", "p1", "1", "Player 1", "white")),
        *(("Winner", cell, LOSS) for cell in ("Bob", "P2", "2", "away")),
        *(("Winner", cell, DRAW) for cell in ("draw", "Tie")),
        *(("Result", cell, WIN) for cell in ("1-0", "1 – 0", "1", "1.0", "3:1", "6-1 3-6 7-5")),
        *(("Result", cell, WIN) for cell in ("0-6, 7-6(4), 7-6(10)", "2:1 (0:1)", "2½-1½")),
        *(("Result", cell, WIN) for cell in ("7-6(3) 3-6 [10-7]", "6-7[5-7] 6-4 6-4", "2-1 aet")),
        *(("Result", cell, WIN) for cell in ("1-0 (forfeit)", "+/-", "+ : -", "1F-0F", "W (ret.)")),
        *(("Result", cell, LOSS) for cell in ("6-4 3-6 [7-10]", "-/+", "0-3 w/o", "0-6 0-6 w.o.")),
        *(("Result", cell, LOSS) for cell in ("0-1", "0", "9:10", "6-0 6-7 6-7", "Bob")),
        *(("Result", cell, DRAW) for cell in ("1/2-1/2", "½-½", "½", ".5", "0,5", "2:2", "=")),
    ],
)
def test_each_way_of_writing_an_outcome_is_read(matches_in, column, cell, match):
    assert matches_in(f'Date,P1,P2,{column}\n2024-01-02,Ann,Bob,"{cell}"') == [match]


def test_a_result_of_one_is_a_win_even_against_the_player_numbered_one(matches_in):
    assert matches_in("Date,P1,P2,Result\n2024-01-02,2,1,1") == ["2024-01-02 2 win 1"]


def test_the_word_draw_beside_a_winner_and_a_loser_is_a_draw(matches_in):
    assert matches_in("Date,Winner,Loser,Outcome\n2024-01-02,Ann,Bob,Draw") == [DRAW]


def test_a_player_may_share_the_name_of_their_column(matches_in):
    table = "Date,White,Black,Result\n2024-01-02,White,Green,1-0"
    assert matches_in(table) == ["2024-01-02 White win Green"]


def test_the_optional_columns_are_read(read):
    [entry] = read(
        "Match ID,Date,Winner,Loser,Type,Duration,Winner handicap,Loser handicap\n"
        "g7,2024-01-02,Ann,Bob,Casual,9:05,1.5,"
    ).entries
    assert (entry.id, entry.kind, entry.duration) == ("g7", "casual", 545)
    assert [side.handicap for side in entry.entrants] == [1.5, 1]


def test_a_type_that_is_none_of_our_kinds_is_left_alone(read):
    assert read("Date,Winner,Loser,Type\n2024-01-02,Ann,Bob,Singles").entries[0].kind == "ranked"


@pytest.mark.parametrize(
    ("header", "cell", "seconds"),
    [
        ("Duration", "540", 540),
        ("duration_s", "1:02:03", 3723),
        ("Duration (min)", "9,5", 570),
        ("Duration (mm:ss)", "9:00", 540),
        ("minutes", "90", 5400),
        ("Length", "9 min", 540),
        ("Duration", "", None),
    ],
)
def test_a_duration_is_in_seconds_unless_something_says_minutes(read, header, cell, seconds):
    assert (
        read(f"Date;Winner;Loser;{header}\n2024-01-02;Ann;Bob;{cell}").entries[0].duration
        == seconds
    )


def test_unknown_headers_are_listed_with_the_option_to_type(read):
    with refused(r"--column winner=2.*1 'Nap', 2 'Nyertes', 3 'Vesztes'"):
        read("Liga 2024\nNap;Nyertes;Vesztes\n2024-01-02;Ann;Bob")


@pytest.mark.parametrize(
    ("top", "columns"),
    [
        ("Datum;Sieger;Verlierer\n", ("datum", "Sieger", "Verlierer")),
        ("Results;;\nDatum;Sieger;Verlierer\n", "123"),
        ("", "123"),
    ],
)
def test_columns_are_mapped_by_name_or_number(matches_in, top, columns):
    mapping = dict(zip(("date", "winner", "loser"), columns, strict=True))
    assert matches_in(f"{top}2024-01-02;Ann;Bob", columns=mapping) == [WIN]


@pytest.mark.parametrize("columns", [{"id": "none"}, {"date": "Date", "player1": "White"}])
def test_a_header_stays_a_header_though_its_words_recur_below(matches_in, columns):
    assert matches_in("Date,White,Black,Winner\n2024-01-02,Ann,Bob,White", columns=columns) == [WIN]


def test_a_first_row_that_could_be_a_header_is_a_match_if_the_user_says_so(matches_in):
    options = {"columns": {"winner": "1", "loser": "2"}, "date": "2024-01-02"}
    assert matches_in("Ann,Bob\nCy,Dee", no_header=True, **options)[0] == WIN


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"winner": "9"}, "no column '9'"),
        ({"victor": "2"}, "no column role 'victor'"),
        ({"winner": "2", "loser": "2"}, "two sides"),
    ],
)
def test_an_impossible_mapping_is_refused(read, columns, message):
    with pytest.raises(Refusal, match=message):
        read("Date,Winner,Loser\n2024-01-02,Ann,Bob", columns=columns)


def test_titles_headings_and_totals_are_passed_over_and_fixtures_counted(read):
    header = "Date,Home,Away,Home goals,Away goals\n"
    reading = read(
        f"Club results, 2024\n\n{header}Round 1\n2024-01-02,Ann,Bob,1,0\n,,,,\n{header}"
        "2024-01-03,Bob,Ann,2,0\n2099-01-01,Ann,Cy,,\n2099-01-02,Bob,Cy,NA,NA\nTotal,,,3,0\n"
    )
    assert [entry.line for entry in reading.entries] == [5, 8]
    assert (reading.fixtures, reading.bad_rows) == (2, [])
    assert worded(reading.notes[-1]).endswith("4, 7, 11.")


def test_every_bad_row_is_given_with_its_line_and_column(read):
    reading = read(
        "Date,Home,Away,Home goals,Away goals\n"
        "2024-01-02,Ann,Bob,1,0\n2024-02-30,Ann,Bob,1,0\n2024-01-02,Ann,,1,0\n"
        "2024-01-02,Ann,Bob,one,0\n2024-01-02,Ann,Bob,1,\n2024-01-02,Lee, Ann,Bob,1,0\n"
        f"2024-01-02,A\0n,Bob,1,0\n2024-01-02,Ann,{'B' * 201},1,0\n2024-01-02;Ann;Bob;1;0\n"
    )
    assert [(bad.line, bad.column) for bad in reading.bad_rows] == [
        *[(3, "Date"), (4, "Away"), (5, "Home goals"), (6, "Away goals")],
        *[(7, "6"), (8, "Home"), (9, "Away"), (10, "")],
    ]


@pytest.mark.parametrize(
    ("column", "cell"), [("Winner", "Cy"), ("Result", "2"), ("Result", "2024-02-01")]
)
def test_an_outcome_that_cannot_be_read_is_not_guessed(read, column, cell):
    [bad] = read(f"Date,P1,P2,{column}\n2024-01-02,Ann,Bob,{cell}").bad_rows
    assert bad.column == column
    assert repr(cell) in worded(bad.cause)


def test_a_file_sorted_newest_first_is_read_from_the_bottom(matches_in):
    rows = ["2024-01-02,Ann,Bob", "2024-01-02,Bob,Cy", "2024-01-03,Cy,Ann"]
    oldest_first = matches_in("\n".join(["Date,Winner,Loser", *rows]))
    assert oldest_first[:2] == [WIN, "2024-01-02 Bob win Cy"]
    assert matches_in("\n".join(["Date,Winner,Loser", *reversed(rows)])) == oldest_first


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        *((c, "does not say who won") for c in ("w/o", "6-4 2-1 ret.", "1-0 RET", "-/-")),
        *((c, "does not say who won") for c in ("0-0 (forfeit)", "2-1 ff", "retired,5,3")),
        *((c, "looks unfinished") for c in ("6-4 3-6", "6-4 3-3", "6-4 6-7 [5-7]")),
    ],
)
def test_a_match_without_a_stated_winner_is_a_bad_row(read, cells, cause):
    [bad] = read(f"Date,P1,P2,Result,Score 1,Score 2\n2024-01-02,Ann,Bob,{cells}").bad_rows
    assert cause in worded(bad.cause)


def test_a_named_winner_or_an_awarded_score_settles_a_match_cut_short(matches_in):
    rows = "2024-01-02,Ann,Bob,Bob,6-4 2-1 ret.,,\n2024-01-02,Ann,Bob,,Forfeit,3,0"
    assert matches_in(f"Date,P1,P2,Winner,Result,Score 1,Score 2\n{rows}") == [LOSS, WIN]


@pytest.mark.parametrize(
    "players",
    [
        "Player 1,Player 2,Player 3,Player 4",
        "Player A,Player B,Player C,Player D",
        "Player,Player,Player,Player",
    ],
)
def test_four_players_are_refused_until_every_one_has_a_side(read, players):
    table = f"Date,{players},Score 1,Score 2\n2024-01-02,Ann,Al,Bob,Bo,10,3"
    for columns in {}, {"player1": "2", "player2": "4"}:
        with pytest.raises(Refusal, match="as in doubles"):
            read(table, columns=columns)
    [entry] = read(table, columns={"player1": "2-3", "player2": ["4", "5"]}).entries
    assert entry.teams() == ("1", "1", "2", "2")
    [entry] = read(table, columns={"player1": "2", "player2": "4", "ignore": ["3", "5"]}).entries
    assert len(entry.entrants) == 2


def test_ignored_columns_are_listed_and_a_type_can_be_asked_for(read):
    table = "Date,Winner,Loser,Type,Venue,\n2024-01-02,A,B,League,,\n2024-01-02,A,B,Friendly,,"
    notes = " ".join(map(worded, read(table).notes))
    assert "Columns ignored: 4 'Type', 5 'Venue'. Every match is taken as ranked" in notes
    for reading in (read(table, columns={"kind": "4"}), read(table.replace("League", "Ranked"))):
        assert [entry.kind for entry in reading.entries] == ["ranked", "casual"]
