"""`settle`, the one writer of ratings.

It takes the format's lock, replays what the dirty marks reach, writes the rows that differ, and
clears only the marks that it read. A live result is simply the case with nothing after it.
Unless they say otherwise, call these functions outside any transaction.
"""

from datetime import datetime
from functools import partial

from django.db.models import Sum

from ratings.engine.moments import BEGINNING, Moment, to_moment
from ratings.journal.dirty_marks import Mark, changed_matches, earliest, read_marks
from ratings.journal.signals import unfinished_import_found
from ratings.models import Format, RatingCount
from ratings.settling import log, trace
from ratings.settling.aside import near_the_end, new_results, set_frontier, work_aside
from ratings.settling.comparison import must_recheck_decay
from ratings.settling.locks import ladder_lock, rating_lock, replay_lock
from ratings.settling.log import (
    END,
    Setup,
    best_start,
    count_matches,
    ends_within,
    read_pages,
    read_setup,
)
from ratings.settling.replay import Replay
from ratings.settling.run import OnProgress, Run

__all__ = ["OnProgress", "ladder_lock", "settle", "settle_if_quick", "settle_under_lock"]

#: How long a request waits for another to finish rating.
LOCK_WAIT_SECONDS = 0.25


def settle(
    format: Format,
    now: datetime,
    progress: OnProgress | None = None,
    wait_seconds: float | None = None,
) -> None:
    """Bring the format's ratings up to date, decay included, however long that takes.

    It does nothing if another replay is still under way after `wait_seconds`.
    """
    with replay_lock(format, wait_seconds) as won:
        if not won:
            return
        with rating_lock(format):
            marks = read_marks(format.pk)
            setup = read_setup(format.pk)
            if marks and _settle_quickly(setup, marks, _decay_until(setup, now), now):
                return
            if (setup := set_frontier(setup, marks, now)).frontier is None:
                settle_under_lock(format, now, progress)
                return
        work_aside(format, setup, marks, now, progress)
        if _decay_until(setup, now) > setup.decayed_until:
            with rating_lock(format):
                setup = read_setup(format.pk)
                if setup.frontier is None and setup.ranked_from == setup.ranked_from_at(now):
                    _settle_the_tail(setup.as_shown(), [], _decay_until(setup, now), now)


def settle_under_lock(format: Format, now: datetime, progress: OnProgress | None = None) -> None:
    """`settle`, for a caller who holds `ladder_lock`. No result is rated meanwhile."""
    marks = read_marks(format.pk)
    setup = read_setup(format.pk)  # after the marks, so that it has every change they announce
    if setup.has_unfinished_import:
        unfinished_import_found.send(Format, format=format, now=now)
        marks, setup = read_marks(format.pk), read_setup(format.pk)
    until, since = _decay_until(setup, now), earliest(marks)
    if marks or until > setup.decayed_until or setup.ranked_from_at(now) != setup.ranked_from:
        if _settle_the_tail(setup, marks, until, now):
            return
        if not _trace(format.pk, marks, until, now, count_matches(format.pk, since) // trace.COST):
            replay = Replay(setup, best_start(format.pk, since))
            matches = count_matches(format.pk, replay.since)
            run = Run(
                replay, marks, until, now, matches if matches >= log.PAGE_SIZE else 0, progress
            )
            run.whole(map(replay.step, read_pages(format.pk, replay.since)))
            run.refresh_statistics()


def settle_if_quick(
    format: Format,
    now: datetime,
    *,
    mark_id: int | None = None,
    patient: bool = True,
) -> bool:
    """Settle a small backlog, and say whether nothing is left to wait for.

    With a `mark_id`, there is nothing to do once another caller has cleared that mark. So under
    load, one caller rates the results of all who waited for the lock. Decay is left to the workers.
    Where long work is waiting or under way, only the new results are rated.
    """
    with rating_lock(format, LOCK_WAIT_SECONDS if patient else 0) as won:
        if not won:
            return False
        marks = read_marks(format.pk)
        if not any(mark_id in (None, mark.id) for mark in marks):
            return True
        setup = read_setup(format.pk)
        if _settle_quickly(setup, marks, setup.decayed_until, now):
            return True
        rated = _rate_past_the_frontier(set_frontier(setup, marks, now), marks, now)
        return any(mark.id == mark_id for mark in rated)


def rate_new_results(format: Format, now: datetime) -> bool:
    """In the caller's transaction and under `rating_lock`, if only results near the end wait."""
    marks, setup = read_marks(format.pk), read_setup(format.pk)
    return (
        marks == new_results(marks)
        and setup.frontier is None
        and not setup.has_unfinished_import
        and setup.ranked_from == setup.ranked_from_at(now)
        and _settle_the_tail(setup, marks, setup.decayed_until, now)
    )


def _settle_quickly(setup: Setup, marks: list[Mark], until: Moment, now: datetime) -> bool:
    if (
        setup.frontier is not None
        or setup.has_unfinished_import
        or _must_recheck_many_standings(setup, marks, now)
    ):
        return False
    return (
        _settle_the_tail(setup, marks, until, now)
        or _trace(setup.format_id, marks, until, now, budget=log.PAGE_SIZE // trace.COST)
        or _settle_the_tail(setup, marks, until, now, size=log.PAGE_SIZE)
    )


def _rate_past_the_frontier(setup: Setup, marks: list[Mark], now: datetime) -> list[Mark]:
    """Returns the marks that it cleared. A result from before the frontier has to wait."""
    if setup.frontier is None or not (results := new_results(marks, setup.frontier)):
        return []
    rate = partial(
        _settle_the_tail, setup.as_shown(), until=setup.decayed_until, now=now, keeps_frontier=True
    )
    if rate(results):
        return results
    # One that is too late to be quick must not hold up the others.
    results = new_results(results, near_the_end(setup.format_id))
    return results if results and rate(results, size=log.PAGE_SIZE) else []


def _settle_the_tail(
    setup: Setup,
    marks: list[Mark],
    until: Moment,
    now: datetime,
    size: int | None = None,
    keeps_frontier: bool = False,
) -> bool:
    """Scan to the end of the log, if that is within `size` matches or, by default, very near."""
    if (since := earliest(marks)) == BEGINNING:
        return False
    if size is None:
        # The size is part of the SQL. Powers of two keep the prepared statements few.
        changed = len(changed_matches(marks) or ())
        size = min(log.PAGE_SIZE, 2 ** (trace.COST * (changed + 2)).bit_length())
    elif not ends_within(setup.format_id, since, size):
        return False
    page = next(read_pages(setup.format_id, since, size))
    if page.ends == END:
        replay = Replay(setup, since)
        Run(replay, marks, until, now).whole([replay.step(page)], keeps_frontier)
    return page.ends == END


def _trace(format_id: int, marks: list[Mark], until: Moment, now: datetime, budget: int) -> bool:
    if changed_matches(marks) is None or not (traced := trace.of_marks(format_id, budget)):
        return False
    Run(traced.replay, traced.marks, until, now).whole(traced.steps)
    return True


def _decay_until(setup: Setup, now: datetime) -> Moment:
    has_decay = setup.rulebook.has_decay
    return max(setup.decayed_until, to_moment(now)) if has_decay else setup.decayed_until


def _must_recheck_many_standings(setup: Setup, marks: list[Mark], now: datetime) -> bool:
    if setup.ranked_from_at(now) != setup.ranked_from:
        scope_ids = [setup.all_time_id, *(season.scope_id for season in setup.seasons)]
    elif must_recheck_decay(setup, {mark.cause for mark in marks}):
        scope_ids = [season.scope_id for season in setup.seasons if season.ends >= earliest(marks)]
    else:
        return False
    counts = RatingCount.objects.filter(scope__in=scope_ids).aggregate(
        total=Sum("players", default=0)
    )
    return counts["total"] > log.PAGE_SIZE
