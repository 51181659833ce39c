import json
import unicodedata

import pytest
from django.core.management import CommandError

from ratings.importing import storing
from ratings.models import AuditEntry, Event, Format, Game, Import, Match, Player
from tests.factories import (
    PlayerFactory,
    day,
    make_format,
    match_json,
    play,
    ratings_of,
)

HEADER = "Date,Winner,Loser\n"
ONE = HEADER + "2024-01-02,Ann,Bob\n"


def jsonl(*records):
    return "\n".join(map(json.dumps, records))


def test_a_preset_creates_the_format_and_the_matches_are_rated(load):
    assert "Imported 1 match into chess/blitz" in load(ONE, "--preset", "tiered")
    assert ratings_of(Format.objects.get()) == {"Ann": 1020, "Bob": 980}


def test_a_missing_format_or_file_is_refused(load):
    with pytest.raises(CommandError, match="--preset"):
        load(ONE)
    with pytest.raises(CommandError, match="not a valid format"):
        load(ONE, "--preset", "tiered", into="chess/no good")


def test_identical_rows_are_rematches(blitz, load):
    load(ONE + "2024-01-02,Ann,Bob\n")
    assert ratings_of(blitz) == {"Ann": 1038, "Bob": 962}


def test_an_import_sends_one_event_and_is_audited(blitz, load):
    load(ONE + "2024-01-03,Ann,Cy\n")
    [event] = Event.objects.exclude(type="ratings.corrected")
    assert (event.type, event.data["added"]) == ("matches.imported", 2)
    assert AuditEntry.objects.get().action == "import matches"


def test_bad_rows_are_all_listed_and_nothing_is_stored_not_even_the_format(load, said):
    rows = ONE + "soon,Ann,Bob\n2099-01-01,Cy,Dee\n"
    with pytest.raises(CommandError, match=r"line 3, column Date.*--skip-bad-rows"):
        load(rows, "--preset", "tiered")
    assert "line 4, column date: is more than five minutes in the future" in said.getvalue()
    assert not Game.objects.exists()
    assert not Player.objects.exists()

    assert "2 bad rows skipped" in load(rows, "--preset", "tiered", "--skip-bad-rows")
    assert set(Player.objects.values_list("name", flat=True)) == {"Ann", "Bob"}


def test_a_failure_while_storing_leaves_nothing(load, monkeypatch):
    monkeypatch.setattr(storing, "emit", None)
    with pytest.raises(TypeError):
        load(ONE, "--preset", "tiered")
    assert not any(model.objects.exists() for model in (Game, Import, Match, Player))


def test_what_the_log_would_refuse_is_listed_by_line(load, said):
    play(make_format(preset="community"), "ann", "bob", id="taken")
    rows = jsonl(
        match_json(duration=None),
        match_json({"player": "ann", "ai_level": 1}),
        match_json({"player": "bot", "ai_level": 1, "owner": "bot"}),
        match_json("cy", id="taken"),
        match_json(id="twice"),
        match_json("cy", id="twice"),
    )
    with pytest.raises(CommandError):
        load(rows)
    for expected in (
        "line 1, column duration: is required",
        "line 2, column participants[0]: 'ann' is a human",
        "line 3, column participants[0]: 'bot' is an AI",
        "line 4, column id: 'taken' is the ID of another match",
        "line 6, column id: 'twice' is also the ID of line 5",
    ):
        assert expected in said.getvalue()
    assert "Imported 1 match" in load(rows, "--skip-bad-rows")


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
def test_the_report_says_how_many_matches_are_excluded_and_why(blitz, load, dry_run):
    rows = "Date,Winner,Loser,Kind\n2024-01-02,Ann,Bob,\n"
    rows += "2024-01-02,Ann,ann,casual\n2024-01-02,Ann,Bob,casual"
    report = load(rows, *dry_run)
    assert "2 matches excluded" in report
    assert "an unrated kind of match: 2\n  a player took part twice: 1" in report


def test_a_dry_run_shows_the_reading_the_new_players_and_the_top_ten(load):
    report = load(ONE, "--preset", "tiered", "--dry-run")
    assert "line 2: 02 Jan 2024, Ann beat Bob" in report
    assert "2 new players:\n  Ann, Bob" in report
    assert "1. Ann  1020\n  2. Bob  980" in report
    assert not Game.objects.exists()
    assert not Player.objects.exists()


def test_a_dry_run_foretells_the_table_of_a_format_in_play(load):
    format = make_format(preset="skill")
    play(format, "old", "older", at=day(-900))
    play(format, "Bob", {"player": "bot", "ai_level": 5}, "loss", at=day(0))
    report = load(ONE, "--dry-run")
    assert Match.objects.count() == 2
    load(ONE)
    assert ratings_of(format)["Bob"] == 961
    assert "1. old  1020\n  1. Ann  1020\n  3. older  980\n  4. Bob  961\n" in report


def test_names_match_whatever_their_case_spaces_or_unicode_form(blitz, load):
    PlayerFactory(external_id="José")
    PlayerFactory(external_id="steam:7", name="Mira")
    decomposed = unicodedata.normalize("NFD", "JOSÉ")
    load(f"{HEADER}2024-01-02,{decomposed} ,Ann Lee\n2024-01-03,ann  lee,mira\n")
    assert set(ratings_of(blitz)) == {"José", "Ann Lee", "steam:7"}


def test_ids_in_json_are_exact(blitz, load):
    load(jsonl(match_json("Ann", "ann")))
    assert ratings_of(blitz) == {"Ann": 1020, "ann": 980}


def test_a_name_that_fits_two_players_is_a_bad_row(blitz, load):
    play(blitz, "ANN", "ann")
    with pytest.raises(CommandError, match="'ANN' or 'ann'"):
        load(ONE)


def test_an_account_does_not_get_results_by_its_name(blitz, load):
    PlayerFactory(external_id="account:1", name="Ann")
    assert "'Ann' and 'Ann'" in load(ONE)
    assert set(ratings_of(blitz)) == {"Ann", "Bob"}


def test_near_duplicates_are_pointed_out_and_not_merged(blitz, load):
    PlayerFactory(external_id="Jonathan")
    report = load(
        f"{HEADER}2024-01-02,Jonathon,Zoë\n2024-01-02,Zoe,Ann Lee\n"
        '2024-01-02,"Lee, Ann",Team 1\n2024-01-02,Team 2,Bob\n'
    )
    alike = [line.strip() for line in report.splitlines() if "' and '" in line]
    assert alike == ["'Jonathon' and 'Jonathan'", "'Zoe' and 'Zoë'", "'Lee, Ann' and 'Ann Lee'"]
    assert len(ratings_of(blitz)) == 8


def test_a_file_without_the_durations_that_a_format_needs_is_told_so_once(load, said):
    table = "Date,Winner,Loser\n2024-01-02,Ann,Bob\n2024-01-03,Ann,Bob"
    with pytest.raises(CommandError, match=r"has no durations.*--column duration"):
        load(table, "--preset", "community")
    assert "bad row" not in said.getvalue()


def test_skipping_bad_rows_is_not_suggested_if_it_would_leave_nothing(load, said):
    with pytest.raises(CommandError, match=r"Correct the file\.$"):
        load("Date,Winner,Loser\nsoon,Ann,Bob", "--preset", "tiered")
    assert "--skip-bad-rows" not in said.getvalue()


def test_the_top_ten_has_players_in_placement_whom_the_file_does_not_touch(load):
    load("Date,Winner,Loser\n2024-01-02,Zoe,Ann", "--preset", "club")
    said = load("Date,Winner,Loser\n2024-02-02,Bob,Cy", "--dry-run", name="next.csv")
    assert "Zoe" in said.partition("The top ten would be")[2]
