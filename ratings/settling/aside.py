"""A long correction, or a new season, worked out while new results are still rated.

A *frontier* divides the log near its end. Results after it are rated as they come, from standings
that may yet be corrected. The replay has the log before it to itself:

1. It rewrites the verdicts up to the frontier, without `rating_lock`.
2. It switches standings over a few at a time, each under that lock, but not the standings of those
   who have played since the frontier.
3. If many results have come meanwhile, it moves the frontier on and does both again.
4. Under the lock, it replays the rest, and corrects whatever was rated from an outdated standing.

If it dies, the frontier stays, results are still rated, and the next run starts from nothing.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime

from ratings import db
from ratings.engine.moments import BEGINNING, FOREVER, Moment
from ratings.journal.dirty_marks import Mark, changed_matches, earliest, read_marks
from ratings.models import Cause, Format, Settlement
from ratings.settling import log, trace
from ratings.settling.locks import rating_lock
from ratings.settling.log import Setup, best_start, count_matches, ends_within, read_pages
from ratings.settling.memory import sparing_pages_from_collection
from ratings.settling.replay import Replay, Step
from ratings.settling.run import OnProgress, Run

#: Ratings wait for these, since so much changes that an answer in between would mean little.
_HOLD_THE_LOCK = {Cause.IMPORT, Cause.UNDO, Cause.RULES, Cause.REPAIR}
#: Results may come faster than they are replayed, so the chase has to end.
_MOST_ROUNDS = 6


def new_results(marks: Iterable[Mark], since: Moment = BEGINNING + 1) -> list[Mark]:
    return [m for m in marks if m.cause in (Cause.RESULT, Cause.RULING) and m.since >= since]


def set_frontier(setup: Setup, marks: list[Mark], now: datetime) -> Setup:
    """Under `rating_lock`. The setup returned has a frontier if the marks are to go aside."""
    if (
        any(mark.cause in _HOLD_THE_LOCK for mark in marks)
        or setup.has_unfinished_import
        or setup.ranked_from != setup.ranked_from_at(now)
    ):
        return setup._replace(frontier=None)
    if setup.frontier is not None:
        return setup
    # A mark at the beginning is from a replay that died. A backlog is best rated in its order.
    backlog = changed_matches(new_results(marks))
    if earliest(marks) == BEGINNING or backlog is None or len(backlog) > log.PAGE_SIZE // 2:
        return setup
    if (frontier := near_the_end(setup.format_id)) <= earliest(marks):
        return setup
    Settlement.objects.filter(format=setup.format_id).update(frontier=frontier)
    return setup._replace(frontier=frontier)


def near_the_end(format_id: int) -> Moment:
    """A moment that leaves room for results that are a little late, within one page of the end."""
    return log.end_of_last_but(format_id, log.PAGE_SIZE // 2)


@sparing_pages_from_collection()
def work_aside(
    format: Format, setup: Setup, marks: list[Mark], now: datetime, progress: OnProgress | None
) -> None:
    """Under `replay_lock` alone. Decay is left for afterwards."""
    frontier, since = setup.frontier, earliest(marks)
    assert frontier is not None
    steps: Iterable[Step]
    if traced := trace.of_marks(format.pk, count_matches(format.pk, since) // trace.COST, frontier):
        replay: Replay = traced.replay
        run, steps = Run(replay, traced.marks, setup.decayed_until, now), traced.steps
    else:
        with db.snapshot():
            replay = Replay(setup, min(frontier, best_start(format.pk, since)))
        to_replay = count_matches(format.pk, replay.since)
        run = Run(replay, marks, setup.decayed_until, now, to_replay, progress)
        steps = _scan(replay, replay.since, frontier)

    with run.first_verdicts:
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            run.write_verdicts(steps)
            _switch_standings(format, run, frontier)
            if not rounds_left or ends_within(format.pk, frontier, log.PAGE_SIZE):
                break
            with rating_lock(format):
                since, frontier = frontier, max(frontier, near_the_end(format.pk))
                Settlement.objects.filter(format=format).update(frontier=frontier)
            with db.snapshot():
                replay.rewind(since)
            steps = _scan(replay, since, frontier)
        with rating_lock(format):
            run.clearing += [mark.id for mark in new_results(read_marks(format.pk), frontier)]
            replay.rewind(frontier)
            run.write_verdicts(_scan(replay, frontier, FOREVER))
            run.write(run.comparison.of_standings())
            run.finish()
    run.refresh_statistics()


def _scan(replay: Replay, since: Moment, until: Moment) -> Iterator[Step]:
    for page in read_pages(replay.setup.format_id, since, until=until):
        with db.snapshot():
            replay.rewind_any_who_moved(page, until)
            step = replay.step(page)
        yield step


def _switch_standings(format: Format, run: Run, frontier: Moment) -> None:
    comparison, unseen = run.comparison, run.setup.unseen
    groups = comparison.groups_to_check(size=log.PAGE_SIZE // 2)
    # No result touches a season that is not yet shown.
    run.write(comparison.of_group(group, frontier) for group in groups if group.scope_id in unseen)
    run.commit_piece()
    for group in groups:
        if group.scope_id not in unseen:
            with rating_lock(format):
                run.commit_piece(comparison.of_group(group, frontier))
            db.let_others_write()
