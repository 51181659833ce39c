"""Tickets and open matches as the API and the Play page show them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache

from django.db.models import Q
from typing_extensions import TypedDict

from matchmaking.models import Answer, QueueSettings, Ticket
from ratings.engine.rounding import round_half_away
from ratings.fixtures.origins import FOR_SERVERS
from ratings.matches.reading import describe_fixtures
from ratings.matches.shapes import MatchView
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


class Tickets(TypedDict):
    items: list[TicketView]
    next_cursor: str | None


def describe_ticket(ticket: Ticket, now: datetime) -> TicketView:
    return describe_tickets(ticket.format, [ticket], now)[0]


def describe_tickets(format: Format, tickets: Sequence[Ticket], now: datetime) -> list[TicketView]:
    """Each whole party's ticket, from any member's row."""
    leaders, parties = [ticket.leader_id or ticket.pk for ticket in tickets], defaultdict(list)
    members = Ticket.objects.filter(Q(pk__in=leaders) | Q(leader__in=leaders))
    for row in members.select_related("player", "fixture").order_by("pk"):
        parties[row.leader_id or row.pk].append(row)
    shown = [parties[leader] for leader in leaders if leader in parties]
    fixtures = list({rows[0].fixture for rows in shown if rows[0].fixture})
    views = describe_fixtures(format, fixtures)
    matches = dict(zip(fixtures, views, strict=True))
    answers = defaultdict(list)
    if proposals := {rows[0].proposal for rows in shown if not rows[0].ended_at} - {None}:
        asked = Ticket.objects.filter(proposal__in=proposals)
        for proposal, answer in asked.values_list("proposal", "answer"):
            answers[proposal].append(answer)

    @cache
    def size_of_queue(mode: str, pool: str) -> int:
        return (
            Ticket.objects.waiting()
            .filter(format=format, mode=mode, pool=pool, leader=None)
            .count()
        )

    return [
        _view(
            format,
            rows,
            size_of_queue(rows[0].mode, rows[0].pool),
            _ready_check(rows, answers[rows[0].proposal]),
            _match_for(rows, matches),
            now,
        )
        for rows in shown
    ]


def _match_for(rows: list[Ticket], matches: Mapping[Fixture, MatchView]) -> MatchView | None:
    """With its `connection`, unless everyone on the ticket has been released."""
    if not (fixture := rows[0].fixture):
        return None
    match, theirs = matches[fixture], {row.player.external_id for row in rows}
    if theirs <= {one["player"] for one in match["participants"] if one["released"]}:
        return match
    return match | {"connection": fixture.connection}


def _view(
    format: Format,
    rows: list[Ticket],
    queue_size: int,
    ready_check: ReadyCheck | None,
    match: MatchView | None,
    now: datetime,
) -> TicketView:
    ticket, policy = rows[0], QueueSettings.of(format).policy
    waited = ticket.waited_seconds(now)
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
        "queue_size": queue_size,
        "reason": ticket.reason or None,
        "detail": ticket.get_reason_display() or None,
        "ready_check": ready_check,
        "match": match,
    }


def _ready_check(rows: list[Ticket], answers: list[str]) -> ReadyCheck | None:
    if rows[0].ended_at or not rows[0].accept_by:
        return None
    return {
        "accept_by": rows[0].accept_by,
        "accepted": all(row.answer == Answer.ACCEPTED for row in rows),
        "players": len(answers),
        "players_accepted": answers.count(Answer.ACCEPTED),
    }


def list_tickets(
    format: Format, *, status: str | None, after: int, limit: int, now: datetime
) -> Tickets:
    """The oldest first. A party is listed once."""
    tickets = Ticket.objects.filter(format=format, leader=None, pk__gt=after)
    if status in (Ticket.Status.WAITING, Ticket.Status.PROPOSED):
        tickets = tickets.active()  # These have an index, and ended ones far outnumber them.
    page = list((tickets.filter(status=status) if status else tickets).order_by("pk")[: limit + 1])
    cursor = str(page[limit - 1].pk) if page[limit:] else None
    return {"items": describe_tickets(format, page[:limit], now), "next_cursor": cursor}


def list_open(format: Format, *, after: int, limit: int) -> OpenMatches:
    """The oldest first. Recorded matches are left out, since no server should start them."""
    waiting = Fixture.objects.open().filter(format=format, origin__in=FOR_SERVERS, pk__gt=after)
    page = list(waiting.order_by("pk")[:limit])
    cursor = page[-1].pk if page else after
    items = describe_fixtures(format, page, with_metadata=True)
    return {"items": items, "next_cursor": str(cursor)}
