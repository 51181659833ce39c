"""Carrying out a plan, all or nothing. Settle the format afterwards."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime

from django.db import transaction
from django.db.models import Max

from ratings import db
from ratings.audit import audit
from ratings.corrections.voiding import void_matches
from ratings.engine.moments import Moment
from ratings.errors import Refusal
from ratings.events.emit import emit
from ratings.formats import create_format
from ratings.importing.entries import Entry, Progress, in_chunks, no_progress
from ratings.importing.plan import Plan
from ratings.matches.storing import store_checked
from ratings.models import Event, Format, Import, Match, Participant, Player
from ratings.models.players import MAX_ID_LENGTH
from ratings.settling.settle import ladder_lock

EXTERNAL_IDS = db.Bulk(Match, "id external_id")

_LARGE_LOAD = 1000


def import_lock(wait_seconds: float | None = None) -> AbstractContextManager[bool]:
    """Hold it from planning to storing: a plan is only good while no other import runs."""
    return db.lock("importing", wait_seconds)


def store_import(
    *,
    plan: Plan,
    actor: str,
    now: datetime,
    progress: Progress = no_progress,
    before_commit: Callable[[Import], None] | None = None,
) -> Import | None:
    """Returns None if the file changes nothing. A format that is not yet saved is created."""
    if plan.is_stopped:
        raise Refusal("Nothing was imported.")
    if not plan.new and not plan.outdated:
        return None
    insertions = _insertions(plan)
    with ladder_lock(plan.format) if insertions else nullcontext(), transaction.atomic():
        format = plan.format if plan.format.pk else _create(plan.format, now)
        record = Import.objects.create(
            format=format,
            file_name=plan.file_name,
            actor=actor,
            created_at=now,
            added=len(plan.new),
            original_id=plan.original_id,
            opening=plan.reading.opening,
            replaced=_set_aside(plan, actor, now),
            last_earlier_player=_last_player(),
        )
        stored = 0
        for chunk in in_chunks(plan.new):
            _store(record, chunk, now)
            progress("Storing", stored := stored + len(chunk), len(plan.new))
        for moment, before in insertions.items():
            _reorder(format, moment, before)
        record.last_own_player = _last_player()
        record.save(update_fields=["last_own_player"])

        counts = {"import_id": record.pk, "added": record.added, "voided": len(record.replaced)}
        reason = f"Imported {plan.file_name}"
        audit("import matches", actor=actor, reason=reason, now=now, format=format, **counts)  # type: ignore[arg-type]
        emit(
            Event.Type.MATCHES_IMPORTED,
            game_id=format.game_id,
            format_id=format.pk,
            now=now,
            **counts,
        )
        if before_commit:
            before_commit(record)
        if stored >= _LARGE_LOAD:
            db.refresh_statistics(Player, Match, Participant)
    return record


def _last_player() -> int:
    return Player.objects.aggregate(last=Max("pk"))["last"] or 0


def _create(draft: Format, now: datetime) -> Format:
    return create_format(game=draft.game.slug, slug=draft.slug, rules=draft.rules, now=now)


def _store(record: Import, entries: Sequence[Entry], now: datetime) -> None:
    try:
        store_checked(format=record.format, reports=entries, now=now, imported_by=record)
    except Refusal as refusal:  # the log has changed since the plan was made
        fault = refusal.faults[0]
        line = entries[int(fault.path[0])].line
        raise Refusal(f"Nothing was imported. Line {line}: {fault.message}.") from None


def _set_aside(plan: Plan, actor: str, now: datetime) -> list[tuple[str, str, bool]]:
    """Void the outdated matches, and free their IDs for the rows as they are, or may be again."""
    if not plan.outdated:
        return []
    suffix = f"~{secrets.token_hex(4)}"
    renamed = [(m, m.external_id[: MAX_ID_LENGTH - len(suffix)] + suffix) for m in plan.outdated]
    EXTERNAL_IDS.update([(match.pk, new_id) for match, new_id in renamed])
    void_matches(
        format=plan.format,
        match_ids=[match.pk for match in plan.outdated],
        actor=actor,
        reason=f"Edited in or removed from {plan.file_name}",
        now=now,
    )
    return [(new_id, match.external_id, bool(match.voided)) for match, new_id in renamed]


def _insertions(plan: Plan) -> dict[Moment | None, dict[str, list[str]]]:
    """By moment, the known rows that have new rows just above them, with those rows' IDs."""
    insertions: dict[Moment | None, dict[str, list[str]]] = defaultdict(dict)
    if plan.original_id and plan.repeats:
        new = {entry.id: entry for entry in plan.new}
        waiting: dict[Moment | None, list[str]] = defaultdict(list)
        for entry in plan.reading.entries:
            if entry.id not in new:
                if entry.ended_at in waiting:
                    insertions[entry.ended_at][entry.id] = waiting.pop(entry.ended_at)
            elif new[entry.id] is entry:
                waiting[entry.ended_at].append(entry.id)
    return insertions


def _reorder(format: Format, moment: Moment | None, before: dict[str, list[str]]) -> None:
    """Give one moment's matches fresh places in the order of arrival, which is their keys'.

    A row corrected in the middle of a day is then rated where it stands in the file.
    """
    sql = "SELECT external_id, id FROM ratings_match WHERE format_id = %s AND ended_at = %s"
    keys: dict[str, int] = dict(db.query(f"{sql} ORDER BY id", format.pk, moment))
    order = dict.fromkeys(match for known in keys for match in (*before.get(known, ()), known))
    for match, fresh in zip(order, EXTERNAL_IDS.new_ids(len(order)), strict=True):
        db.execute("UPDATE ratings_match SET id = %s WHERE id = %s", fresh, keys[match])
        for table in ("ratings_participant", "ratings_verdict"):
            db.execute(f"UPDATE {table} SET match_id = %s WHERE match_id = %s", fresh, keys[match])
