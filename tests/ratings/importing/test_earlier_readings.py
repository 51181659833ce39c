"""Rows that version 0.2.0 stored are recognised, though they are now read differently."""

import pytest

from ratings.models import Import, Match
from tests.commands import run

DAY = "2024-01-02"
GAME = f'[Date "{DAY}"]\n@[White "Ann"]\n[Black "Bob"]\n[Result "1-0"]\n\n1-0\n'
RACE = f"Race,Date,Name,Place\n1,{DAY},Ann,1\n1,{DAY},Bob,2\n1,{DAY},Cy,@"
TIMED = f"Date,Winner,Loser,@\n{DAY},Ann,Bob,18:00\n{DAY},Ann,Bob,19:00"
LONE = f"Date,Winner 1,Winner 2,Loser 1,Loser 2\n{DAY},Ann,Ann,Bob,Bo"


def standing():
    matches = Match.objects.filter(voided=False).order_by("ended_at")
    return [(match.ended_at.hour, match.participants.count()) for match in matches]


# With `then` in place of the @, a file is read today as it was read then.
@pytest.mark.parametrize(
    ("content", "then", "now", "anew"),
    [
        (RACE, "DNF", "DNS", [(0, 2)]),
        (RACE.replace("Race", "Match ID"), "DNF", "DNS", [(0, 2)]),
        (f"Date,P1,Pos 1,P2,Pos 2,P3,Pos 3\n{DAY},Ann,1,Bob,2,Cy,@", "DNF", "DNS", [(0, 2)]),
        (TIMED, "Note", "Uhrzeit", [(18, 2), (19, 2)]),
        (GAME, "", '[Time "18:00:00"]\n', [(18, 2)]),
        (LONE, "", "", [(0, 3)]),
    ],
)
def test_a_row_is_passed_over_until_a_sync_takes_its_new_reading(
    blitz, load, monkeypatch, content, then, now, anew
):
    with monkeypatch.context() as patch:
        patch.setattr("ratings.importing.tables.TableReader._once_each", lambda _, side: side)
        load(content.replace("@", then))
    before, file = standing(), content.replace("@", now)
    said = load(file, name="renamed")
    assert "now read differently" in said
    assert standing() == before != anew

    load(file, "--sync")
    assert standing() == anew
    said = load(file)
    assert "Imported 0 matches" in said
    assert "now read differently" not in said
    run("undo_import", blitz.path, Import.objects.latest("pk").pk)
    assert standing() == before


def test_a_sync_leaves_a_match_that_staff_have_voided_or_corrected(blitz, load):
    load(TIMED.replace("@", "Note"))
    voided, corrected = Match.objects.order_by("pk").values_list("external_id", flat=True)
    run("void_matches", blitz.path, "--match", voided, "--reason", "Cheated")
    run(
        "fix_match",
        blitz.path,
        "--match",
        corrected,
        "--result",
        "Bob=win",
        "--result",
        "Ann=loss",
        "--reason",
        "Mistyped",
    )
    assert "Imported 0 matches" in load(TIMED.replace("@", "Uhrzeit"), "--sync")
    assert standing() == [(0, 2)]
