"""The queue in a few numbers, for the staff overview and the metrics."""

from datetime import datetime
from typing import NamedTuple

from matchmaking.models import Restriction, Ticket
from ratings.models.fixtures import Fixture, State


class QueueCounts(NamedTuple):
    waiting_tickets: int
    open_matches: int
    open_disputes: int
    active_restrictions: int


def queue_counts(now: datetime) -> QueueCounts:
    restrictions = Restriction.objects.filter(status=Restriction.Status.ACTIVE, ends_at__gt=now)
    return QueueCounts(
        waiting_tickets=Ticket.objects.waiting().filter(leader=None).count(),
        open_matches=Fixture.objects.open().count(),
        open_disputes=Fixture.objects.filter(state=State.DISPUTED).count(),
        active_restrictions=restrictions.count(),
    )
