"""Tickets and open matches as the API and the Play page show them."""

from datetime import datetime

from typing_extensions import TypedDict

from matchmaking.models import QueueSettings, Ticket
from matchmaking.queue.open_matches import all_open_matches
from ratings.matches.reading import MatchView, describe_match, describe_matches
from ratings.models import Format


class TicketView(TypedDict):
    """A ticket. Once it has ended, `reason` is a code for why, and `detail` says it in words."""

    id: int
    status: str
    player: str
    format: str
    mode: str
    pool: str | None
    rating: int
    tolerance: int
    overdue: bool
    waited_seconds: float
    queue_size: int
    reason: str | None
    detail: str | None
    match: MatchView | None


class OpenMatchView(MatchView):
    pool: str | None


class OpenMatches(TypedDict):
    """`next_cursor` stays good at the end of the list, for asking what is new."""

    items: list[OpenMatchView]
    next_cursor: str


def describe_ticket(ticket: Ticket, now: datetime) -> TicketView:
    format, waited = ticket.format, ticket.waited_seconds(now)
    policy = QueueSettings.of(format).policy
    queue = Ticket.objects.waiting().filter(format=format, mode=ticket.mode, pool=ticket.pool)
    return {
        "id": ticket.pk,
        "status": ticket.status,
        "player": ticket.player.external_id,
        "format": format.slug,
        "mode": ticket.mode,
        "pool": ticket.pool or None,
        "rating": ticket.rating,
        "tolerance": policy.tolerance(waited),
        "overdue": waited >= policy.overdue_seconds,
        "waited_seconds": round(waited, 3),
        "queue_size": queue.count(),
        "reason": ticket.reason or None,
        "detail": ticket.get_reason_display() or None,
        "match": describe_match(format, ticket.match) if ticket.match else None,
    }


def list_open(format: Format, *, after: int, limit: int) -> OpenMatches:
    """The oldest first."""
    matches = all_open_matches().filter(format=format, pk__gt=after).order_by("pk")
    ids = dict(matches.values_list("pk", "external_id")[:limit])
    pools = dict(Ticket.objects.filter(match__in=ids.values()).values_list("match", "pool"))
    return {
        "items": [
            {**match, "pool": pools.get(match["id"]) or None}
            for match in describe_matches(format, list(ids))
        ],
        "next_cursor": str(max(ids, default=after)),
    }
