"""Taking a whole import back, as if it had never been made."""

from datetime import datetime

from django.db import transaction
from django.db.models import ForeignObjectRel, Min, QuerySet

from ratings import db
from ratings.audit import audit
from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.voiding import void_matches
from ratings.engine.moments import to_moment
from ratings.errors import Conflict
from ratings.importing.storing import EXTERNAL_IDS, import_lock
from ratings.models import Cause, Import, Notice, Player
from ratings.settling.log import read_matches
from ratings.settling.marks import NO_MATCHES, mark_dirty
from ratings.settling.preview import WhatIf
from ratings.settling.settle import Progress, ladder_lock, settle_under_lock


def undo_import(
    *, record: Import, actor: str, reason: str, now: datetime, progress: Progress | None = None
) -> None:
    """Delete its matches, restore any that it voided, and re-rate. Call it outside transactions."""
    with import_lock(), ladder_lock(record.format):
        with transaction.atomic():
            _claim(record, now)
            audit(
                "undo import",
                actor=actor,
                reason=reason,
                now=now,
                format=record.format,
                import_id=record.pk,
                removed=_delete_matches(record, now),
            )
            _restore_replaced(record, actor, reason, now)
        settle_under_lock(record.format, now, progress)
        _delete_unused_players(record)


def preview_undo(*, record: Import, now: datetime) -> Impact:
    removed = db.query(
        "SELECT id, ended_at FROM ratings_match WHERE imported_by_id = %s", record.pk
    )
    unvoided = [pk for pk, _, was_void in _replaced(record) if not was_void]
    restored = [
        (pk, ended_at, duration, players, (kind, False, sides))
        for pk, ended_at, duration, players, (kind, _, sides) in read_matches(unvoided)
    ]
    since = min((match[1] for match in (*removed, *restored)), default=NO_MATCHES)
    what_if = WhatIf(record.format_id, since, restored, frozenset(pk for pk, _ in removed))
    return impact_of(record.format, what_if, now)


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
    imported = "SELECT id FROM ratings_match WHERE imported_by_id = %s"
    for table in ("ratings_verdict", "ratings_participant"):
        db.execute(f"DELETE FROM {table} WHERE match_id IN ({imported})", record.pk)
    return db.execute("DELETE FROM ratings_match WHERE imported_by_id = %s", record.pk)


def _replaced(record: Import) -> list[tuple[int, str, bool]]:
    """The matches that its `--sync` voided: each one's key, old ID, and whether it was void."""
    ids = [match_id for new_id, old_id, _ in record.replaced for match_id in (new_id, old_id)]
    keys: dict[str, int] = dict(
        db.query(
            f"""SELECT external_id, id FROM ratings_match
                WHERE format_id = %s AND COALESCE(imported_by_id, 0) != %s
                AND external_id {db.IN_TEXTS}""",
            record.format_id,
            record.pk,
            db.listed(ids),
        )
    )
    # A match stays void if its row has come back since, and has its old ID again.
    return [
        (keys[new_id], old_id, was_void)
        for new_id, old_id, was_void in record.replaced
        if new_id in keys and old_id not in keys
    ]


def _restore_replaced(record: Import, actor: str, reason: str, now: datetime) -> None:
    restored = _replaced(record)
    EXTERNAL_IDS.update([(pk, old_id) for pk, old_id, _ in restored])
    void_matches(
        format=record.format,
        match_ids=[pk for pk, _, was_void in restored if not was_void],
        voided=False,
        actor=actor,
        reason=reason,
        now=now,
    )


def _delete_unused_players(record: Import) -> None:
    """Forget the players that it brought, or their misspelt names would greet the next import."""

    def delete() -> int:
        unused = db.listed(pk for (pk,) in _unused_players(record))
        db.execute(f"DELETE FROM ratings_notice WHERE player_id {db.IN_NUMBERS}", unused)
        return db.execute(f"DELETE FROM ratings_player WHERE id {db.IN_NUMBERS}", unused)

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
