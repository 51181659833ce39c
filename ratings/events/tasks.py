from datetime import datetime, timedelta

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from ratings import db
from ratings.events.feed import prune_events
from ratings.events.webhooks import deliver_events


@shared_task
def deliver_webhooks(now: datetime | None = None) -> None:
    deliver_events(now or timezone.now())


@shared_task
def prune_feeds(now: datetime | None = None) -> None:
    with db.lock("prune-feeds", wait_seconds=0) as won:
        if won:
            prune_events(before=(now or timezone.now()) - timedelta(days=settings.EVENT_DAYS))
