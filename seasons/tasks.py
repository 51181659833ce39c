from datetime import datetime

from celery import shared_task
from django.utils import timezone

from ratings import db
from seasons.closing import close_due_seasons
from seasons.schedule import schedule_repeats
from seasons.staleness import compare_doubted_snapshots


@shared_task
def turn_seasons(now: datetime | None = None) -> None:
    """Schedule the repeats, close the seasons that are due, and look for stale snapshots."""
    now = now or timezone.now()
    with db.lock("seasons", wait_seconds=0) as won:
        if won:
            schedule_repeats(now)
            close_due_seasons(now)
            compare_doubted_snapshots()
