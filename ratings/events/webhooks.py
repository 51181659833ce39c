"""Posting each game's feed to its webhooks, in order and at least once."""

import logging
import random
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from http import HTTPStatus

import orjson
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import translation

from ratings import db
from ratings.events import chat
from ratings.events.feed import complete_feed, current_feed, events_between
from ratings.events.posting import Reply, post
from ratings.events.reading import describe_events
from ratings.jobs.sweeps import isolated
from ratings.models import Delivery, Event, Feed, Webhook
from ratings.models.site_lease import current_site

logger = logging.getLogger(__name__)

#: The wait after each failure in a row. The last repeats.
RETRY_SECONDS = (1, 5, 30, 120, 600, 1800, 3600)
#: Each wait is stretched by up to this, so that webhooks that failed together come back apart.
_JITTER = 1.25
GIVE_UP_AFTER = timedelta(days=3)
#: A receiver that has caught up rests this long, so that a busy game's events come in batches.
_REST = timedelta(seconds=0.5)
_MAX_REQUESTS_AT_ONCE = 256
#: The answers after which a receiver wants no more requests. Discord restricts those who go on.
_GONE: dict[str, set[HTTPStatus]] = {
    Webhook.Kind.SIGNED: {HTTPStatus.GONE},
    Webhook.Kind.DISCORD: {HTTPStatus.GONE, HTTPStatus.NOT_FOUND, HTTPStatus.UNAUTHORIZED},
    Webhook.Kind.SLACK: {HTTPStatus.GONE, HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN},
}


def add_webhook(webhook: Webhook, *, now: datetime) -> Webhook:
    """Save a new webhook, which hears what happens from now on."""
    webhook.position, webhook.due_at = complete_feed(webhook.game_id).last_position, now
    webhook.save()
    return webhook


def resume_webhooks(webhooks: QuerySet[Webhook], *, now: datetime) -> int:
    """Switch them on and try at once, from where each had got to."""
    return webhooks.update(is_active=True, due_at=now, failing_since=None)


def deliver_events(now: datetime) -> None:
    """Post until no webhook is due. Later sweeps return at once, so this takes one worker slot.

    Each request waits in a thread of its own, while this one goes on serving the other webhooks.
    """
    if not _due(now).exists():
        return
    started = time.monotonic()
    waiting: dict[Future[Reply], Delivery] = {}

    def clock() -> datetime:
        return now + timedelta(seconds=time.monotonic() - started)

    with db.lock("webhooks", wait_seconds=0) as won:
        pool = ThreadPoolExecutor(_MAX_REQUESTS_AT_ONCE)
        while won:
            busy = [delivery.webhook_id for delivery in waiting.values()]
            for webhook in _due(clock()).exclude(pk__in=busy).select_related("game"):
                with isolated(webhook):
                    if delivery := _next_delivery(webhook, clock()):
                        waiting[_send(pool, webhook, delivery)] = delivery
            if not waiting:
                break
            for answered in wait(waiting, _REST.total_seconds(), FIRST_COMPLETED).done:
                _store_reply(waiting.pop(answered), answered.result(), clock())
        pool.shutdown()


def _due(now: datetime) -> QuerySet[Webhook]:
    """Only those with events to hear, so that an idle one costs no query of its own."""
    is_behind = Exists(
        Feed.objects.filter(game=OuterRef("game"), last_position__gt=OuterRef("position"))
    )
    has_unplaced = Exists(Event.objects.filter(game=OuterRef("game"), position=None))
    return Webhook.objects.filter(is_behind | has_unplaced, is_active=True, due_at__lte=now)


def _wanted(webhook: Webhook, first: int, last: int) -> QuerySet[Event]:
    events = events_between(webhook.game_id, first, last)
    events = chat.worth_telling(events, webhook.types) if webhook.kind else events
    return events.filter(type__in=webhook.types) if webhook.types else events


def _next_delivery(webhook: Webhook, now: datetime) -> Delivery | None:
    if pending := webhook.deliveries.filter(delivered_at=None).first():
        return pending
    end = current_feed(webhook.game_id).last_position
    if end == webhook.position:
        return None
    wanted = _wanted(webhook, webhook.position + 1, end)
    size = chat.batch_size(webhook, wanted) if webhook.kind else webhook.batch_size
    positions: list = list(wanted.values_list("position", flat=True)[:size])
    if not positions:
        Webhook.objects.filter(pk=webhook.pk).update(position=end)
        return None
    try:
        return webhook.deliveries.create(
            first_position=positions[0], last_position=positions[-1], created_at=now
        )
    except IntegrityError:  # the webhook has just been deleted
        return None


def _send(pool: ThreadPoolExecutor, webhook: Webhook, delivery: Delivery) -> Future[Reply]:
    events = list(_wanted(webhook, delivery.first_position, delivery.last_position))
    if webhook.kind:
        with translation.override(current_site().language, deactivate=True):
            return pool.submit(chat.post_message, webhook, delivery, chat.message(webhook, events))
    data = {"game": webhook.game.slug, "items": describe_events(events)}
    message = {"type": "events", "timestamp": delivery.created_at, "data": data}
    return pool.submit(
        post,
        url=webhook.url,
        secret=webhook.secret,
        message_id=f"msg_{delivery.message_id.hex}",
        body=orjson.dumps(message, option=orjson.OPT_UTC_Z),
    )


@transaction.atomic
def _store_reply(delivery: Delivery, reply: Reply, now: datetime) -> None:
    # Read afresh: staff may have changed or deleted it during the request.
    webhook = Webhook.objects.select_for_update().filter(pk=delivery.webhook_id).first()
    if not webhook:
        return
    delivery.attempts += 1
    delivery.answer = reply.summary
    if reply.is_accepted:
        was_full = delivery.last_position - webhook.position >= webhook.batch_size
        delivery.delivered_at = now
        webhook.position, webhook.failing_since = delivery.last_position, None
        webhook.due_at = now if was_full else now + _REST
    else:
        pause = _pause_seconds(delivery.attempts, reply)
        webhook.due_at = now + timedelta(seconds=pause)
        webhook.failing_since = webhook.failing_since or now
        if reply.status in _GONE[webhook.kind] or now - webhook.failing_since >= GIVE_UP_AFTER:
            webhook.is_active = False
        outlook = f"Next attempt in {pause:.0f} s." if webhook.is_active else "It is switched off."
        if webhook.kind and reply.status == HTTPStatus.BAD_REQUEST:
            # A channel that refuses one message, as for a word in a name, may take the next.
            delivery.answer += ", so it was passed over"
            delivery.delivered_at, webhook.position = now, delivery.last_position
        logger.warning("Webhook %r: %s. %s", webhook.name, delivery.answer, outlook)
    if webhook.kind:
        webhook.due_at = max(webhook.due_at, now + chat.PAUSE)
    delivery.save()
    webhook.save()


def _pause_seconds(failures: int, reply: Reply) -> float:
    usual = RETRY_SECONDS[min(failures, len(RETRY_SECONDS)) - 1]
    asked = min(reply.retry_seconds, RETRY_SECONDS[-1])
    return max(usual, asked) * random.uniform(1, _JITTER)
