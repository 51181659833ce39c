"""Taking a whole import back, as if it had never been made."""

from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import ForeignObjectRel, Min, QuerySet

from ratings import db
from ratings.audit import audit
from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.starting import first_match_of
from ratings.corrections.voiding import as_flipped, void_matches
from ratings.dirty_marks import NO_MATCHES, mark_dirty
from ratings.engine.moments import to_moment
from ratings.errors import Conflict
from ratings.importing.sharing import hand_on, held_by_no_other
from ratings.importing.starts import starts_without, take_back_starts
from ratings.importing.storing import EXTERNAL_IDS, import_lock
from ratings.models import Cause, Import, Notice, Participant, Player, Verdict
from ratings.settling.preview import WhatIf
from ratings.settling.settle import OnProgress, ladder_lock, settle_under_lock
from ratings.words import plural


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
            _claim(record, now)
            kept = hand_on(record)
            undone = Undone(_delete_matches(record, now), kept, take_back_starts(record, now))
            audit(
                "undo import",
                actor=actor,
                reason=reason,
                now=now,
                format=record.format,
                import_id=record.pk,
                **undone._asdict(),
            )
            _restore_replaced(record, actor, reason, now)
        settle_under_lock(record.format, now, progress)
        # An import that was undone earlier may have left its players to this one's matches.
        for gone in record.format.imports.filter(undone_at__isnull=False, pk__lte=record.pk):
            _delete_unused_players(gone)
    return undone


def preview_undo(*, record: Import, now: datetime) -> Impact:
    removed = held_by_no_other(record)
    restored = as_flipped(record.format, _replaced(record).keys(), voided=False, because_of=record)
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


def _claim(record: Import, now: datetime) -> None:
    standing = record.format.imports.filter(undone_at=None)
    if not standing.filter(pk=record.pk).update(undone_at=now):
        raise Conflict(f"Import {record.pk} has already been undone.")
    original_id = record.original_id or record.pk
    # A later version's changes were made to this one's rows.
    if later := standing.filter(original=original_id, pk__gt=record.pk).exclude(replaced=[]).last():
        raise Conflict(f"Import {later.pk} has since synced this file. Undo that one first.")
    record.undone_at = now


def _delete_matches(record: Import, now: datetime) -> int:
    if first := record.matches.aggregate(first=Min("ended_at"))["first"]:
        mark_dirty(record.format_id, to_moment(first), Cause.UNDO, now)
    for model in Verdict, Participant:
        db.delete_rows(model.objects.filter(match__in=record.matches.values("pk")))
    return db.delete_rows(record.matches.all())


def _replaced(record: Import) -> dict[int, str]:
    """The matches that its `--sync` voided: each one's old ID, by its key."""
    ids = [match_id for pair in record.replaced for match_id in pair]
    others = record.format.matches.filter(external_id__among=ids).exclude(imported_by=record)
    keys = dict(others.values_list("external_id", "pk"))
    # A match stays void if its row has come back since, and has its old ID again.
    return {keys[new]: old for new, old in record.replaced if new in keys and old not in keys}


def _restore_replaced(record: Import, actor: str, reason: str, now: datetime) -> None:
    restored = _replaced(record)
    EXTERNAL_IDS.update(list(restored.items()))
    void_matches(
        format=record.format,
        match_ids=restored.keys(),
        voided=False,
        because_of=record,
        actor=actor,
        reason=reason,
        now=now,
    )


def _delete_unused_players(record: Import) -> None:
    """Forget the players that it brought, or their misspelt names would greet the next import."""

    def delete() -> int:
        unused = [pk for (pk,) in _unused_players(record)]
        db.delete_rows(Notice.objects.filter(player__among=unused))
        return db.delete_rows(Player.objects.filter(pk__among=unused))

    if db.atomic_with_retry(delete):
        db.atomic_with_retry(delete)  # the owners of the AIs that have just gone


def _unused_players(record: Import) -> QuerySet:
    """The keys of the import's new players to whom nothing in any app refers."""
    brought = (record.last_earlier_player + 1, record.last_own_player)
    references = [
        key.model._base_manager.filter(**{f"{key.name}__pk__range": brought}).values_list(key.name)
        for relation in Player._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel) and (key := relation.field).model is not Notice
    ]
    players = Player.objects.filter(pk__range=brought, user=None, merged_into=None)
    return players.values_list("pk").difference(*(found.order_by() for found in references))
