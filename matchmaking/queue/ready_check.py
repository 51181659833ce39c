"""The ready check: a match is proposed, and opens once everyone has accepted.

All of it is kept in the tickets' rows, and `_conclude` works out the next step from them. So a
restart loses nothing, and any process can conclude a check, any number of times.
"""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

import orjson

from matchmaking.models import Answer, BackfillRequest, EndReason, QueueSettings, Ticket
from matchmaking.queue.starting import Draft, start_matches
from ratings import db
from ratings.engine.moments import to_moment
from ratings.models import Event, Format

#: A declined or missed check counts towards a wait for this long.
DECLINES_MEMORY = timedelta(hours=1)

_PROPOSED = db.Bulk(Ticket, "id status proposal seat side region accept_by draft")
_KEPT = ("team_size", "roles", "parties", "attributes", "bot_seats", "backfill")


def propose(drafts: Sequence[Draft], seconds: int, now: datetime) -> None:
    """Call it in a transaction that holds the players' tickets."""
    deadline = now + timedelta(seconds=seconds)
    status, accept_by = Ticket.Status.PROPOSED.value, to_moment(deadline)
    rows = []
    for draft in drafts:
        proposal, region = secrets.token_hex(12), draft.region or ""
        kept = orjson.dumps({name: getattr(draft, name) for name in _KEPT}).decode()
        for seat, (ticket, side) in enumerate(zip(draft.tickets, draft.sides, strict=True)):
            rows.append(
                (ticket, status, proposal, seat, side, region, accept_by, None if seat else kept)
            )
    _PROPOSED.update(rows)
    if served := [draft.backfill for draft in drafts if draft.backfill]:
        # A request must outlast its check, or a newcomer who accepts in time would find no seat.
        ending = BackfillRequest.objects.filter(pk__among=served, expires_at__lt=deadline)
        ending.update(expires_at=deadline)
    proposed = Ticket.objects.filter(pk__among=[t for draft in drafts for t in draft.tickets])
    proposed.announce(Event.Type.TICKET_PROPOSED, now, accept_by=deadline)


def answer_check(
    ticket: Ticket, answer: Answer, *, now: datetime, player_id: int | None = None
) -> Ticket:
    """Answer for the whole party, or for one player. A late or second answer changes nothing."""

    def store() -> None:
        _hold(ticket.proposal)
        asked = ticket.rows.proposed().filter(proposal=ticket.proposal, answer="")
        asked = asked.filter(player=player_id) if player_id else asked
        if asked.filter(accept_by__gt=now).update(answer=answer) and answer == Answer.DECLINED:
            ticket.rows.end(EndReason.DECLINED, now)
        _conclude(ticket.format, ticket.proposal, now)

    if ticket.status == Ticket.Status.PROPOSED:
        db.atomic_with_retry(store)
    ticket.refresh_from_db()
    return ticket


def conclude_checks(format: Format, now: datetime) -> None:
    """Close those whose time is up, or that have lost a ticket."""
    asked = Ticket.objects.proposed().filter(format=format)
    late = asked.filter(accept_by__lte=now)
    broken = Ticket.objects.filter(proposal__in=asked.values("proposal"), ended_at__isnull=False)
    for proposal in {p for rows in (late, broken) for p in rows.values_list("proposal", flat=True)}:
        conclude_check(format, proposal, now)


def conclude_check(format: Format, proposal: str | None, now: datetime) -> None:
    def conclude() -> None:
        _hold(proposal)
        _conclude(format, proposal, now)

    db.atomic_with_retry(conclude)


def _hold(proposal: str | None) -> None:
    players = Ticket.objects.filter(proposal=proposal).values_list("player", flat=True)
    Ticket.objects.hold_for(list(players))


def _conclude(format: Format, proposal: str | None, now: datetime) -> None:
    tickets = Ticket.objects.filter(proposal=proposal)
    rows = list(tickets.order_by("seat"))
    if rows and all(row.status == Ticket.Status.PROPOSED for row in rows):
        first = rows[0]
        if all(row.answer == Answer.ACCEPTED for row in rows):
            ids, players = [row.pk for row in rows], [row.player_id for row in rows]
            sides = [row.side or 0 for row in rows]
            # A check that was stored without a draft has full sides and nothing more.
            kept = first.draft or {"team_size": sides.count(0)}
            draft = Draft(ids, players, sides, pool=first.pool, region=first.region or None, **kept)
            if start_matches(format, first.mode, [draft], now):
                return
        elif first.accept_by and now < first.accept_by:
            return
        tickets.filter(answer="").update(answer=Answer.MISSED)
        tickets.filter(answer=Answer.MISSED).end(EndReason.NOT_READY, now)
    tickets.proposed().announce(Event.Type.TICKET_RESUMED, now)
    tickets.proposed().update(
        status=Ticket.Status.WAITING, proposal=None, accept_by=None, answer="", joined_at=now
    )


def must_wait_until(format: Format, player_id: int, now: datetime) -> datetime | None:
    """The end of the wait that a second declined or missed check in one game earns."""
    refused = Ticket.objects.filter(
        player=player_id,
        game=format.game_id,
        answer__in=[Answer.DECLINED, Answer.MISSED],
        ended_at__gt=now - DECLINES_MEMORY,
    )
    times = list(refused.order_by("-ended_at").values_list("ended_at", flat=True)[:2])
    if len(times) < 2 or not times[0]:
        return None
    until = times[0] + timedelta(seconds=QueueSettings.of(format).decline_wait_seconds)
    return until if now < until else None
