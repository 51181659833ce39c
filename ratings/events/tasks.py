from datetime import datetime, timedelta

from django.conf import settings

from ratings.events.feed import prune_events
from ratings.events.webhooks import deliver_events
from ratings.sweeps import sweep


@sweep()
def deliver_webhooks(now: datetime) -> None:
    deliver_events(now)


@sweep(lock="prune-feeds")
def prune_feeds(now: datetime) -> None:
    prune_events(before=now - timedelta(days=settings.EVENT_DAYS))
