"""Tickets and open matches as the API and the Play page show them."""

from datetime import datetime

from typing_extensions import TypedDict

from matchmaking.models import Answer, QueueSettings, Ticket
from ratings.engine.rounding import round_half_away
from ratings.fixtures.origins import FOR_SERVERS
from ratings.matches.reading import MatchView, describe_fixtures
from ratings.models import Format
from ratings.models.fixtures import Fixture


class ReadyCheck(TypedDict):
    """`accepted` says whether this ticket has, and `players_accepted` counts the whole match."""

    accept_by: datetime
    accepted: bool
    players: int
    players_accepted: int


class TicketView(TypedDict):
    """A ticket. Once it has ended, `reason` is a code for why, and `detail` says it in words."""

    id: int
    status: str
    player: str
    party: list[str]
    format: str
    mode: str
    pool: str | None
    regions: dict[str, int] | None
    roles: list[str]
    party_roles: dict[str, list[str]]
    attributes: dict[str, list[str]]
    backfill: bool
    rating: int
    tolerance: int
    overdue: bool
    waited_seconds: float
    queue_size: int
    reason: str | None
    detail: str | None
    ready_check: ReadyCheck | None
    match: MatchView | None


class OpenMatches(TypedDict):
    """`next_cursor` stays good at the end of the list, for asking what is new."""

    items: list[MatchView]
    next_cursor: str


def describe_ticket(ticket: Ticket, now: datetime) -> TicketView:
    """The whole party's ticket, from any member's row."""
    rows = list(ticket.rows.select_related("player", "fixture").order_by("pk"))
    format, ticket = ticket.format, rows[0]
    waited = ticket.waited_seconds(now)
    policy = QueueSettings.of(format).policy
    queue = Ticket.objects.waiting().filter(format=format, mode=ticket.mode, pool=ticket.pool)
    return {
        "id": ticket.pk,
        "status": ticket.status,
        "player": ticket.player.external_id,
        "party": [row.player.external_id for row in rows[1:]],
        "format": format.slug,
        "mode": ticket.mode,
        "pool": ticket.pool or None,
        "regions": ticket.regions,
        "roles": ticket.roles or [],
        "party_roles": {row.player.external_id: row.roles for row in rows[1:] if row.roles},
        "attributes": ticket.attributes or {},
        "backfill": ticket.takes_backfill,
        "rating": round_half_away(sum(row.rating for row in rows), len(rows)),
        "tolerance": policy.tolerance(waited),
        "overdue": waited >= policy.overdue_seconds,
        "waited_seconds": round(waited, 3),
        "queue_size": queue.filter(leader=None).count(),
        "reason": ticket.reason or None,
        "detail": ticket.get_reason_display() or None,
        "ready_check": _ready_check(rows),
        "match": describe_fixtures(format, [ticket.fixture])[0] if ticket.fixture else None,
    }


def _ready_check(rows: list[Ticket]) -> ReadyCheck | None:
    if rows[0].ended_at or not rows[0].accept_by:
        return None
    answers = list(
        Ticket.objects.filter(proposal=rows[0].proposal).values_list("answer", flat=True)
    )
    return {
        "accept_by": rows[0].accept_by,
        "accepted": all(row.answer == Answer.ACCEPTED for row in rows),
        "players": len(answers),
        "players_accepted": answers.count(Answer.ACCEPTED),
    }


def list_open(format: Format, *, after: int, limit: int) -> OpenMatches:
    """The oldest first. Recorded matches are left out, since no server should start them."""
    waiting = Fixture.objects.open().filter(format=format, origin__in=FOR_SERVERS, pk__gt=after)
    page = list(waiting.order_by("pk")[:limit])
    cursor = page[-1].pk if page else after
    return {"items": describe_fixtures(format, page), "next_cursor": str(cursor)}
