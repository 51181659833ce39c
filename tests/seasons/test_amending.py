from functools import partial
from unittest import mock

import pytest
from django.core.management import CommandError

from ratings.corrections.fixing import Fix, fix_match
from ratings.messages.refusals import Refusal
from ratings.settling.settle import settle
from seasons.closing import amend_season, preview_amendments
from seasons.models import Freshness, Season, Snapshot
from seasons.staleness import stale_seasons
from seasons.tasks import turn_seasons
from tests.admin_actions import choose, list_url, preview_and_apply
from tests.commands import run
from tests.factories import day, make_format, play, record, report
from tests.pages.helpers import text
from tests.seasons.helpers import SIGNED, add_season, hide, ranks


@pytest.fixture
def spring(blitz):
    """Closed, with ann above bob."""
    add_season(blitz)
    play(blitz, id="final", at=day(11))
    turn_seasons(day(21))
    return Season.objects.get()


def set_final(format, *results):
    fix_match(
        match=format.matches.get(external_id="final"), fix=Fix(results), now=day(22), **SIGNED
    )
    settle(format, day(22))


def is_stale():
    turn_seasons(day(23))
    return stale_seasons().exists()


def test_staff_are_told_of_a_stale_snapshot_until_they_amend_it(admin_client, blitz, spring):
    def told():
        turn_seasons(day(23))
        urls = ["/admin/", list_url(Season), f"{list_url(Season)}{spring.pk}/change/"]
        return {"corrected since" in admin_client.get(url).text for url in urls}

    assert told() == {False}
    set_final(blitz, "loss", "win")  # which leaves the distribution as it was
    assert told() == {True}
    preview, _ = preview_and_apply(partial(choose, admin_client, "amend", spring))
    assert "2 lines of the final standings would change" in text(preview)
    assert "ann 1020 (1-0-0) 980 (0-1-0)" in text(preview)
    assert (told(), ranks(blitz)) == ({False}, [(1, "bob"), (2, "ann")])
    assert "already agree" in choose(admin_client, "amend", spring, step="apply", reason="x").text


def test_a_correction_that_is_taken_back_leaves_nothing_stale(blitz, spring):
    set_final(blitz, "loss", "win")
    assert is_stale()
    set_final(blitz, "win", "loss")
    assert not is_stale()


@pytest.mark.parametrize("path", ["chess/blitz", "chess/rapid"])
def test_a_late_result_makes_a_season_stale_even_in_a_format_added_since(blitz, spring, path):
    format = blitz if path == blitz.path else make_format(path)
    assert not is_stale()
    play(format, "cy", "dee", at=day(12))
    assert is_stale()
    amend_season(spring, now=day(23), **SIGNED)
    assert not is_stale()


def test_hiding_and_showing_leave_nothing_to_amend(blitz, spring):
    for hidden in True, False:
        hide(blitz, "ann", hidden=hidden)
        assert not is_stale()
        with pytest.raises(Refusal, match="already agree"):
            amend_season(spring, now=day(23), **SIGNED)


def test_a_snapshot_from_before_staleness_was_tracked_is_compared_once(blitz, spring):
    set_final(blitz, "loss", "win")
    Freshness.objects.all().delete()
    assert is_stale()


def test_neither_live_results_nor_admin_s_pages_cause_a_comparison(admin_client, blitz, spring):
    play(blitz, at=day(22))
    with mock.patch("seasons.staleness.differences") as compare:
        assert not is_stale()
        set_final(blitz, "loss", "win")
        for url in "/admin/", list_url(Season):
            assert admin_client.get(url).status_code == 200
    compare.assert_not_called()


def test_an_amendment_publishes_only_what_was_previewed(admin_client, blitz, spring):
    record(blitz, *(report(f"w{n}", f"l{n}", at=day(12)) for n in range(12)))
    previewed = preview_amendments(spring, now=day(22))
    page = choose(admin_client, "amend", spring).context["preview"]
    assert choose(admin_client, "amend", spring).context["preview"] == page

    play(blitz, "l0", "l1", "draw", at=day(13))  # too far down to be among the examples
    assert choose(admin_client, "amend", spring).context["preview"] != page
    with pytest.raises(Refusal, match="changed since the preview"):
        amend_season(spring, now=day(23), previewed=previewed, **SIGNED)
    assert Snapshot.objects.count() == 1


def test_a_dry_run_shows_the_amendment_and_publishes_nothing(blitz, spring):
    play(blitz, "cy", "bob", at=day(12))
    assert "cy: unlisted to 1019 (1-0-0)" in run("amend_season", "chess", "spring", "--dry-run")
    with pytest.raises(CommandError, match="--reason"):
        run("amend_season", "chess", "spring")
    assert Snapshot.objects.count() == 1
