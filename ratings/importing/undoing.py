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
    *, import_: Import, actor: str, reason: str, now: datetime, progress: OnProgress | None = None
) -> Undone:
    """Delete its matches, restore any that it voided, and re-rate. Call it outside transactions."""
    with import_lock(), ladder_lock(import_.format):
        with transaction.atomic():
            _mark_undone(import_, now)
            kept = hand_on(import_)
            first = import_.matches.aggregate(first=Min("ended_at"))["first"]
            mark_dirty(
                import_.format_id, to_moment(first) if first else NO_MATCHES, Cause.UNDO, now
            )
            undone = Undone(import_.matches.count(), kept, take_back_starts(import_, now))
            audit(
                "undo import",
                actor=actor,
                reason=reason,
                now=now,
                format=import_.format,
                import_id=import_.pk,
                **undone._asdict(),
            )
            import_.names.all().delete()
            import_.twin_rows.all().delete()
        remove_matches(import_, actor, reason, now)
        settle_under_lock(import_.format, now, progress)
        # An import that was undone earlier may have left its players to this one's matches.
        for gone in import_.format.imports.filter(undone_at__isnull=False, pk__lte=import_.pk):
            delete_unused_players(gone)
    return undone


def preview_undo(*, import_: Import, now: datetime) -> Impact:
    removed = held_by_no_other(import_)
    restored = as_flipped(
        import_.format, replaced_by(import_).keys(), voided=False, because_of=import_
    )
    first = removed.aggregate(first=Min("ended_at"))["first"]
    since = min(
        [to_moment(first) if first else NO_MATCHES, *(match.ended_at for match in restored)]
    )
    starts = {pk: start for some in starts_without(import_).values() for pk, start in some.items()}
    since = min(since, first_match_of(import_.format, starts))
    removed_ids = frozenset(removed.values_list("pk", flat=True))
    return impact_of(
        import_.format, WhatIf(import_.format_id, since, restored, removed_ids, starts=starts), now
    )


def _mark_undone(import_: Import, now: datetime) -> None:
    standing = import_.format.imports.filter(undone_at=None)
    if not standing.filter(pk=import_.pk).update(undone_at=now, is_unfinished=True):
        raise Conflict(
            "import_already_undone", "Import {number} has already been undone.", number=import_.pk
        )
    original_id = import_.original_id or import_.pk
    # A later version's changes were made to this one's rows.
    if later := later_syncs(original_id, import_.pk).first():
        raise Conflict(
            "import_synced_since",
            "Import {number} has since synced this file. Undo that one first.",
            number=later.pk,
        )
    import_.undone_at = now
