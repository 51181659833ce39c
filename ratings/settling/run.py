"""Writing what a replay finds: verdicts, then standings, and last the new matches' verdicts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from django.db import transaction

from ratings import db
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.journal.dirty_marks import (
    Mark,
    clear_marks,
    earliest,
    fixed_matches,
    mark_dirty,
    read_marks,
)
from ratings.matches.stat_totals import hold_and_resum, rebuild_totals, resum
from ratings.models import Cause, DirtyMark, Scope, Settlement, Standing, Verdict
from ratings.settling.announcing import Announcer
from ratings.settling.comparison import Comparison, miscounts
from ratings.settling.memory import sparing_pages_from_collection
from ratings.settling.replay import Replay, Step
from ratings.settling.rewrite import Rewrite
from ratings.settling.spool import Spool
from ratings.tables.tag_lines import rebuild_tag_tables, relist_standings
from ratings.tables.versions import new_version

#: A replay that rewrites more rows than this commits in pieces, to let results in between. The
#: largest batch of 1v1 results, in a season, has fewer.
ROWS_PER_COMMIT = 15_000

#: Told how much of some long work is done, and of how much.
OnProgress = Callable[[int, int], None]


class Run:
    """One run of `settle`. Give `to_replay` for a scan of many pages."""

    def __init__(
        self,
        replay: Replay,
        marks: list[Mark],
        until: Moment,
        now: datetime,
        to_replay: int = 0,
        progress: OnProgress | None = None,
    ) -> None:
        self.replay, self.setup = replay, replay.setup
        self.until, self.now = until, now
        self.replayed, self.to_replay, self.progress = 0, to_replay, progress
        thorough, ranked_from = earliest(marks) == BEGINNING, self.setup.ranked_from_at(now)
        self.comparison = Comparison(replay, marks, until, to_moment(now), thorough, ranked_from)
        self.announcer = Announcer(self.setup, self.comparison.causes, now)
        self.clearing = [mark.id for mark in marks]
        self.first_verdicts = Spool()
        self._pending = Rewrite()
        self._is_in_pieces = False

    @sparing_pages_from_collection()
    def whole(self, steps: Iterable[Step], keeps_frontier: bool = False) -> None:
        """One that rates only new results, while long work waits, `keeps_frontier`."""
        with self.first_verdicts:
            self.write_verdicts(steps)
            self.write(self.comparison.of_standings())
            self.finish(keeps_frontier)

    def write_verdicts(self, steps: Iterable[Step]) -> None:
        """All but those of new matches, which must not show as rated before their standings do."""
        compared = map(self._compared, steps)
        for matches, rewrite in db.one_ahead(compared) if self.to_replay else compared:
            self._add(rewrite)
            self.replayed += matches
            if self.to_replay:
                self.to_replay = max(self.to_replay, self.replayed)
                self._update_settlement(replayed=self.replayed, to_replay=self.to_replay)
                if self.progress:
                    self.progress(self.replayed, self.to_replay)
        if self.comparison.history_changed:
            # The replay may have read corrections that were made after it began.
            self.comparison.notices.add_causes(
                {mark.cause for mark in read_marks(self.setup.format_id)}
            )

    def write(self, rewrites: Iterator[Rewrite]) -> None:
        for rewrite in db.one_ahead(rewrites) if self.to_replay else rewrites:
            self._add(rewrite)

    def commit_piece(self, last: Rewrite | None = None) -> None:
        if last:
            self._pending.extend(last)
        with transaction.atomic():
            if not self._is_in_pieces:
                # Until the last piece, standings and verdicts disagree, and cannot be rewound.
                # If this run dies, the mark makes the next one replay from nothing, which finds
                # these pieces already right.
                format_id = self.setup.format_id
                self.clearing.append(mark_dirty(format_id, BEGINNING, Cause.RESULT, self.now))
            self._is_in_pieces = True
            self._write_pending()

    def finish(self, keeps_frontier: bool = False) -> None:
        for verdicts in self.first_verdicts:
            self._add(Rewrite(first_verdicts=verdicts))
        if Cause.REPAIR in self.comparison.causes:
            self.commit_piece()
            for scope_id in self.replay.records:
                self._pending.extend(miscounts(scope_id))

        with transaction.atomic():
            self._write_pending()
            if Cause.REPAIR in self.comparison.causes:
                self._rebuild_tags_and_stats()
            if self._is_in_pieces or self.comparison.causes - {Cause.RESULT}:
                # A fit of strengths depends on facts that may have moved no standing.
                new_version(self.setup.format_id)
            clear_marks(self.clearing)
            self.announcer.finish()
            if self.until > self.setup.decayed_until or self.to_replay:
                self._update_settlement(
                    decayed_until=to_datetime(self.until), replayed=0, to_replay=0
                )
            if self.comparison.ranked_from != self.setup.ranked_from:
                self._update_settlement(ranked_from=self.comparison.ranked_from)
            if self.setup.frontier is not None and not keeps_frontier:
                self._update_settlement(frontier=None)
            if self.setup.unseen:
                self._reveal_seasons()

    def refresh_statistics(self) -> None:
        if self._is_in_pieces:
            db.refresh_statistics(Verdict, Standing)

    def _compared(self, step: Step) -> tuple[int, Rewrite]:
        if self.to_replay or self.setup.frontier is not None:
            # Staff may have moved a match in a way that this run's own marks do not say.
            self.comparison.fixed |= fixed_matches(read_marks(self.setup.format_id))
        rewrite = self.comparison.of_step(step)
        self.first_verdicts.add(rewrite.first_verdicts)
        return len(step.outcome[self.setup.all_time_id]), replace(rewrite, first_verdicts=[])

    def _add(self, rewrite: Rewrite) -> None:
        if len(self._pending) >= ROWS_PER_COMMIT:
            self.commit_piece()
            db.let_others_write()
        self._pending.extend(rewrite)

    def _write_pending(self) -> None:
        pending, self._pending = self._pending, Rewrite()
        self.announcer.before_writing(pending)
        pending.write()
        format_id, standings = self.setup.format_id, pending.standings + pending.stale_standings
        if standings or Cause.REPAIR in self.comparison.causes:
            renewed = new_version(format_id)
            if renewed.has_tags:
                relist_standings((row.scope_id, row.player_id) for row in standings)
            if renewed.has_stats:
                resum(format_id, pending.recounted_matches())
        elif recounted := pending.recounted_matches():
            hold_and_resum(format_id, recounted)

    def _rebuild_tags_and_stats(self) -> None:
        renewed = new_version(self.setup.format_id)
        if renewed.has_tags:
            for scope_id in self.replay.records:
                rebuild_tag_tables(scope_id)
        if renewed.has_stats:
            rebuild_totals(self.setup.format_id)

    def _reveal_seasons(self) -> None:
        """Unless one was created or given other dates after this run began."""
        format_id = self.setup.format_id
        if not DirtyMark.objects.filter(format=format_id, cause=Cause.SEASON).exists():
            Scope.objects.filter(pk__in=self.setup.unseen).update(is_shown=True)
            new_version(format_id)

    def _update_settlement(self, **values: object) -> None:
        Settlement.objects.filter(format_id=self.setup.format_id).update(**values)
