from datetime import datetime

from celery import shared_task
from django.utils import timezone

from ratings import db
from ratings.models import DirtyMark, Format
from ratings.settling.settle import settle, settle_if_quick


@shared_task
def settle_ladders(now: datetime | None = None) -> None:
    """Rate whatever requests have left waiting: small backlogs first, then the long ones."""
    now = now or timezone.now()
    dirty = Format.objects.filter(pk__in=DirtyMark.objects.values("format"))
    slow = [format for format in dirty if not settle_if_quick(format, now, patient=False)]
    _settle_in_one_slot("long-replays", slow, now)


@shared_task
def charge_decay(now: datetime | None = None) -> None:
    decaying = [format for format in Format.objects.all() if format.rulebook.has_decay]
    _settle_in_one_slot("decay", decaying, now or timezone.now())


def _settle_in_one_slot(job: str, formats: list[Format], now: datetime) -> None:
    """Later sweeps return at once instead of queueing up behind this one."""
    if formats:
        with db.lock(job, wait_seconds=0) as won:
            for format in formats if won else ():
                settle(format, now)
