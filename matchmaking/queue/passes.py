"""One pass over a format's queues: read the tickets, end the stale, match the rest, and commit.

Reading and matching hold no locks. The commit is one transaction that reads the tickets afresh,
so a pass that is killed leaves nothing behind, and two at once cannot match a player twice.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from matchmaking.models import EndReason, Mode, QueueSettings, Ticket
from matchmaking.queue.backfill import read_requests
from matchmaking.queue.drafting import Pool, Rows, Waiting, wishes_of
from matchmaking.queue.ready_check import propose
from matchmaking.queue.starting import Draft, start_matches
from ratings import db
from ratings.engine.moments import to_moment
from ratings.models import Format

_RATINGS = db.Bulk(Ticket, "id rating")


def run_pass(format: Format, now: datetime) -> int:
    """Returns the number of matches made or added to, or proposed in a ready check."""
    settings = QueueSettings.of(format)
    tickets = _end_the_stale(_read_waiting(format), format, now)
    if rerated := [(r.id, r.rating) for t in tickets for r in t if r.rating != r.noted_rating]:
        db.atomic_with_retry(lambda: _RATINGS.update(rerated))
    if settings.paused:
        return 0
    made, busy = 0, set(Ticket.objects.proposed().values_list("player", flat=True))
    requests = read_requests(format, now)
    # Ranked goes first, so a player who waits in both modes gets that match if there is one.
    for mode in (Mode.RANKED.value, Mode.CASUAL.value):
        pools = defaultdict(list)
        for ticket in tickets:
            if ticket[0].mode == mode and not (busy and any(r.player_id in busy for r in ticket)):
                pools[ticket[0].pool].append(ticket)
        drafts = [
            draft
            for name, pool in pools.items()
            for draft in Pool(pool, format, to_moment(now)).draft(requests.get((mode, name), ()))
        ]
        if drafts:
            made += _commit(format, mode, drafts, now)
            busy.update([player for draft in drafts for player in draft.players])
    return made


def _read_waiting(format: Format) -> list[Rows]:
    rows = db.query(
        """SELECT t.id, t.leader_id, t.player_id, t.mode, t.pool, CAST(t.avoid AS text),
                  CAST(t.regions AS text), CAST(t.last_opponents AS text), t.rating,
                  COALESCE(s.rating, r.rating, %s), t.joined_at, t.waiting_since, t.seen_at,
                  CAST(t.roles AS text), CAST(t.attributes AS text), t.takes_backfill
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
    for row in map(Waiting._make, sorted(rows)):
        tickets[row.leader_id or row.id].append(row)
    return list(tickets.values())


def _end_the_stale(tickets: list[Rows], format: Format, now: datetime) -> list[Rows]:
    """End the tickets that have expired or no longer fit a side, and return the others."""
    settings = QueueSettings.of(format)
    shape, composition = (
        settings.shape_under(format.rules),
        settings.composition_under(format.rules),
    )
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
        elif composition.has_roles and not composition.casts(wishes_of(ticket, composition)):
            stale[EndReason.ROLES_CHANGED].append(leader.id)
        else:
            fresh.append(ticket)
    for reason, ids in stale.items():
        Ticket.objects.waiting().filter(pk__among=ids).end(reason, now)
    return fresh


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
            return len(won)
        return start_matches(format, mode, won, now)

    return db.atomic_with_retry(commit)
