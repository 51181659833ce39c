"""One pass over a format's queues: read the tickets, end the stale, match the rest, and commit.

Reading and matching hold no locks. The commit is one transaction that reads the tickets afresh,
so a pass that is killed leaves nothing behind, and two at once cannot match a player twice.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, TypeAlias

import orjson

from matchmaking.models import EndReason, Mode, QueueSettings, Ticket
from matchmaking.queue.grouping import Party, group_up
from matchmaking.queue.pairing import Seeker, pair_up
from matchmaking.queue.ready_check import propose
from matchmaking.queue.regions import best_region, within_reach
from matchmaking.queue.starting import Draft, start_matches
from ratings import db
from ratings.engine.balancing import Shape
from ratings.engine.moments import SECOND, Moment, to_moment
from ratings.models import Format, Player
from ratings.players.identities import aliases_of

_RATINGS = db.Bulk(Ticket, "id rating")


class _Waiting(NamedTuple):
    """One player's row of a ticket. The lists and the regions are JSON."""

    id: int
    leader_id: int | None
    player_id: int
    mode: str
    pool: str
    avoid: str | None
    regions: str | None
    last_opponents: str | None
    noted_rating: int
    rating: int
    joined_at: Moment
    waiting_since: Moment
    seen_at: Moment | None


#: A party's rows, the leader's first.
_Ticket: TypeAlias = list[_Waiting]


def run_pass(format: Format, now: datetime) -> int:
    """Returns the number of matches made, or proposed in a ready check."""
    settings = QueueSettings.of(format)
    shape = settings.shape_under(format.rules)
    tickets = _end_the_stale(_read_waiting(format), settings, shape, now)
    if rerated := [(r.id, r.rating) for t in tickets for r in t if r.rating != r.noted_rating]:
        db.atomic_with_retry(lambda: _RATINGS.update(rerated))
    if settings.paused:
        return 0
    made, busy = 0, set(Ticket.objects.proposed().values_list("player", flat=True))
    # Ranked goes first, so a player who waits in both modes gets that match if there is one.
    for mode in (Mode.RANKED.value, Mode.CASUAL.value):
        pools = defaultdict(list)
        for ticket in tickets:
            if ticket[0].mode == mode and not (busy and any(r.player_id in busy for r in ticket)):
                pools[ticket[0].pool].append(ticket)
        drafts = [d for pool in pools.values() for d in _draft(pool, format, shape, now)]
        if drafts:
            made += _commit(format, mode, drafts, now)
            busy.update([player for draft in drafts for player in draft.players])
    return made


def _read_waiting(format: Format) -> list[_Ticket]:
    rows = db.query(
        """SELECT t.id, t.leader_id, t.player_id, t.mode, t.pool, CAST(t.avoid AS text),
                  CAST(t.regions AS text), CAST(t.last_opponents AS text), t.rating,
                  COALESCE(s.rating, r.rating, %s), t.joined_at, t.waiting_since, t.seen_at
           FROM matchmaking_ticket t
           LEFT JOIN ratings_standing s ON s.scope_id = %s AND s.player_id = t.player_id
           LEFT JOIN ratings_startingrating r ON r.format_id = t.format_id
                AND r.player_id = t.player_id
           WHERE t.format_id = %s AND t.ended_at IS NULL AND t.status = 'waiting'""",
        format.rules.start_rating,
        format.all_time_id,
        format.pk,
    )
    tickets = defaultdict(list)
    for row in map(_Waiting._make, sorted(rows)):
        tickets[row.leader_id or row.id].append(row)
    return list(tickets.values())


def _end_the_stale(
    tickets: list[_Ticket], settings: QueueSettings, shape: Shape, now: datetime
) -> list[_Ticket]:
    """End the tickets that have expired or no longer fit a side, and return the others."""
    joined_by, seen_by = map(to_moment, settings.stale_before(now))
    stale, fresh = defaultdict(list), []
    for ticket in tickets:
        leader = ticket[0]
        if leader.seen_at is not None and leader.seen_at <= seen_by:
            stale[EndReason.PAGE_CLOSED].append(leader.id)
        elif leader.joined_at <= joined_by:
            stale[EndReason.TIMED_OUT].append(leader.id)
        elif len(ticket) > shape.team_size:
            stale[EndReason.TOO_LARGE].append(leader.id)
        else:
            fresh.append(ticket)
    for reason, ids in stale.items():
        Ticket.objects.waiting().filter(pk__among=ids).end(reason, now)
    return fresh


def _draft(pool: list[_Ticket], format: Format, shape: Shape, now: datetime) -> list[Draft]:
    settings = QueueSettings.of(format)
    latencies = [orjson.loads(t[0].regions) if t[0].regions else None for t in pool]
    parties = _as_parties(pool, latencies, settings, to_moment(now))
    if shape.players == 2:
        seekers = [
            Seeker(players[0], rating, waited, min(last) if len(last) == 1 else None, avoid, near)
            for players, rating, waited, last, avoid, near in parties
        ]
        matches = [[[one], [other]] for one, other in pair_up(seekers, settings.policy)]
    else:
        matches = group_up(parties, settings.policy, shape, format.rules.sides.least)
    drafts = []
    for sides in matches:
        rows = [row for side in sides for n in side for row in pool[n]]
        region = best_region([latencies[n] for side in sides for n in side])
        tickets, players = [row.id for row in rows], [row.player_id for row in rows]
        drafts.append(Draft(tickets, players, shape.team_size, rows[0].pool, region))
    return drafts


def _as_parties(
    pool: list[_Ticket], latencies: list, settings: QueueSettings, now: Moment
) -> list[Party]:
    present: dict[str, int] = {}
    if any(ticket[0].avoid for ticket in pool):
        ids = [row.player_id for ticket in pool for row in ticket]
        present = dict(Player.objects.filter(pk__among=ids).values_list("external_id", "pk"))
        present |= aliases_of(ids)  # a list may name a player who has been merged
    parties = []
    bits: dict[str, int] = {}
    for ticket, measured in zip(pool, latencies, strict=True):
        players, total, last = [], 0, []
        for row in ticket:
            players.append(row.player_id)
            total += row.rating
            if row.last_opponents:
                last += orjson.loads(row.last_opponents)
        waited, listed = max(0, now - ticket[0].waiting_since) / SECOND, ticket[0].avoid
        avoid = {present[id] for id in orjson.loads(listed) if id in present} if listed else ()
        near = within_reach(measured, settings.latency_limit_ms(waited) if measured else 0, bits)
        parties.append(Party(players, total, waited, last, avoid, near))
    return parties


def _commit(format: Format, mode: str, drafts: Sequence[Draft], now: datetime) -> int:
    """Go on with each match whose tickets all still wait. The others try again next pass."""

    def commit() -> int:
        players = [player for draft in drafts for player in draft.players]
        held = Ticket.objects.hold_for(players)
        asked = {player for player, status in held.values() if status != Ticket.Status.WAITING}
        won = [
            draft
            for draft in drafts
            if all(map(held.__contains__, draft.tickets)) and asked.isdisjoint(draft.players)
        ]
        if seconds := QueueSettings.of(format).ready_seconds:
            propose(won, seconds, now)
        else:
            start_matches(format, mode, won, now)
        return len(won)

    return db.atomic_with_retry(commit)
