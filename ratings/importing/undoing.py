"""Taking a whole import back, as if it had never been made."""

from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Min

from ratings.corrections.careers import first_match_of
from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.voiding import as_flipped
from ratings.engine.moments import to_moment
from ratings.importing.overlaps import hand_on, held_by_no_other
from ratings.importing.removing import delete_unused_players, remove_matches, replaced_by
from ratings.importing.starts import starts_without, take_back_starts
from ratings.importing.storing import import_lock
from ratings.importing.syncs import later_syncs
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import NO_MATCHES, mark_dirty
from ratings.messages.refusals import Conflict
from ratings.messages.words import plural
from ratings.models import Cause, Import
from ratings.settling.preview import WhatIf
from ratings.settling.settle import OnProgress, ladder_lock, settle_under_lock


class Undone(NamedTuple):
    removed: int
    kept: int  # because another import's file holds them too
    starts: int = 0

    def __str__(self) -> str:
        kept = f" {self.kept:,} stay, as another import has them too." if self.kept else ""
        starts = f" and {plural(self.starts, 'starting rating')}" if self.starts else ""
        return f"Removed {plural(self.removed, 'match')}{starts}.{kept}"


def undo_import(
    *, record: Import, actor: str, reason: str, now: datetime, progress: OnProgress | None = None
) -> Undone:
    """Delete its matches, restore any that it voided, and re-rate. Call it outside transactions."""
    with import_lock(), ladder_lock(record.format):
        with transaction.atomic():
            _mark_undone(record, now)
            kept = hand_on(record)
            first = record.matches.aggregate(first=Min("ended_at"))["first"]
            mark_dirty(record.format_id, to_moment(first) if first else NO_MATCHES, Cause.UNDO, now)
            undone = Undone(record.matches.count(), kept, take_back_starts(record, now))
            audit(
                "undo import",
                actor=actor,
                reason=reason,
                now=now,
                format=record.format,
                import_id=record.pk,
                **undone._asdict(),
            )
            record.names.all().delete()
            record.twin_rows.all().delete()
        remove_matches(record, actor, reason, now)
        settle_under_lock(record.format, now, progress)
        # An import that was undone earlier may have left its players to this one's matches.
        for gone in record.format.imports.filter(undone_at__isnull=False, pk__lte=record.pk):
            delete_unused_players(gone)
    return undone


def preview_undo(*, record: Import, now: datetime) -> Impact:
    removed = held_by_no_other(record)
    restored = as_flipped(
        record.format, replaced_by(record).keys(), voided=False, because_of=record
    )
    first = removed.aggregate(first=Min("ended_at"))["first"]
    since = min(
        [to_moment(first) if first else NO_MATCHES, *(match.ended_at for match in restored)]
    )
    starts = {pk: start for some in starts_without(record).values() for pk, start in some.items()}
    since = min(since, first_match_of(record.format, starts))
    removed_ids = frozenset(removed.values_list("pk", flat=True))
    return impact_of(
        record.format, WhatIf(record.format_id, since, restored, removed_ids, starts=starts), now
    )


def _mark_undone(record: Import, now: datetime) -> None:
    standing = record.format.imports.filter(undone_at=None)
    if not standing.filter(pk=record.pk).update(undone_at=now, is_unfinished=True):
        raise Conflict(
            "import_already_undone", "Import {number} has already been undone.", number=record.pk
        )
    original_id = record.original_id or record.pk
    # A later version's changes were made to this one's rows.
    if later := later_syncs(original_id, record.pk).first():
        raise Conflict(
            "import_synced_since",
            "Import {number} has since synced this file. Undo that one first.",
            number=later.pk,
        )
    record.undone_at = now
