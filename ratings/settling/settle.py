"""`settle`, the one writer of ratings.

It takes the format's lock, replays what the dirty marks reach, writes the rows that differ, and
clears only the marks that it read. A live result is simply the case with nothing after it.
Call these functions outside any transaction.
"""

import marshal
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.db.models import Sum

from ratings import db
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.journal.dirty_marks import (
    Mark,
    changed_matches,
    clear_marks,
    earliest,
    mark_dirty,
    read_marks,
)
from ratings.journal.signals import unfinished_import_found
from ratings.models import (
    Cause,
    Format,
    RatingChange,
    RatingCount,
    Settlement,
    Standing,
    Verdict,
)
from ratings.settling import log, trace
from ratings.settling.announcing import Announcer
from ratings.settling.comparison import Comparison, miscounts, must_recheck_decay
from ratings.settling.log import (
    END,
    Page,
    Setup,
    best_start,
    count_matches,
    ends_within,
    read_pages,
    read_setup,
)
from ratings.settling.memory import sparing_pages_from_collection
from ratings.settling.replay import Replay, Step
from ratings.settling.rewrite import Rewrite
from ratings.settling.rows import VerdictRow
from ratings.tables.versions import new_version

#: How long a request waits for another to finish rating.
LOCK_WAIT_SECONDS = 0.25
#: A replay that rewrites more rows than this commits in pieces, to let results in between.
ROWS_PER_COMMIT = 15_000

#: Told how much of some long work is done, and of how much.
OnProgress = Callable[[int, int], None]


def ladder_lock(format: Format, wait_seconds: float | None = None) -> AbstractContextManager[bool]:
    """While this is held, the format's ratings stand still. Results are still accepted."""
    return db.lock(f"ladder-{format.pk}", wait_seconds)


def settle(format: Format, now: datetime, progress: OnProgress | None = None) -> None:
    """Bring the format's ratings up to date, decay included, however long that takes."""
    with ladder_lock(format):
        settle_under_lock(format, now, progress)


def settle_under_lock(format: Format, now: datetime, progress: OnProgress | None = None) -> None:
    marks = read_marks(format.pk)
    setup = read_setup(format.pk)  # after the marks, so that it has every change they announce
    if setup.has_unfinished_import:
        unfinished_import_found.send(Format, format=format, now=now)
        marks, setup = read_marks(format.pk), read_setup(format.pk)
    until = setup.decayed_until
    if setup.rulebook.has_decay:
        until = max(until, to_moment(now))
    if marks or until > setup.decayed_until or _ranked_from(setup, now) != setup.ranked_from:
        if _settle_the_tail(setup, marks, until, now):
            return
        since = earliest(marks)
        if not _trace(format, marks, until, now, count_matches(format.pk, since) // trace.COST):
            replay = Replay(setup, best_start(format.pk, since))
            _Settling(replay, marks, until, now, progress).scan(read_pages(format.pk, replay.since))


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
    """
    with ladder_lock(format, LOCK_WAIT_SECONDS if patient else 0) as won:
        if not won:
            return False
        marks = read_marks(format.pk)
        if not any(mark_id in (None, mark.id) for mark in marks):
            return True
        setup = read_setup(format.pk)
        if setup.has_unfinished_import or _must_recheck_many_standings(setup, marks, now):
            return False
        until = setup.decayed_until
        return (
            _settle_the_tail(setup, marks, until, now)
            or _trace(format, marks, until, now, budget=log.PAGE_SIZE // trace.COST)
            or _settle_the_tail(setup, marks, until, now, size=log.PAGE_SIZE)
        )


def _settle_the_tail(
    setup: Setup, marks: list[Mark], until: Moment, now: datetime, size: int | None = None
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
        _Settling(Replay(setup, since), marks, until, now).scan([page])
    return page.ends == END


def _trace(format: Format, marks: list[Mark], until: Moment, now: datetime, budget: int) -> bool:
    """Follow what the changed matches reach, unless they are unknown or it is over `budget`."""
    if changed_matches(marks) is None:
        return False
    with db.snapshot():
        marks, setup = read_marks(format.pk), read_setup(format.pk)
        changed = changed_matches(marks)
        if changed is None or must_recheck_decay(setup, {mark.cause for mark in marks}):
            return False
        traced = trace.Trace(setup, earliest(marks))
        step = traced.run(changed, budget)
    if step:
        _Settling(traced, marks, until, now).run([step])
    return step is not None


def _ranked_from(setup: Setup, now: datetime) -> int:
    return setup.rulebook.at(to_moment(now)).ranked_from


def _must_recheck_many_standings(setup: Setup, marks: list[Mark], now: datetime) -> bool:
    if _ranked_from(setup, now) != setup.ranked_from:
        scope_ids = [setup.all_time_id, *(season.scope_id for season in setup.seasons)]
    elif must_recheck_decay(setup, {mark.cause for mark in marks}):
        scope_ids = [season.scope_id for season in setup.seasons if season.ends >= earliest(marks)]
    else:
        return False
    counts = RatingCount.objects.filter(scope__in=scope_ids).aggregate(
        total=Sum("players", default=0)
    )
    return counts["total"] > log.PAGE_SIZE


class _Settling:
    """One run of `settle`."""

    def __init__(
        self,
        replay: Replay,
        marks: list[Mark],
        until: Moment,
        now: datetime,
        progress: OnProgress | None = None,
    ) -> None:
        self.replay, self.setup = replay, replay.setup
        self.until, self.now, self.progress = until, now, progress
        thorough = earliest(marks) == BEGINNING
        self.comparison = Comparison(
            replay, marks, until, to_moment(now), thorough, _ranked_from(self.setup, now)
        )
        self.pending = Rewrite()
        self.clearing = [mark.id for mark in marks]
        self.is_in_pieces = False
        self.to_replay = 0
        self.announcer = Announcer(self.setup, self.comparison.causes, now)

    def scan(self, pages: Iterable[Page]) -> None:
        self.run(self._scanned(pages))

    @sparing_pages_from_collection()
    def run(self, steps: Iterable[Step]) -> None:
        for rewrite in self._rewrites(steps):
            if len(self.pending) >= ROWS_PER_COMMIT:
                self._commit_piece()
            self.pending.extend(rewrite)
        if Cause.REPAIR in self.comparison.causes:
            self._commit_piece()
            for scope_id in self.replay.records:
                self.pending.extend(miscounts(scope_id))

        with transaction.atomic():
            self._write_pending()
            clear_marks(self.clearing)
            self.announcer.finish()
            if self.until > self.setup.decayed_until or self.to_replay:
                self._update_settlement(
                    decayed_until=to_datetime(self.until), replayed=0, to_replay=0
                )
            if self.comparison.ranked_from != self.setup.ranked_from:
                self._update_settlement(ranked_from=self.comparison.ranked_from)
        if self.is_in_pieces:
            db.refresh_statistics(Verdict, RatingChange, Standing)

    def _rewrites(self, steps: Iterable[Step]) -> Iterator[Rewrite]:
        """Changes, then standings, and first verdicts last, as a verdict marks a match as rated."""
        first_verdicts: list[bytes] = []  # a page each, packed: an import brings millions
        for rewrite in map(self.comparison.of_step, steps):
            first_verdicts.append(marshal.dumps(list(map(tuple, rewrite.first_verdicts))))
            yield replace(rewrite, first_verdicts=[])
        if self.comparison.history_changed:
            # The replay may have read corrections that were made after it began.
            self.comparison.notices.add_causes(
                {mark.cause for mark in read_marks(self.setup.format_id)}
            )
        yield from self.comparison.of_standings()
        for packed in first_verdicts:
            yield Rewrite(first_verdicts=list(map(VerdictRow._make, marshal.loads(packed))))

    def _scanned(self, pages: Iterable[Page]) -> Iterator[Step]:
        replayed = 0
        for page in pages:
            yield self.replay.step(page)
            replayed += len(page.matches)
            if page.ends != END and not self.to_replay:
                self.to_replay = count_matches(self.setup.format_id, self.replay.since)
            if self.to_replay:
                self._update_settlement(replayed=replayed, to_replay=self.to_replay)
                if self.progress:
                    self.progress(replayed, self.to_replay)

    def _commit_piece(self) -> None:
        with transaction.atomic():
            if not self.is_in_pieces:
                # Until the last piece, standings and changes disagree, and cannot be rewound.
                # If this run dies, the mark makes the next one replay from nothing, which finds
                # these pieces already right.
                format_id = self.setup.format_id
                self.clearing.append(mark_dirty(format_id, BEGINNING, Cause.RESULT, self.now))
            self.is_in_pieces = True
            self._write_pending()
        db.let_others_write()

    def _write_pending(self) -> None:
        self.announcer.before_writing(self.pending)
        self.pending.write()
        if (
            self.pending.standings
            or self.pending.stale_standings
            or Cause.REPAIR in self.comparison.causes
        ):
            new_version(self.setup.format_id)
        self.pending = Rewrite()

    def _update_settlement(self, **values: object) -> None:
        Settlement.objects.filter(format_id=self.setup.format_id).update(**values)
