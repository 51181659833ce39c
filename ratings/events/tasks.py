from datetime import datetime, timedelta

from django.conf import settings

from ratings.events.calendar import announce_new_badges, announce_started_seasons
from ratings.events.feed import prune_events
from ratings.events.webhooks import deliver_events
from ratings.jobs.sweeps import sweep


@sweep()
def deliver_webhooks(now: datetime) -> None:
    deliver_events(now)


@sweep(lock="prune-feeds")
def prune_feeds(now: datetime) -> None:
    prune_events(before=now - timedelta(days=settings.EVENT_DAYS))


@sweep(lock="calendar")
def announce_calendar(now: datetime) -> None:
    announce_started_seasons(now)
    announce_new_badges(now)
