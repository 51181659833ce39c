"""Turning tickets into fixtures."""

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
    """A match that the queue means to make. Both lists go by seat, one side after another."""

    tickets: Sequence[int]
    players: Sequence[int]
    team_size: int
    pool: str
    region: str | None


def start_matches(format: Format, mode: str, drafts: Sequence[Draft], now: datetime) -> None:
    """Call it in a transaction that holds the players' tickets."""
    seatings = [Seating(d.players, d.team_size, d.pool or None, d.region) for d in drafts]
    keys = open_for_queue(format=format, kind=mode, seatings=seatings, now=now)
    matched = (Ticket.Status.MATCHED.value, EndReason.MATCHED.value, to_moment(now))
    rows = [(t, key, *matched) for d, key in zip(drafts, keys, strict=True) for t in d.tickets]
    _MATCHED.update(sorted(rows))
    # End the players' other tickets. A new query also finds any made while we waited for locks.
    players = [player for draft in drafts for player in draft.players]
    Ticket.objects.filter(player__among=players).end(EndReason.MATCHED_ELSEWHERE, now)
