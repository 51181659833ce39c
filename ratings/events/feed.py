"""A game's events in an order that a reader can follow without missing one.

Primary keys will not do for that: a transaction can commit a low key after a reader has passed a
higher one. So events get their positions once they are committed, from one writer at a time.
"""

from datetime import datetime

from django.db import transaction
from django.db.models import Min, QuerySet

from ratings import db
from ratings.messages.refusals import Refusal
from ratings.models import Delivery, Event, Feed, Game, MovedPlayers, Webhook

_EVENTS_PER_COMMIT = 5000


class Gone(Refusal):
    status = 410


def current_feed(game_id: int) -> Feed:
    """The game's feed, after giving positions to one batch of newly committed events."""
    feed, _ = Feed.objects.get_or_create(game_id=game_id)
    if not _unplaced(game_id).exists():
        feed.refresh_from_db()  # another reader may have just placed the last of them
        return feed
    with transaction.atomic():
        feed = Feed.objects.select_for_update().get(game_id=game_id)
        feed.last_position += db.execute(
            """UPDATE ratings_event SET position = %s + waiting.place
               FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY id) AS place
                     FROM (SELECT id FROM ratings_event WHERE game_id = %s AND position IS NULL
                           ORDER BY id LIMIT %s) AS oldest) AS waiting
               WHERE ratings_event.id = waiting.id AND game_id = %s AND position IS NULL""",
            feed.last_position,
            game_id,
            _EVENTS_PER_COMMIT,
            game_id,
        )
        feed.save(update_fields=["last_position"])
    return feed


def complete_feed(game_id: int) -> Feed:
    """Like `current_feed`, but for the whole backlog, which may be too slow for a request."""
    feed = current_feed(game_id)
    for _ in range(_unplaced(game_id).count() // _EVENTS_PER_COMMIT + 1):
        db.let_others_write()
        feed = current_feed(game_id)
    return feed


def events_between(game_id: int, first: int, last: int) -> QuerySet[Event]:
    return Event.objects.filter(game_id=game_id, position__range=(first, last)).order_by("position")


def read_feed(game_id: int, cursor: int | None, limit: int) -> tuple[list[Event], int]:
    """The events after the cursor, or else the oldest kept, and the cursor that follows them."""
    feed = current_feed(game_id)
    after = feed.pruned_through if cursor is None else cursor
    if after > feed.last_position:
        raise Refusal(
            "cursor_past_feed",
            "The feed ends at {last}, before this cursor.",
            last=feed.last_position,
            field="cursor",
        )
    last = min(after + limit, feed.last_position)
    events = list(events_between(game_id, after + 1, last))
    if cursor is not None and len(events) < last - after:
        raise Gone(
            "events_pruned",
            "Events after this cursor have been pruned. Leave it out to start at the oldest.",
            field="cursor",
        )
    return events, last


def prune_events(*, before: datetime) -> None:
    """Drop the events from before a time, except those that an active webhook has yet to take."""
    for game_id in Game.objects.values_list("pk", flat=True):
        feed = complete_feed(game_id)
        readers = Webhook.objects.filter(game_id=game_id, is_active=True)
        slowest = readers.aggregate(slowest=Min("position", default=feed.last_position))["slowest"]
        for first in range(feed.pruned_through + 1, slowest + 1, _EVENTS_PER_COMMIT):
            end = min(first + _EVENTS_PER_COMMIT - 1, slowest)
            # Times are only roughly in order, and the feed must stay free of holes.
            young = events_between(game_id, first, end).filter(created_at__gte=before).first()
            _drop(game_id, first, young.position - 1 if young and young.position else end)
            if young:
                break
    Delivery.objects.filter(created_at__lt=before, delivered_at__isnull=False).delete()


def _drop(game_id: int, first: int, last: int) -> None:
    with transaction.atomic():
        events = events_between(game_id, first, last)
        corrections = events.filter(type=Event.Type.RATINGS_CORRECTED).values_list("pk", flat=True)
        MovedPlayers.objects.filter(event__among=list(corrections)).delete()
        events.delete()
        Feed.objects.filter(game_id=game_id).update(pruned_through=last)
    db.let_others_write()


def _unplaced(game_id: int) -> QuerySet[Event]:
    return Event.objects.filter(game_id=game_id, position=None)
