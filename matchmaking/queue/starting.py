"""Turning tickets into fixtures, or into seats of the fixtures that asked for them."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from matchmaking.models import BackfillRequest, EndReason, Ticket
from matchmaking.queue.backfill import live_requests
from ratings import db
from ratings.engine.moments import to_moment
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.fixtures.opening import Seating, open_for_queue
from ratings.fixtures.rosters import add_seats, rosters_of, would_substitute
from ratings.models import Format
from ratings.models.fixtures import Fixture, FixtureSeat

_MATCHED = db.Bulk(Ticket, "id fixture_id status reason ended_at")
_STILL_WANTED = db.Bulk(BackfillRequest, "id seats")


class Draft(NamedTuple):
    """A match that the queue means to make, or the newcomers to one. Its lists go by seat."""

    tickets: Sequence[int]
    players: Sequence[int]
    sides: Sequence[int]
    team_size: int  # of a full side
    pool: str
    region: str | None
    roles: Sequence[str | None] | None = None
    parties: Sequence[str | None] | None = None
    attributes: dict[str, str] | None = None
    bot_seats: list[dict[str, str | None]] | None = None
    backfill: int | None = None  # the request that it serves


def start_matches(format: Format, mode: str, drafts: Sequence[Draft], now: datetime) -> int:
    """Call it in a transaction that holds the players' tickets. Returns how many went ahead.

    A backfill draft does not if its request has gone meanwhile.
    """
    new = [draft for draft in drafts if not draft.backfill]
    seatings = [
        Seating(
            d.players,
            d.team_size,
            d.pool or None,
            d.region,
            d.sides,
            d.roles,
            d.parties,
            d.attributes,
            d.bot_seats,
        )
        for d in new
    ]
    keys = open_for_queue(format=format, kind=mode, seatings=seatings, now=now)
    placed = list(zip(new, keys, strict=True))
    if newcomers := [draft for draft in drafts if draft.backfill]:
        placed += _seat_newcomers(format, newcomers, now)
    matched = (Ticket.Status.MATCHED.value, EndReason.MATCHED.value, to_moment(now))
    _MATCHED.update(sorted([(t, key, *matched) for draft, key in placed for t in draft.tickets]))
    # End the players' other tickets. A new query also finds any made while we waited for locks.
    players = [player for draft, _ in placed for player in draft.players]
    Ticket.objects.filter(player__among=players).end(EndReason.MATCHED_ELSEWHERE, now)
    return len(placed)


def _seat_newcomers(
    format: Format, drafts: Sequence[Draft], now: datetime
) -> list[tuple[Draft, int]]:
    """Returns the drafts that their requests still want, each with the key of its fixture."""
    live = live_requests(now).filter(pk__among=[draft.backfill for draft in drafts])
    keys = set(live.values_list("fixture", flat=True))
    fixtures = {fixture.pk: fixture for fixture in Fixture.objects.filter(pk__among=keys).locked()}
    # The requests are read again, as they may have changed while we waited for their fixtures.
    requests, rosters = {request.pk: request for request in live.all()}, rosters_of(keys)
    placed, seats = [], []
    for draft in drafts:
        request = requests.get(draft.backfill or 0)
        if not request or not _has_room(request, rosters[request.fixture_id], draft.players):
            continue
        roster = rosters[request.fixture_id]
        for n, player in enumerate(draft.players):
            teammates = [seat for seat in roster if seat.side == request.side]
            seat = FixtureSeat(
                fixture=fixtures[request.fixture_id],
                seat=len(roster),
                player_id=player,
                side=request.side,
                team=teammates[0].team,
                role=draft.roles[n] if draft.roles else None,
                party=draft.parties[n] if draft.parties else None,
                substitute=would_substitute(teammates, draft.team_size) or None,
            )
            roster.append(seat)
            seats.append(seat)
        request.seats -= len(draft.players)
        placed.append((draft, request.fixture_id))
    add_seats(format, seats, now)
    _STILL_WANTED.update([(r.pk, r.seats) for r in requests.values() if r.seats])
    _STILL_WANTED.delete([(r.pk,) for r in requests.values() if not r.seats])
    return placed


def _has_room(
    request: BackfillRequest, roster: Sequence[FixtureSeat], players: Sequence[int]
) -> bool:
    is_seated = any(seat.player_id in players for seat in roster)
    return not is_seated and len(players) <= min(request.seats, MAX_PARTICIPANTS - len(roster))
