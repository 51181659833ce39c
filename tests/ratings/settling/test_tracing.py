"""A correction costs what it changes, and still equals a replay from nothing."""

import random
from functools import partial
from unittest import mock

import pytest

from ratings.corrections.fixing import Fix, fix_match, preview_fix
from ratings.corrections.voiding import preview_void, void_matches
from ratings.engine.moments import to_moment
from ratings.journal.dirty_marks import mark_dirty
from ratings.live.results import report_results
from ratings.matches.storing import store_results
from ratings.models import Cause, DirtyMark, Standing
from ratings.settling import verify
from ratings.settling.replay import Replay
from ratings.settling.settle import settle
from ratings.settling.verify import verify_ratings
from seasons import closing
from seasons.closing import close_season
from seasons.schedule import create_season
from tests.factories import START, day, make_format, ratings_of, record, report
from tests.work import work_done_by

NOW = day(40)
SIGNED = {"actor": "kim", "reason": "Why", "now": NOW}


def ratings():
    return {(s, p): r for s, p, r in Standing.objects.values_list("scope", "player", "rating")}


@pytest.mark.parametrize(
    ("preset", "rules"),
    [
        (
            "tiered",
            {"k_schedule": 6, "decay_enabled": True, "decay_grace_days": 1, "decay_floor": 0},
        ),
        ("community", {"k_schedule": 8, "pair_limit": {"matches": 1, "hours": 200}}),
        ("club", {"start_deviation": 50, "min_deviation": 48, "season_carry": 0.5}),
    ],
)
def test_traced_corrections_are_exact_and_as_previewed(db, preset, rules):
    dice, format = random.Random(preset), make_format(preset=preset, **rules)
    for slug, starts, ends in ("one", 5, 15), ("two", 15, 28):
        create_season(
            game=format.game, slug=slug, starts_at=day(starts), ends_at=day(ends), now=START
        )

    def any_result():
        pair = (f"p{n}" for n in dice.sample(range(40), 2))
        return report(*pair, dice.choice(["win", "loss", "draw"]), at=day(dice.randrange(120) / 4))

    record(format, *(any_result() for _ in range(400)), now=NOW)
    with (
        mock.patch("ratings.settling.trace.COST", 0.01),
        mock.patch("ratings.settling.trace._AHEAD", 3),
        mock.patch("ratings.settling.settle._settle_the_tail", return_value=False),
    ):
        for match in dice.sample(list(format.matches.order_by("pk")), 9):
            before = ratings()
            with mock.patch.object(Replay, "play", side_effect=AssertionError("It scanned.")):
                if match.pk % 2:
                    change = {"format": format, "match_ids": [match.pk]}
                    preview = preview_void(**change, now=NOW)
                    void_matches(**change, **SIGNED)
                else:
                    change = {"match": match, "fix": Fix(ended_at=day(dice.randrange(30)))}
                    preview = preview_fix(**change, now=NOW)
                    fix_match(**change, **SIGNED)
                settle(format, NOW)
                after = ratings()
                record(format, any_result(), any_result(), now=NOW)
            assert preview.ratings_moved == sum(
                before.get(k) != after.get(k) for k in before | after
            )
            assert verify_ratings(format, NOW).examples == []


def test_a_late_result_costs_the_same_however_many_unrelated_matches_follow(blitz):
    def cost(size, name):
        record(blitz, *(report(f"w{n}", f"l{n}", at=day(9)) for n in range(size)))
        late = [report(name, f"{name}2", at=day(1))]
        work = work_done_by(lambda: report_results(format=blitz, reports=late, now=NOW))
        assert ratings_of(blitz)[name] == 1020
        return work

    assert cost(100, "ann") * 2 > cost(6000, "bob")


def test_a_check_ends_although_a_void_slips_in_after_every_settling(blitz):
    keys = iter(record(blitz, *(report(at=day(n)) for n in range(3))).match_ids)
    void_matches(format=blitz, match_ids=[next(keys)], **SIGNED)

    def settle_then_void(real, *arguments):
        real(*arguments)
        void_matches(format=blitz, match_ids=[next(keys)], **SIGNED)

    both = {
        name: partial(settle_then_void, getattr(verify, name))
        for name in ("settle", "settle_under_lock")
    }
    with mock.patch.multiple(verify, **both):
        assert verify_ratings(blitz, NOW).examples == []
    assert DirtyMark.objects.count() == 1


def test_a_season_closes_although_late_results_keep_coming(blitz):
    season = create_season(game=blitz.game, slug="s", starts_at=START, ends_at=day(9), now=START)
    late = (report(at=day(1)) for _ in range(5))

    def settle_then_report(*arguments, real=closing.settle_under_lock):
        real(*arguments)
        store_results(format=blitz, reports=[next(late)], now=NOW)

    with mock.patch.object(closing, "settle_under_lock", settle_then_report):
        close_season(season, **SIGNED)
    assert season.snapshots.get().rows.count() == 2


def test_a_mark_that_names_no_matches_is_scanned_for(blitz):
    record(blitz, *(report(f"w{n}", f"l{n}", at=day(n)) for n in range(60)))
    blitz.matches.filter(ended_at=day(0)).update(voided=True)
    mark_dirty(blitz.pk, to_moment(day(0)), Cause.VOID, NOW)
    settle(blitz, NOW)
    assert "w0" not in ratings_of(blitz)
