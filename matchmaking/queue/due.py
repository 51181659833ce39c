"""Finds the formats that need a pass, since most queues are too short most of the time."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Count, Exists, Min, OuterRef, Q

from matchmaking.models import QueueSettings, Ticket
from matchmaking.queue.backfill import live_requests
from ratings.jobs.sweeps import isolated
from ratings.models import Format


def formats_due(now: datetime) -> list[tuple[Format, bool]]:
    """The formats with tickets to match or to expire, each with whether it has a ready check."""
    queues = defaultdict(list)
    for queue in (
        Ticket.objects.active()
        .values("format", "mode", "pool")
        .annotate(
            players=Count("*"),
            asked=Count("accept_by"),
            joined=Min("joined_at"),
            since=Min("waiting_since"),
            seen=Min("seen_at", filter=Q(leader=None)),
        )
    ):
        queues[queue["format"]].append(queue)
    due: list[tuple[Format, bool]] = []
    formats = Format.objects.filter(pk__among=list(queues)).select_related("queue_settings")
    asking = live_requests(now).filter(fixture__format=OuterRef("pk"))
    for format in formats.annotate(wants_backfill=Exists(asking)).order_by("pk") if queues else ():
        with isolated(format):
            settings, rules = QueueSettings.of(format), format.rules
            least = rules.sides.least * settings.shape_under(rules).team_size
            shortfall = settings.shortfall_under(rules)
            soonest = min(shortfall.short_seconds, shortfall.bot_seconds)
            joined_by, seen_by = settings.stale_before(now)
            has_checks = any(queue["asked"] for queue in queues[format.pk])
            if (
                has_checks
                or format.wants_backfill
                or any(
                    queue["players"] >= least
                    or (now - queue["since"]).total_seconds() >= soonest
                    or queue["joined"] <= joined_by
                    or (queue["seen"] and queue["seen"] <= seen_by)
                    for queue in queues[format.pk]
                )
            ):
                due.append((format, has_checks))
    return due
