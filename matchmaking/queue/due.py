"""Finds the formats that need a pass, since most queues are too short most of the time."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Count, Min, Q

from matchmaking.models import QueueSettings, Ticket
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
            seen=Min("seen_at", filter=Q(leader=None)),
        )
    ):
        queues[queue["format"]].append(queue)
    due = []
    formats = Format.objects.filter(pk__among=list(queues)).select_related("queue_settings")
    for format in formats.order_by("pk") if queues else ():
        with isolated(format):
            settings, rules = QueueSettings.of(format), format.rules
            least = rules.sides.least * settings.shape_under(rules).team_size
            joined_by, seen_by = settings.stale_before(now)
            has_checks = any(queue["asked"] for queue in queues[format.pk])
            if has_checks or any(
                queue["players"] >= least
                or queue["joined"] <= joined_by
                or (queue["seen"] and queue["seen"] <= seen_by)
                for queue in queues[format.pk]
            ):
                due.append((format, has_checks))
    return due
