"""The `ratings.corrected` event. Late results can come by the hundred, so theirs are gathered."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction

from ratings.models import Cause, Event, Format, Settlement
from ratings.models.settling import ARRIVALS
from ratings.outbox import emit

GATHERED_FOR = timedelta(minutes=1)


def announce(format_id: int, causes: Collection[str], moved: int, now: datetime) -> None:
    """Call it in the transaction that ends a replay."""
    if set(causes) <= {Cause.RESULT}:
        if moved:
            _gather(format_id, moved, now)
    elif moved or set(causes) - {*ARRIVALS, Cause.SEASON}:
        _emit(format_id, causes, moved, now)


def announce_late_results(now: datetime) -> None:
    due = Settlement.objects.filter(unannounced__gt=0, announced_at__lte=now - GATHERED_FOR)
    for format_id in due.values_list("format", flat=True):
        with transaction.atomic():
            _gather(format_id, 0, now)


def _gather(format_id: int, moved: int, now: datetime) -> None:
    state = Settlement.objects.select_for_update().get(format=format_id)
    state.unannounced += moved
    if state.unannounced and not (state.announced_at and now - state.announced_at < GATHERED_FOR):
        _emit(format_id, [Cause.RESULT], state.unannounced, now)
        state.announced_at, state.unannounced = now, 0
    state.save(update_fields=["announced_at", "unannounced"])


def _emit(format_id: int, causes: Collection[str], moved: int, now: datetime) -> None:
    emit(
        Event.Type.RATINGS_CORRECTED,
        game_id=Format.objects.get(pk=format_id).game_id,
        format_id=format_id,
        causes=sorted(causes),
        ratings_moved=moved,
        now=now,
    )
