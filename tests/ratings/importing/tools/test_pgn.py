import pytest

from ratings.engine.moments import to_datetime
from ratings.models import Import, Match
from tests.commands import run
from tests.ratings.importing.tools.writing import faults, pgn, skipped, told
from tests.ratings.importing.wording import refused, worded

LATER = pgn("Cy", "Di", "0-1", "1. d4 {solid} d5 0-1")


@pytest.mark.parametrize(
    "moves",
    [
        "1. e4 ; a { in a line comment\n1-0",
        "1. e4 {a ; in braces} e5 {and\n; another} 1-0",
        "1. e4 {nested { ones end at the first} 1-0",
        "%an escaped {\n1. e4 1-0",
        "1. e4 {\n[%clk 0:01:00] 0-1\n% } 1-0",
        '1. e4 {as in\n\n[White "X"]\n[Black "Y"]\n} e5 {too} 1-0',
        "1. e4 (1. f3 e5 2. g4 Qh4# 0-1) (1. a3 0-1 ) e5 1-0",
        "",
    ],
)
def test_nothing_among_the_moves_hides_or_makes_a_game(read, moves):
    reading = read(pgn(moves=moves) + LATER)
    assert told(reading) == ["03-14 Ann win, Bob loss", "03-14 Cy loss, Di win"]
    assert not reading.bad_rows


@pytest.mark.parametrize("later", [LATER, pgn(), pgn() + LATER])
def test_an_unclosed_comment_that_would_hide_games_is_named(read, later):
    with refused("Line 6 opens a comment"):
        read(pgn(moves="1. e4 {oops 1-0") + later)


def test_files_that_are_joined_or_open_with_a_comment_are_read(read):
    assert len(read("{Club games}\n" + pgn().rstrip() + " " + LATER).entries) == 2


def test_a_game_that_cannot_be_trusted_is_a_bad_row(read):
    broken = pgn().replace('"Bob"]', "Bob]")
    reading = read(pgn(moves="1. e4 0-1") + broken + pgn(black=None) + "1. d4 1-0\n\n" + LATER)
    assert faults(reading) == [
        ("line 1, column Result", "pgn_results_differ"),
        ("line 10", "pgn_tag_broken"),
        ("line 15", "pgn_without_players"),
        ("line 21", "pgn_without_players"),
    ]
    assert told(reading) == ["03-14 Cy loss, Di win"]


def test_the_moves_give_a_missing_result_and_a_name_may_hold_quotes(read):
    reading = read(pgn('Ann "Rook" Lee', result=None, moves="1. e4 0-1"))
    assert told(reading) == ['03-14 Ann "Rook" Lee loss, Bob win']


@pytest.mark.parametrize(
    ("tags", "when"),
    [
        ({"Time": "18:30:??"}, "2025-03-14 18:30"),
        ({"Time": "??:??:??"}, "2025-03-14 00:00"),
        ({"Time": "18:30:00", "UTCDate": "2025.03.13", "UTCTime": "23:00:00"}, "2025-03-13 23:00"),
        ({"Date": "2024.05.??"}, "2024-05-01 00:00"),
        ({"Date": "2024.??.??", "EventDate": "2023.06.07"}, "2024-01-01 00:00"),
        ({"Date": "2024.??.??", "EventDate": "2024.06.07"}, "2024-06-07 00:00"),
        ({"Date": "????.??.??"}, "2020-02-02 00:00"),
        ({"Date": "????.05.06"}, "2020-02-02 00:00"),
    ],
)
def test_the_best_known_time_is_taken(read, tags, when):
    reading = read(pgn(**tags), date="2020-02-02")
    assert f"{to_datetime(reading.entries[0].ended_at):%Y-%m-%d %H:%M}" == when
    assert any("??" in worded(note) for note in reading.notes) == when.endswith("-01 00:00")


def test_variants_are_mixed_only_when_asked(read):
    games = pgn() + pgn(Variant="standard") + pgn("Cy", Variant="Chess960")
    with refused(r"'Standard' \(2\), 'Chess960' \(1\).*--only Standard.*--only all"):
        read(games)
    with refused("no matches of 'Atomic'"):
        read(games, only="Atomic")
    chosen = read(games, only="chess960")
    assert told(chosen) == ["03-14 Cy win, Bob loss"]
    assert skipped(chosen) == {"match of another game or variant": 2}
    assert len(read(games, only="all").entries) == 3


def evening(*times):
    return "".join(pgn(Time=time) for time in times)


def hours():
    return sorted(match.ended_at.hour for match in Match.objects.filter(voided=False))


def test_games_stored_without_their_times_are_known_and_a_sync_moves_them(blitz, load):
    timed = evening("18:00:00", None, "19:00:00")
    load(evening(None, None, None))
    assert "--sync" in load(timed + evening("20:00:00"))
    assert hours() == [0, 0, 0, 20]

    assert "2 outdated matches voided" in load(timed + evening("20:00:00"), "--sync")
    assert hours() == [0, 18, 19, 20]
    assert "Imported 0 matches" in load(timed + evening("20:00:00"))

    run("undo_import", "chess/blitz", Import.objects.latest("pk").pk)
    assert hours() == [0, 0, 0, 20]


def test_a_sync_does_not_bring_back_a_voided_game_at_its_time(blitz, load):
    load(evening(None, None))
    Match.objects.filter(pk=Match.objects.earliest("pk").pk).update(voided=True)
    load(evening("18:00:00", "19:00:00"), "--sync")
    assert hours() == [19]


def test_a_game_that_both_lost_is_no_draw(read):
    reading = read(pgn("Ann", "Bob", "0-0", "*") + LATER)
    assert (len(reading.entries), reading.skipped.total()) == (1, 1)
