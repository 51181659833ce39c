"""`settle`, the one writer of ratings.

It takes the format's lock, replays the log from the earliest dirty moment, writes the rows
that differ, and clears only the marks that it read. A live result is simply the case with
nothing after it. Call these functions outside any transaction.
"""

import marshal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.db.models import Sum

from ratings import db
from ratings.dirty_marks import NO_MATCHES, Mark, clear_marks, mark_dirty, read_marks
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.models import (
    Cause,
    Format,
    RatingChange,
    RatingCount,
    Settlement,
    Standing,
    Verdict,
)
from ratings.settling import log
from ratings.settling.announcing import Announcer
from ratings.settling.comparison import Comparison, miscounts, must_sweep
from ratings.settling.log import (
    END,
    Page,
    Setup,
    best_start,
    count_matches,
    read_pages,
    read_setup,
)
from ratings.settling.replay import Replay
from ratings.settling.rewrite import Rewrite
from ratings.settling.rows import VerdictRow
from ratings.tables.versions import new_version

#: How long a request waits for another to finish rating.
PATIENCE_SECONDS = 0.25
#: A replay that rewrites more rows than this commits in pieces, to let results in between.
ROWS_PER_COMMIT = 15_000

#: Told how much of a long job is done, and of how much.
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
    until = setup.decayed_until
    if setup.rulebook.has_decay:
        until = max(until, to_moment(now))
    if marks or until > setup.decayed_until or _ranked_from(setup, now) != setup.ranked_from:
        since = best_start(format.pk, _earliest(marks))
        _Settling(Replay(setup, since), marks, until, now, progress).run(
            read_pages(format.pk, since)
        )


def settle_if_quick(
    format: Format,
    now: datetime,
    *,
    mark_id: int | None = None,
    patient: bool = True,
) -> bool:
    """Settle a small backlog, and say whether nothing is left to wait for.

    With a `mark_id`, there is nothing to do once another caller has cleared that mark. That is
    how load batches itself. Decay is left to the workers.
    """
    with ladder_lock(format, PATIENCE_SECONDS if patient else 0) as won:
        if not won:
            return False
        marks = read_marks(format.pk)
        if not any(mark_id in (None, mark.id) for mark in marks):
            return True
        since, setup = _earliest(marks), read_setup(format.pk)
        if since == BEGINNING or _has_a_long_sweep(setup, marks, now):
            return False
        page = next(read_pages(format.pk, since))
        if page.ends != END:
            return False
        _Settling(Replay(setup, since), marks, setup.decayed_until, now).run(iter([page]))
        return True


def _ranked_from(setup: Setup, now: datetime) -> int:
    return setup.rulebook.at(to_moment(now)).ranked_from


def _has_a_long_sweep(setup: Setup, marks: list[Mark], now: datetime) -> bool:
    if _ranked_from(setup, now) != setup.ranked_from:
        swept = [setup.all_time_id, *(season.scope_id for season in setup.seasons)]
    elif must_sweep(setup, {mark.cause for mark in marks}):
        swept = [season.scope_id for season in setup.seasons if season.ends >= _earliest(marks)]
    else:
        return False
    counts = RatingCount.objects.filter(scope__in=swept).aggregate(total=Sum("players", default=0))
    return counts["total"] > log.PAGE_SIZE


def _earliest(marks: list[Mark]) -> Moment:
    return min((mark.since for mark in marks), default=NO_MATCHES)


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
        thorough = _earliest(marks) == BEGINNING
        self.comparison = Comparison(
            replay, marks, until, to_moment(now), thorough, _ranked_from(self.setup, now)
        )
        self.pending = Rewrite()
        self.clearing = [mark.id for mark in marks]
        self.is_in_pieces = False
        self.to_replay = 0
        self.announcer = Announcer(self.setup, self.comparison.causes, now)

    def run(self, pages: Iterator[Page]) -> None:
        for rewrite in self._rewrites(pages):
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
                self._record(decayed_until=to_datetime(self.until), replayed=0, to_replay=0)
            if self.comparison.ranked_from != self.setup.ranked_from:
                self._record(ranked_from=self.comparison.ranked_from)
        if self.is_in_pieces:
            db.refresh_statistics(Verdict, RatingChange, Standing)

    def _rewrites(self, pages: Iterator[Page]) -> Iterator[Rewrite]:
        """Changes, then standings, then first verdicts: a verdict says that a match is all in."""
        first_verdicts: list[bytes] = []  # a page each, packed: an import brings millions
        for rewrite in self._replayed(pages):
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

    def _replayed(self, pages: Iterator[Page]) -> Iterator[Rewrite]:
        replayed = 0
        for page in pages:
            yield self.comparison.of_page(page)
            replayed += len(page.matches)
            if page.ends != END and not self.to_replay:
                self.to_replay = count_matches(self.setup.format_id, self.replay.since)
            if self.to_replay:
                self._record(replayed=replayed, to_replay=self.to_replay)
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

    def _record(self, **values: object) -> None:
        Settlement.objects.filter(format_id=self.setup.format_id).update(**values)
