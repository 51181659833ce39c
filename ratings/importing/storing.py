"""Carrying out a plan, all or nothing. Settle the format afterwards."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError

from ratings import db
from ratings.corrections.tagging import tag_newcomers
from ratings.corrections.voiding import void_matches
from ratings.engine.moments import Moment, to_datetime, to_moment
from ratings.fixtures.following import rename_matches
from ratings.formats.registry import create_format
from ratings.importing import removing
from ratings.importing.descriptions import Descriptions
from ratings.importing.entries import NO_ORIGIN, Entry, OnStage, Origin, in_chunks, no_progress
from ratings.importing.names import remember_typed_names
from ratings.importing.overlaps import as_runs, follow_new_keys, is_imported_already
from ratings.importing.plan import Plan
from ratings.importing.starts import store_new_starts
from ratings.importing.twins import remember_twins
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import NO_MATCHES, mark_dirty
from ratings.journal.outbox import emit
from ratings.matches.storing import MATCHES, store_imported
from ratings.messages.refusals import Refusal
from ratings.models import (
    Cause,
    Event,
    Format,
    Game,
    Import,
    Match,
    Participant,
    Player,
    SummedStats,
    Verdict,
)
from ratings.models.fixtures import Fixture
from ratings.models.players import MAX_ID_LENGTH
from ratings.settling.settle import ladder_lock

_ORIGINS = db.Bulk(Match, ["id", *Origin._fields])


def import_lock(wait_seconds: float | None = None) -> AbstractContextManager[bool]:
    """Hold it from planning to storing: a plan is only good while no other import runs."""
    return db.lock("importing", wait_seconds)


def store_import(
    *,
    plan: Plan,
    actor: str,
    now: datetime,
    progress: OnStage = no_progress,
    before_commit: Callable[[Import], None] | None = None,
) -> Import | None:
    """Returns None if the file changes nothing. A format that is not yet saved is created."""
    if plan.is_stopped:
        raise Refusal("import_is_stopped", "Nothing was imported.")
    if (
        not plan.rows_to_store
        and not plan.starts
        and not plan.outdated
        and (not plan.shared or is_imported_already(plan.format, plan.shared))
    ):
        return None
    if plan.rows_to_store <= removing.ROWS_AT_ONCE:
        with ladder_lock(plan.format) if _insertions(plan) else nullcontext(), transaction.atomic():
            format = plan.format if plan.format.pk else _create(plan.format, now)
            return _carry_out(plan, _begin(plan, format, actor, now), progress, before_commit)
    format = plan.format if plan.format.pk else _create(plan.format, now)
    with ladder_lock(format):
        try:
            import_ = _carry_out(plan, _begin(plan, format, actor, now), progress, before_commit)
        except (Exception, KeyboardInterrupt):
            removing.remove_unfinished_imports(format, now)
            if not plan.format.pk:
                _take_back_format(format)
            raise
    db.refresh_statistics(Player, Match, Participant)
    return import_


@transaction.atomic
def _begin(plan: Plan, format: Format, actor: str, now: datetime) -> Import:
    import_ = Import.objects.create(
        format=format,
        file_name=plan.file_name,
        actor=actor,
        created_at=now,
        added=len(plan.new),
        is_unfinished=True,
        original_id=plan.original_id,
        opening=plan.reading.opening,
        answers=plan.reading.answers,
        shared=as_runs(plan.shared),
        last_earlier_player=removing.last_player(),
    )
    import_.replaced = _set_aside(plan, import_)
    import_.save(update_fields=["replaced"])
    mark_dirty(format.pk, NO_MATCHES, Cause.IMPORT, now)  # so that a sweep comes, whatever happens
    return import_


def _carry_out(
    plan: Plan, import_: Import, progress: OnStage, before_commit: Callable[[Import], None] | None
) -> Import:
    format, now, stored = import_.format, import_.created_at, 0
    is_in_pieces = plan.rows_to_store > removing.ROWS_AT_ONCE
    descriptions = Descriptions(
        plan.players if is_in_pieces else {}, format.game_id, to_moment(now)
    )
    for chunk in db.paced(in_chunks(plan.new, removing.ROWS_AT_ONCE)):
        _store(import_, chunk, descriptions)
        progress("Storing", stored := stored + len(chunk), len(plan.new))
    for twins in db.paced(in_chunks(plan.twins, removing.ROWS_AT_ONCE)):
        with transaction.atomic():
            remember_twins(import_, twins, plan.reading.has_made_ids)
    for names in db.paced(in_chunks(list(plan.typed_names.items()), removing.ROWS_AT_ONCE)):
        with transaction.atomic():
            remember_typed_names(import_, dict(names))
    insertions = _insertions(plan)
    with transaction.atomic():
        if insertions:
            moves = (_reorder(format, moment, before) for moment, before in insertions.items())
            follow_new_keys(format, {old: new for moved in moves for old, new in moved.items()})
        descriptions.save()
        store_new_starts(import_, plan.starts, now)
        import_.last_own_player, import_.is_unfinished = removing.last_player(), False
        import_.save(update_fields=["last_own_player", "is_unfinished", "replaced_starts"])
        brought = Player.objects.filter(pk__gt=import_.last_earlier_player)
        brought.filter(external_id__among=plan.reading.hidden).update(hidden=True)
        tag_newcomers(brought, plan.reading.tags)

        counts: dict[str, Any] = {
            "import_id": import_.pk,
            "added": import_.added,
            "voided": len(import_.replaced),
        }
        reason = f"Imported {plan.file_name}"
        audit(
            "import matches", actor=import_.actor, reason=reason, now=now, format=format, **counts
        )
        emit(
            Event.Type.MATCHES_IMPORTED,
            game_id=format.game_id,
            format_id=format.pk,
            now=now,
            **counts,
        )
        if before_commit:
            before_commit(import_)
    return import_


def _take_back_format(format: Format) -> None:
    """Unless something else has come to depend on it."""
    with suppress(ProtectedError), transaction.atomic():
        format.delete()
        Game.objects.filter(pk=format.game_id, formats=None, api_keys=None).delete()


def _create(draft: Format, now: datetime) -> Format:
    return create_format(game=draft.game.slug, slug=draft.slug, rules=draft.rules, now=now)


def _store(import_: Import, entries: Sequence[Entry], descriptions: Descriptions) -> None:
    reports = [descriptions.taken_from(entry.whole()) for entry in entries]

    def store() -> None:
        with descriptions.withheld(reports):
            receipt = store_imported(import_=import_, reports=reports, now=import_.created_at)
        origins = ((receipt.match_ids[n], entries[n].origin) for n in receipt.created)
        _ORIGINS.update([(key, *origin) for key, origin in origins if origin is not NO_ORIGIN])

    try:
        db.atomic_with_retry(store)
    except Refusal as refusal:  # the log has changed since the plan was made
        fault = refusal.faults[0]
        line = entries[int(fault.path[0])].line
        raise Refusal(
            "row_no_longer_fits",
            "Nothing was imported. Line {line}: {cause}.",
            line=line,
            cause=fault.message,
        ) from None


def _set_aside(plan: Plan, import_: Import) -> list[tuple[str, str]]:
    """Void the outdated matches, and free their IDs for the rows as they are, or may be again."""
    if not plan.outdated:
        return []
    suffix = f"~{secrets.token_hex(4)}"
    renamed = [(m, m.external_id[: MAX_ID_LENGTH - len(suffix)] + suffix) for m in plan.outdated]
    rename_matches([(match.pk, new_id) for match, new_id in renamed])
    void_matches(
        format=plan.format,
        match_ids=[match.pk for match in plan.outdated],
        because_of=import_,
        actor=import_.actor,
        reason=f"Edited in or removed from {plan.file_name}",
        now=import_.created_at,
    )
    return [(new_id, match.external_id) for match, new_id in renamed]


def _insertions(plan: Plan) -> dict[Moment | None, dict[str, list[str]]]:
    """By moment, the known rows that have new rows just above them, with those rows' IDs."""
    insertions: dict[Moment | None, dict[str, list[str]]] = defaultdict(dict)
    if plan.original_id and plan.repeats:
        new = {entry.id: entry for entry in plan.new}
        waiting: dict[Moment | None, list[str]] = defaultdict(list)
        for entry in plan.reading.entries:
            if entry.id in plan.entered:
                continue  # the file does not say where such a match stands
            if entry.id not in new:
                if entry.ended_at in waiting:
                    insertions[entry.ended_at][entry.id] = waiting.pop(entry.ended_at)
            elif new[entry.id] is entry:
                waiting[entry.ended_at].append(entry.id)
    return insertions


def _reorder(format: Format, moment: Moment | None, before: dict[str, list[str]]) -> dict[int, int]:
    """Give one moment's matches fresh places in the order of arrival, which is their keys'.

    A row corrected in the middle of a day is then rated where it stands in the file.
    Returns the new keys by the old.
    """
    keys = dict(
        format.matches.filter(ended_at=to_datetime(moment or 0))
        .order_by("pk")
        .values_list("external_id", "pk")
    )
    order = dict.fromkeys(match for known in keys for match in (*before.get(known, ()), known))
    moved = dict(zip(map(keys.__getitem__, order), MATCHES.new_ids(len(order)), strict=True))
    scope_ids = list(format.scopes.values_list("pk", flat=True))
    verdicts = Verdict.objects.filter(scope__in=scope_ids, ended_at=to_datetime(moment or 0))
    summed = SummedStats.objects.filter(scope__in=scope_ids)
    for old, fresh in moved.items():
        Match.objects.filter(pk=old).update(id=fresh)
        for rows in Participant.objects.all(), Fixture.objects.all(), verdicts, summed:
            rows.filter(match=old).update(match=fresh)
    return moved
