"""A sheet is known again after the site's zone, a match or a name has changed."""

import pytest
from django.core.management import CommandError

from ratings.corrections.fixing import Fix, fix_match
from ratings.models import Import, Match
from tests.factories import day, play
from tests.matchmaking.helpers import player
from tests.ratings.importing.test_again import BY_STAFF, numbered, table, undo
from tests.ratings.importing.test_renamed import rename

pytestmark = [pytest.mark.usefixtures("blitz"), pytest.mark.parametrize("shape", [table, numbered])]

ROWS = ["2025-01-01,Ann,Bob", "2025-01-02 18:00,Bob,Cy", "2025-01-02 19:00,Bob,Cy"]
ROWS += ["2025-01-02 20:00Z,Bob,Cy", "2025-01-02 21:00Z,Bob,Cy"]
NEW = "2025-01-09,Cy,Ann"


@pytest.fixture
def moved(settings, load, shape):
    settings.TIME_ZONE = "Europe/Berlin"
    load(shape(*ROWS))
    settings.TIME_ZONE = "Europe/London"


@pytest.mark.parametrize("options", [[], ["--keep-missing"], ["--sync"]])
def test_old_rows_keep_their_zone_and_new_ones_take_the_sites(moved, load, shape, options):
    said = load(shape(*ROWS, NEW), *options)
    assert "Imported 1 match" in said
    assert "first imported in Europe/Berlin" in said
    assert Match.objects.latest("pk").ended_at == day(8)
    assert "Imported 0 matches" in load(shape(*ROWS, NEW), *options)
    undo(Import.objects.earliest("pk"))
    assert "Imported 0 matches" in load(shape(*ROWS, NEW), *options)
    assert list(Match.objects.values_list("voided", flat=True)) == [False] * 6


def test_a_real_edit_is_still_found_in_a_new_zone(moved, load, shape):
    edited = shape("2025-01-01,Bob,Ann", *ROWS[1:])
    with pytest.raises(CommandError):
        load(edited)
    load(edited, "--sync")
    assert (Match.objects.count(), Match.objects.filter(voided=True).count()) == (6, 1)


def test_a_corrected_time_stands_in_a_new_zone(moved, load, shape):
    fix_match(match=Match.objects.earliest("pk"), fix=Fix(ended_at=day(-3)), **BY_STAFF)
    assert "Imported 0 matches" in load(shape(*ROWS))


@pytest.mark.parametrize(
    ("fix", "row"),
    [
        (Fix(players={1: "Cat"}), "2025-01-01,Dan,Cat"),
        (Fix(results=["loss", "win"]), "2025-01-01,Eve,Dan"),
        (Fix(ended_at=day(3)), "2025-01-04,Dan,Eve"),
    ],
)
def test_a_row_that_was_corrected_as_its_match_was_is_passed_over(load, shape, fix, row):
    other = "2025-01-02,Cat,Eve"
    load(shape("2025-01-01,Dan,Eve", other))
    fix_match(match=Match.objects.earliest("pk"), fix=fix, **BY_STAFF)
    for options in [], ["--sync"]:
        assert "Imported 0 matches" in load(shape(row, other), *options)
    assert list(Match.objects.values_list("voided", flat=True)) == [False, False]


def test_a_same_day_answer_outlasts_a_renaming_and_a_new_zone(blitz, load, shape, settings):
    play(blitz, "Ann", "Bob", at=day(0, hours=18))
    load(shape("2025-01-01,Ann,Bob"), "--same-day", "same")
    rename(player("Ann"), "Annie")
    with pytest.raises(CommandError, match="--same-day"):
        load(table("2025-01-01 20:00,Annie,Bob"), name="other.csv")
    assert "Imported 0 matches" in load(shape("2025-01-01,Annie,Bob"))
    settings.TIME_ZONE = "Europe/Berlin"
    assert "Imported 0 matches" in load(shape("2025-01-01,Annie,Bob"))
    assert Match.objects.count() == 1
