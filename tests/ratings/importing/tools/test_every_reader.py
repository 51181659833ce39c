"""What holds for a file of any type."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ratings.importing import limits
from ratings.models import Match
from tests.factories import day, match_json
from tests.jobs import run_jobs
from tests.ratings.importing.test_files import xlsx
from tests.ratings.importing.tools import writing as w
from tests.ratings.importing.wording import refused

HEADER = ["Date", "P1", "P2", "Result"]
ROWS = {
    "imported": [["2025-03-14", "Ann", "Bob", result] for result in ("1-0", "draw")],
    "skipped": [["2025-03-14", "Ann", "Bob", result] for result in ("", "postponed")],
    "bad": [["soon", "Ann", "Bob", "1-0"], ["2025-03-14", "", "Bob", "1-0"]],
}
ANN, BOB = "WEISSANNZOË", "ROEBOB"


def crosstable(write):
    return lambda rounds: write(
        list(zip(("A Ann", "B Bob"), zip(*rounds, strict=True), strict=True))
    )


#: For each type, what writes a file, and some records by what must become of them.
TYPES = {
    "csv": (lambda rows: "\n".join(map(",".join, [HEADER, *rows])), ROWS),
    "xlsx": (lambda rows: xlsx(S=[HEADER, *rows]), ROWS),
    "json": (lambda rows: json.dumps([dict(zip(HEADER, r, strict=True)) for r in rows]), ROWS),
    "json lines": (
        lambda items: "\n".join(map(json.dumps, [*items])),
        {
            "imported": [match_json(at=day(0))],
            "bad": [match_json(duration=-1), {"participants": 1}],
        },
    ),
    "pgn": (
        "".join,
        {
            "imported": [w.pgn(moves=moves) for moves in ("", "e4 ; {\n1-0", "{a\nb}", "1. e4")],
            "skipped": [w.pgn(result="*"), w.pgn(None, None, "*")],
            "bad": [
                w.pgn(None, None, Date=None),
                w.pgn(Date="soon"),
                w.pgn(moves="0-1"),
                w.pgn().replace('"Ann"', "Ann"),
            ],
        },
    ),
    "trf": (
        crosstable(w.trf),
        {
            "imported": [("2 w 1", "1 b 0"), ("2 b =", "1 w =")],
            "skipped": [("2 w +", "1 b -"), ("0000 - U", ""), ("2 w  ", "1 b  ")],
            "bad": [("2 w 1", "1 b 1"), ("2 w 1", ""), ("", "2 w 1"), ("9 w 1", ""), ("x", "")],
        },
    ),
    "egf": (
        crosstable(w.egf),
        {
            "imported": [("2+/w", "1-/b"), ("2=", "1=")],
            "skipped": [("2+!w0", "1-!b0"), ("2-", "1-"), ("2?", "1?")],
            "bad": [("2+", "1+"), ("2=", "1-")],
        },
    ),
    "opengotha": (
        lambda games: w.opengotha(*games),
        {
            "imported": [(1, ANN, BOB, "WHITEWINS"), (2, BOB, ANN, "EQUAL")],
            "skipped": [(1, ANN, BOB, "UNKNOWN"), (1, ANN, BOB, "EQUAL_BYDEF")],
            "bad": [(1, ANN, "", "EQUAL"), (1, ANN, BOB, "")],
        },
    ),
    "challonge": (
        lambda matches: w.challonge(*matches),
        {
            "imported": [{}, {"winner_id": None}, {"scores_csv": None}],
            "skipped": [{"state": "pending"}, {"scores_csv": "-1-0"}],
            "bad": [{"id": []}, {"state": "done"}, {"completed_at": "soon"}, {"player2_id": 9}],
        },
    ),
    "start.gg": (
        lambda sets: w.startgg(*sets),
        {
            "imported": [{}, {"winnerId": None}, {"winnerId": 1.0, "completedAt": 1741975200.0}],
            "skipped": [{"displayScore": "DQ"}, {"slots": []}],
            "bad": [{"winnerId": 9}, {"completedAt": "soon"}, {"slots": None}, {"slots": [1]}],
        },
    ),
    "bg stats": (
        lambda plays: w.bgstats(*plays),
        {
            "imported": [{}, {"playerScores": w.seats("3", "2", "1")}],
            "skipped": [{"ignored": True}, {"gameRefId": 3}, {"playerScores": []}],
            "bad": [
                {"gameRefId": 9},
                {"playDate": "soon"},
                {"playerScores": 1},
                {"playerScores": w.seats("3", "many", "1")},
                {"playerScores": w.seats("2", "1", playerRefId=[1, 1])},
            ],
        },
    ),
}


@pytest.mark.parametrize("kind", TYPES)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_every_record_is_imported_or_counted_or_named_as_bad(read, kind, data):
    write, by_fate = TYPES[kind]
    choices = [(fate, record) for fate, records in by_fate.items() for record in records]
    drawn = data.draw(st.lists(st.sampled_from(choices), max_size=12))
    fates, records = zip(*data.draw(st.permutations([choices[0], *drawn])), strict=True)
    reading = read(write(records))
    assert len(reading.entries) == fates.count("imported")
    assert reading.fixtures + reading.skipped.total() == fates.count("skipped")
    assert len({bad.line for bad in reading.bad_rows}) == fates.count("bad")


TOOLS = list(TYPES)[4:]


@pytest.mark.parametrize("kind", TOOLS)
def test_skipped_records_count_towards_the_limit(read, monkeypatch, kind):
    write, by_fate = TYPES[kind]
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    with refused("more than 3 rows"):
        read(write(by_fate["skipped"][:1] * 4))


@pytest.mark.parametrize("kind", TOOLS)
def test_a_tools_file_is_imported_in_admin_and_then_known_to_the_command(
    admin_client, blitz, load, kind
):
    write, by_fate = TYPES[kind]
    content = write([by_fate["imported"][0], by_fate["skipped"][0]])
    file = SimpleUploadedFile("export", content.encode())
    url = admin_client.post("/admin/ratings/import/add/", {"format": blitz.pk, "file": file}).url
    run_jobs()
    assert "skipped" in admin_client.get(url).text
    admin_client.post(url, {"step": "confirm-0"})
    run_jobs()
    assert "1 row passed over as already imported" in load(content)
    assert Match.objects.count() == 1


def test_admin_asks_which_game_to_take(admin_client, blitz):
    file = SimpleUploadedFile("export", w.bgstats({}, {"gameRefId": 2}).encode())
    url = admin_client.post("/admin/ratings/import/add/", {"format": blitz.pk, "file": file}).url
    run_jobs()
    assert "set “Game or variant” to Mills" in admin_client.get(url).text
    admin_client.post(url, {"step": "preview", "only": "Golf"})
    run_jobs()
    assert "1 match of another game or variant skipped" in admin_client.get(url).text
