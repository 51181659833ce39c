"""Rows whose matches were already typed in admin, recorded or reported."""

import json

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from matchmaking.reporting.reports import confirm_report, dispute_report, report_own_match
from ratings.corrections.anonymising import anonymise_player
from ratings.importing import removing
from ratings.matches.schema import MatchReport
from ratings.models import Import, Match, Player
from ratings.models.fixtures import Fixture
from tests.commands import run
from tests.factories import day, make_format, match_json, play, ratings_of, record
from tests.matchmaking.helpers import later, let_members_report, make_match, player
from tests.ratings.importing.test_again import BY_STAFF, numbered, table, undo

pytestmark = pytest.mark.usefixtures("blitz")

ROW, OTHER = "2025-01-01,Ann,Bob", "2025-01-02,Bob,Cy"
ENTERED = "1 row passed over as already typed in, recorded or reported"
both_tables = pytest.mark.parametrize("shape", [table, numbered])


@pytest.fixture
def evening(blitz):
    return play(blitz, "Ann", "Bob", at=day(0, hours=18))


@both_tables
def test_a_match_that_was_entered_is_passed_over_and_no_undo_or_sync_touches_it(blitz, load, shape):
    play(blitz, "Bob", "Ann", "loss", at=day(0))
    said = load(shape(OTHER, ROW))
    assert ENTERED in said
    assert "Imported 1 match" in said
    assert "already imported" not in said
    assert ENTERED in load(shape(OTHER, ROW))
    assert Import.objects.count() == 1
    load(shape(OTHER), "--sync")
    assert Match.objects.filter(voided=False).count() == 2
    undo()
    assert ratings_of(blitz) == {"Ann": 1020, "Bob": 980}


def test_json_under_another_id_is_passed_over(blitz, load, evening):
    assert ENTERED in load(json.dumps(match_json("Ann", "Bob", at=day(0, hours=18))))


def test_a_voided_cheaters_match_is_not_revived(blitz, load):
    play(blitz, "Ann", "Bob", at=day(0))
    run("void_matches", "chess/blitz", "--player", "Ann", "--reason", "Cheated")
    assert ENTERED in load(table(ROW))
    assert ratings_of(blitz) == {}


@pytest.mark.parametrize(
    "row",
    ["2025-01-01,Bob,Ann", "2025-01-01,Ann,Cy", "2025-01-02,Ann,Bob", "2024-12-31 23:59,Ann,Bob"],
)
def test_another_outcome_opponent_or_day_is_another_match(load, evening, row):
    assert "Imported 1 match" in load(table(row))


def test_another_formats_match_is_no_twin(load):
    play(make_format("chess/rapid"), "Ann", "Bob", at=day(0))
    assert "Imported 1 match" in load(table(ROW))


@pytest.mark.parametrize("options", [[], ["--dry-run"], ["--sync"], ["--skip-bad-rows"]])
def test_where_only_the_day_agrees_it_asks(load, said, evening, options):
    with pytest.raises(CommandError, match="--same-day same or --same-day different"):
        load(table(ROW, OTHER), *options)
    assert f"line 2: 01 Jan 2025, Ann beat Bob (match {evening} ended at 18:00" in said.getvalue()
    assert Match.objects.count() == 1


def test_the_day_is_the_sites(blitz, load, settings):
    settings.TIME_ZONE = "America/Los_Angeles"
    play(blitz, "Ann", "Bob", at=day(1, hours=3))
    assert "Imported 1 match" in load(table("2025-01-02,Ann,Bob"), name="other.csv")
    assert ENTERED in load(table(ROW), "--same-day", "same")


@both_tables
@pytest.mark.parametrize(("first", "second"), [("same", "different"), ("different", "same")])
def test_an_answer_holds_next_week_and_until_its_undo(blitz, load, evening, shape, first, second):
    load(shape(ROW), "--same-day", first)
    assert Match.objects.count() == (1 if first == "same" else 2)
    assert "Imported 1 match" in load(shape(ROW, OTHER))
    play(blitz, "Ann", "Bob", at=day(7, hours=18))
    load(shape(ROW, OTHER, "2025-01-08,Ann,Bob"), "--same-day", second)
    assert Match.objects.count() == 4
    for done in Import.objects.order_by("-pk"):
        undo(done)
    with pytest.raises(CommandError, match="--same-day"):
        load(shape(ROW))
    run("verify_ratings")


@pytest.mark.parametrize(("rows", "entered"), [(2, 1), (1, 2), (3, 2), (2, 2)])
@pytest.mark.parametrize("hours", [0, 18])
def test_each_match_stands_for_one_row(blitz, load, rows, entered, hours):
    for _ in range(entered):
        play(blitz, "Ann", "Bob", at=day(0, hours=hours))
    load(table(*[ROW] * rows), "--same-day", "same")
    assert "Imported 0 matches" in load(table(*[ROW] * rows))
    assert Match.objects.count() == max(rows, entered)


def test_a_second_game_is_not_asked_about_once_the_first_is_found(load, evening):
    assert "Imported 1 match" in load(table("2025-01-01 17:00,Ann,Bob", "2025-01-01 18:00,Ann,Bob"))


def test_the_nearest_row_is_the_twin(load, evening):
    load(table(*(f"2025-01-01 {hour}:05,Ann,Bob" for hour in (10, 18, 21))), "--same-day", "same")
    assert sorted(m.ended_at.hour for m in Match.objects.exclude(imported_by=None)) == [10, 21]


@both_tables
def test_a_later_fix_or_erasure_of_the_twin_stands(blitz, load, evening, shape):
    load(shape(ROW), "--same-day", "same")
    Match.objects.update(ended_at=day(5))
    anonymise_player(player=player("Ann"), **BY_STAFF)
    assert "Imported 1 match" in load(shape(ROW, "2025-02-01,Ann,Bob"))
    assert not Player.objects.filter(name="Ann").exists()


def test_another_files_row_of_the_same_id_is_not_taken_for_a_twin(load, evening):
    load(numbered(ROW), "--same-day", "same")
    assert "Imported 1 match" in load(numbered("2025-01-01,Cy,Di"), name="other.csv")


@both_tables
def test_a_row_that_is_edited_into_an_entered_match_counts_once(blitz, load, shape):
    play(blitz, "Ann", "Bob", at=day(0))
    load(shape("2025-01-01,Bob,Ann", OTHER))
    assert ENTERED in load(shape(ROW, OTHER), "--sync")
    assert "Imported 0 matches" in load(shape(ROW, OTHER))
    assert Match.objects.filter(voided=False).count() == 2


@pytest.mark.parametrize("is_disputed", [False, True])
def test_a_report_that_still_waits_is_a_twin(blitz, load, is_disputed):
    let_members_report(blitz)
    match = {"format": blitz, "match_id": make_match(blitz), "now": later(400)}
    report_own_match(player=player("ann"), outcome="won", **match)
    if is_disputed:
        dispute_report(player=player("bob"), objection="No", **match)
    sheet = table(f"{later(400):%F},ann,bob")
    assert ENTERED in load(sheet, "--same-day", "same")
    assert ENTERED in load(sheet)
    if not is_disputed:
        confirm_report(player=player("bob"), **match)
        assert ENTERED in load(sheet)
    assert (Fixture.objects.count(), Match.objects.filter(fixture=None).count()) == (1, 0)


def test_teams_agree_whatever_they_are_called(load):
    pairs = make_format("chess/pairs", team_size=2)
    seats = zip(["Di", "Bob", "Cy", "Ann"], ["x", "y", "x", "y"], [2, 1, 2, 1], strict=True)
    participants = [{"player": who, "team": team, "place": place} for who, team, place in seats]
    record(
        pairs, MatchReport.model_validate(match_json(at=day(0)) | {"participants": participants})
    )
    rows = "2025-01-01,Ann,Cy,Bob,Di", "2025-01-01,Ann,Bob,Cy,Di"
    said = load(table(*rows, header="Date,Winner 1,Winner 2,Loser 1,Loser 2"), into="chess/pairs")
    assert ENTERED in said
    added = Match.objects.exclude(imported_by=None).get().participants.filter(result="win")
    assert {seat.player.name for seat in added} == {"Ann", "Cy"}


def test_many_twins_are_stored_in_pieces_at_a_constant_cost(blitz, load, monkeypatch):
    def queries_for(days):
        record(blitz, *(MatchReport.model_validate(match_json(at=day(n))) for n in days))
        with CaptureQueriesContext(connection) as queries:
            load(table(*(f"{day(n):%F},ann,bob" for n in days)), name=f"{days}.csv")
        return len(queries)

    queries_for(range(2))
    assert queries_for(range(10, 13)) == queries_for(range(20, 50))
    monkeypatch.setattr(removing, "ROWS_AT_ONCE", 2)
    queries_for(range(60, 65))
    assert Import.objects.last().twin_rows.count() == 5
    assert not Match.objects.exclude(imported_by=None).exists()
