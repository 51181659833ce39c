"""Turning tickets into fixtures, or into seats of the fixtures that asked for them."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from matchmaking.models import EndReason, Ticket
from ratings import db
from ratings.engine.moments import to_moment
from ratings.fixtures.opening import Seating, open_for_queue
from ratings.models import Format

_MATCHED = db.Bulk(Ticket, "id fixture_id status reason ended_at")


class Draft(NamedTuple):
    """A match that the queue means to make, or the newcomers to one. Its lists go by seat."""

    tickets: Sequence[int]
    players: Sequence[int]
    sides: Sequence[int]
    team_size: int  # of a full side
    pool: str
    region: str | None
    roles: Sequence[str | None] | None = None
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
            d.attributes,
            d.bot_seats,
        )
        for d in new
    ]
    keys = open_for_queue(format=format, kind=mode, seatings=seatings, now=now)
    placed = list(zip(new, keys, strict=True))
    matched = (Ticket.Status.MATCHED.value, EndReason.MATCHED.value, to_moment(now))
    _MATCHED.update(sorted([(t, key, *matched) for draft, key in placed for t in draft.tickets]))
    # End the players' other tickets. A new query also finds any made while we waited for locks.
    players = [player for draft, _ in placed for player in draft.players]
    Ticket.objects.filter(player__among=players).end(EndReason.MATCHED_ELSEWHERE, now)
    return len(placed)
