"""Importing a file again: unchanged, grown, edited, or after an undo."""

import json
from unittest import mock

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.players import merge_players
from ratings.corrections.voiding import void_matches
from ratings.importing.undoing import preview_undo
from ratings.models import Import, Match, Player
from tests.commands import run
from tests.factories import day, make_format, match_json, play, ratings_of

ROWS = ["2024-01-13,Ann,Bob", "2024-01-13,Ann,Bob", "2024-01-13,Bob,Cy", "2024-01-13,Cy,Ann"]
BY_STAFF = {"actor": "staff", "reason": "Asked", "now": timezone.now()}

pytestmark = pytest.mark.usefixtures("blitz")


def table(*rows, header="Date,Winner,Loser"):
    return "\n".join([header, *rows])


def numbered(*rows):
    return table(*(f"{n},{row}" for n, row in enumerate(rows, 1)), header="ID,Date,Winner,Loser")


def as_json(*rows):
    cells = (row.split(",")[1:] for row in rows)
    return "\n".join(
        json.dumps(match_json({"player": winner, "name": winner}, loser, at=day(n), id=f"g{n}"))
        for n, (winner, loser) in enumerate(cells)
    )


def undo(import_=None):
    number = (import_ or Import.objects.last()).pk
    run("undo_import", "chess/blitz", number)


every_shape = pytest.mark.parametrize("shape", [table, numbered, as_json])


@every_shape
def test_the_same_file_adds_nothing_and_a_grown_one_only_what_is_new(load, shape):
    load(shape(*ROWS))
    assert "4 rows passed over" in load(shape(*ROWS))
    assert Import.objects.count() == 1
    assert "Imported 1 match" in load(shape(*ROWS, ROWS[0]))
    assert Match.objects.count() == 5


def test_a_renamed_and_resaved_copy_adds_nothing(load):
    load(table(*ROWS))
    rows = ["bob;ANN;13.01.2024;0:2"] * 2 + ["Bob;Cy;13.01.2024;1:0", "Cy;Ann;13.01.2024;3:1"]
    copy = table(*rows, header="Our league\nHome;Away;Date;Result").encode("utf-16")
    assert "Imported 0 matches" in load(copy, name="copy.txt")


@pytest.mark.parametrize("name", ["results.csv", "2025.csv"])
def test_another_years_file_is_no_edit_of_the_first(load, name):
    load(table(*ROWS))
    assert "Imported 4 matches" in load(table(*ROWS).replace("2024", "2025"), name=name)
    assert "Imported 0 matches" in load(table(*ROWS))


def test_two_files_that_both_number_their_rows_from_one_are_told_apart(load):
    load(numbered(*ROWS), name="2024.csv")
    later = numbered(*ROWS).replace("2024", "2025")
    with pytest.raises(CommandError, match="--column id=none"):
        load(later, "--sync", name="2025.csv")
    assert "Imported 4 matches" in load(later, "--column", "id=none", name="2025.csv")


@every_shape
@pytest.mark.parametrize(
    "rows",
    [[ROWS[0], "2024-01-13,Bob,Ann", *ROWS[2:]], ROWS[:-1], ["2024-01-13,Dee,Bob", *ROWS[1:]]],
    ids=["result edited", "row removed", "name edited"],
)
def test_a_changed_row_stops_the_import_until_it_is_synced(blitz, load, said, shape, rows):
    load(shape(*ROWS))
    before = ratings_of(blitz)
    with pytest.raises(CommandError, match="--sync"):
        load(shape(*rows), name="renamed.csv")
    assert "1 row imported earlier" in said.getvalue()
    assert " beat " in said.getvalue().partition("imported earlier")[2]
    assert Match.objects.count() == 4

    load(shape(*rows), "--sync", name="renamed.csv")
    fresh = make_format("chess/fresh")
    load(shape(*rows), into="chess/fresh")
    assert ratings_of(blitz) == ratings_of(fresh) != before
    assert blitz.matches.filter(voided=True).count() == 1
    assert "Imported 0 matches" in load(shape(*rows))
    run("verify_ratings")

    undo(blitz.imports.last())
    assert ratings_of(blitz) == before
    assert "Imported 0 matches" in load(shape(*ROWS))
    run("verify_ratings")


def test_an_edit_can_be_edited_back(blitz, load):
    load(table(ROWS[0]))
    load(table("2024-01-13,Bob,Ann"), "--sync")
    load(table(ROWS[0]), "--sync")
    assert ratings_of(blitz) == {"Ann": 1020, "Bob": 980}


def test_an_edit_to_the_rows_that_a_file_grew_by_is_noticed(load):
    load(table(*ROWS))
    load(table(*ROWS, "2024-02-01,Ann,Dee"))
    with pytest.raises(CommandError, match="lost 1 row"):
        load(table(*ROWS, "2024-02-02,Ann,Dee"), name="renamed.csv")


def test_a_file_that_gains_a_column_is_not_counted_twice(load):
    load(table(*ROWS))
    timed = table(*(f"{row},600" for row in reversed(ROWS)), header="Date,Winner,Loser,Duration")
    with pytest.raises(CommandError, match="lost 4 rows"):
        load(timed, name="timed.csv")


@pytest.mark.parametrize(
    ("rows", "first", "second"),
    [
        (table(*ROWS).replace("2024-01-13", "01/02/2024"), "--date-order=dmy", "--date-order=mdy"),
        ("Winner,Loser\nAnn,Bob\nBob,Cy\nCy,Ann", "--date=2024-01-01", "--date=2024-02-01"),
    ],
    ids=["date order", "no dates"],
)
def test_a_file_given_other_dates_is_not_counted_twice(load, rows, first, second):
    load(rows, first)
    with pytest.raises(CommandError, match="--sync"):
        load(rows, second, name="renamed.csv")


def test_a_file_that_only_overlaps_can_keep_the_rows_that_it_lacks(blitz, load):
    load(table(*ROWS))
    load(table(*ROWS[2:], "2024-02-01,Ann,Dee"), "--keep-missing")
    assert blitz.matches.filter(voided=False).count() == blitz.matches.count() == 5


@every_shape
def test_staffs_corrections_survive_another_import(blitz, load, shape):
    load(shape(*ROWS))
    void_matches(format=blitz, match_ids=[Match.objects.first().pk], **BY_STAFF)
    ann, cy = Player.objects.get(name="Ann"), Player.objects.get(name="Cy")
    merge_players(source=cy, into=ann, **BY_STAFF)
    assert "Imported 1 match" in load(shape(*ROWS, "2024-02-01,Cy,Dee"))
    assert set(ratings_of(blitz)) == {"Ann", "Bob", "Dee"}
    assert Match.objects.filter(voided=True).count() == 1


@every_shape
def test_an_anonymised_player_stays_so_even_in_new_rows(blitz, load, shape):
    load(shape(*ROWS))
    anonymise_player(player=(ann := Player.objects.get(name="Ann")), **BY_STAFF)
    assert "Imported 1 match" in load(shape(*ROWS, "2024-02-01,Ann,Cy"))
    assert set(Player.objects.values_list("name", flat=True)) == {"Anonymous", "Bob", "Cy"}
    assert ann.participations.count() == 4


def test_an_undo_leaves_what_was_there_before_and_the_file_can_come_again(blitz, load):
    play(blitz, "Ann", "Dee", at=day(0))
    load(table(*ROWS))
    imported = ratings_of(blitz)
    undo()
    assert ratings_of(blitz) == {"Ann": 1020, "Dee": 980}
    assert set(Player.objects.values_list("name", flat=True)) == {"Ann", "Dee"}
    assert Match.objects.count() == 1
    run("verify_ratings")
    with pytest.raises(CommandError, match="already been undone"):
        undo()
    load(table(*ROWS))
    assert ratings_of(blitz) == imported


def test_an_undo_keeps_a_player_who_has_played_since(blitz, load):
    load(table(*ROWS))
    play(blitz, "Cy", "Dee")
    undo()
    assert ratings_of(blitz) == {"Cy": 1020, "Dee": 980}


def test_a_sync_is_undone_before_the_import_that_it_changed(load):
    load(table(*ROWS))
    load(table(*ROWS[:3]), "--sync")
    with pytest.raises(CommandError, match="Undo that one first"):
        undo(Import.objects.first())
    assert not Import.objects.exclude(undone_at=None).exists()


def test_an_undo_without_a_number_lists_the_imports(load):
    load(table(*ROWS))
    with pytest.raises(CommandError, match=r"results.csv  \(4 added\)"):
        run("undo_import", "chess/blitz")


@every_shape
@pytest.mark.parametrize("options", [[], ["--keep-missing"]])
def test_an_undo_leaves_the_rows_that_a_later_file_holds_too(blitz, load, shape, options):
    load(shape(*ROWS[:2]), name="week1.csv")
    load(shape(*ROWS), *options, name="full.csv")
    with_everything = ratings_of(blitz)
    week, full = Import.objects.order_by("pk")
    assert preview_undo(import_=week, now=timezone.now()).ratings_moved == 0
    undo(week)
    assert (ratings_of(blitz), Match.objects.count()) == (with_everything, 4)
    undo(full)
    assert (Match.objects.count(), Player.objects.count()) == (0, 0)


def report_the_first_row(format):
    play(format, "Ann", "Bob", id="g0", at=day(0))


def test_an_undo_leaves_a_match_that_a_server_has_reported_too(blitz, load):
    load(as_json(*ROWS))
    report_the_first_row(blitz)
    assert preview_undo(import_=Import.objects.get(), now=timezone.now()).ratings_moved == 3
    undo()
    assert ratings_of(blitz) == {"Ann": 1020, "Bob": 980}
    run("verify_ratings")


def test_a_file_is_still_known_after_a_server_has_reported_one_of_its_rows(blitz, load):
    for rows in ROWS[:2], ROWS:
        load(as_json(*rows))
    report_the_first_row(blitz)
    for rows in ROWS[:2], ROWS:
        load(as_json(*rows), "--keep-missing")
    assert Import.objects.count() == 2


def test_a_file_that_only_joins_earlier_ones_holds_their_rows(load):
    later = "2024-02-01,Ann,Dee"
    for rows, name in (ROWS, "a.csv"), ([later], "b.csv"), ([*ROWS, later], "both.csv"):
        load(table(*rows), name=name)
    undo(Import.objects.first())
    assert Match.objects.count() == 5


def test_shared_rows_are_followed_when_a_new_row_is_slotted_between_them(load):
    load(table(*ROWS[1:]))
    load(table(ROWS[1], "2024-01-13,Dee,Cy", *ROWS[2:]))
    undo(Import.objects.first())
    assert Match.objects.count() == 4


@pytest.mark.parametrize("void_first", [True, False])
def test_restoring_a_player_does_not_bring_back_a_row_that_a_sync_removed(blitz, load, void_first):
    load(table(*ROWS))
    steps = [
        lambda: load(table(*ROWS[:3]), "--sync"),
        lambda: run("void_matches", "chess/blitz", "--player", "Ann", "--reason", "x"),
    ]
    for step in steps[:: -1 if void_first else 1]:
        step()
    run("restore_matches", "chess/blitz", "--player", "Ann", "--reason", "x")
    assert blitz.matches.filter(voided=False).count() == 3


def test_undoing_a_sync_leaves_void_what_staff_have_voided_since(blitz, load):
    load(table(*ROWS))
    load(table(*ROWS[:3]), "--sync")
    run("void_matches", "chess/blitz", "--player", "Cy", "--reason", "x")
    undo()
    assert set(ratings_of(blitz)) == {"Ann", "Bob"}


def test_an_import_that_fails_while_rating_says_that_it_is_stored(load, said):
    with (
        mock.patch("ratings.management.base.settle", side_effect=MemoryError),
        pytest.raises(CommandError, match="The change is stored"),
    ):
        load(table(*ROWS))
    assert "Imported 4 matches" in said.getvalue()
