"""One pass over a format's queues: read the tickets, end the stale, pair the rest, claim the pairs.

Reading and pairing hold no locks. The claim is one transaction that looks at the tickets afresh,
so a pass that is killed leaves nothing behind, and two at once cannot match a player twice.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, TypeAlias

import orjson

from matchmaking.models import Ending, Mode, QueueSettings, Ticket
from matchmaking.queue.pairing import Policy, Seeker, pair_up
from ratings import db
from ratings.engine.moments import SECOND, Moment, to_moment
from ratings.matches.opening import open_matches
from ratings.models import Format
from ratings.players import aliases_of, find_players

_RATINGS = db.Bulk(Ticket, "id rating")
_MATCHED = db.Bulk(Ticket, "id match status reason ended_at")


class _Waiting(NamedTuple):
    id: int
    player_id: int
    player: str
    is_merged: bool
    mode: str
    pool: str
    avoid: str | None
    last_opponent_id: int | None
    noted_rating: int
    rating: int
    joined_at: Moment
    waiting_since: Moment
    seen_at: Moment | None


_Pair: TypeAlias = tuple[_Waiting, _Waiting]


def run_pass(format: Format, now: datetime) -> int:
    """Returns the number of matches made."""
    settings = QueueSettings.of(format)
    tickets = _end_the_stale(_read_waiting(format), settings, now)
    if rerated := [(t.id, t.rating) for t in tickets if t.rating != t.noted_rating]:
        db.atomic_with_retry(lambda: _RATINGS.update(rerated))
    if settings.paused:
        return 0
    made = 0
    # Ranked goes first, so a player who waits in both modes gets that match if there is one.
    for mode in (Mode.RANKED, Mode.CASUAL):
        pools = defaultdict(list)
        for ticket in tickets:
            if ticket.mode == mode:
                pools[ticket.pool].append(ticket)
        pairs = [pair for pool in pools.values() for pair in _pair(pool, settings.policy, now)]
        if pairs:
            made += _claim(format, mode, pairs, now)
            paired = {ticket.player_id for pair in pairs for ticket in pair}
            tickets = [ticket for ticket in tickets if ticket.player_id not in paired]
    return made


def _read_waiting(format: Format) -> list[_Waiting]:
    rows = db.query(
        """SELECT t.id, t.player_id, who.external_id, who.merged_into_id IS NOT NULL,
                  t.mode, t.pool, CAST(t.avoid AS text), t.last_opponent_id, t.rating,
                  COALESCE(s.rating, r.rating, %s), t.joined_at, t.waiting_since, t.seen_at
           FROM matchmaking_ticket t JOIN ratings_player who ON who.id = t.player_id
           LEFT JOIN ratings_standing s ON s.scope_id = %s AND s.player_id = t.player_id
           LEFT JOIN ratings_startingrating r ON r.format_id = t.format_id
                AND r.player_id = t.player_id
           WHERE t.format_id = %s AND t.status = 'waiting'""",
        format.rules.start_rating,
        format.all_time_id,
        format.pk,
    )
    return sorted(map(_Waiting._make, rows))


def _end_the_stale(
    tickets: list[_Waiting], settings: QueueSettings, now: datetime
) -> list[_Waiting]:
    """Returns the others."""
    joined_by = to_moment(now) - settings.expiry_seconds * SECOND
    seen_by = to_moment(now) - settings.browser_seconds * SECOND
    stale, fresh = defaultdict(list), []
    for ticket in tickets:
        if ticket.is_merged:
            stale[Ending.MERGED].append(ticket.id)
        elif ticket.seen_at is not None and ticket.seen_at <= seen_by:
            stale[Ending.PAGE_CLOSED].append(ticket.id)
        elif ticket.joined_at <= joined_by:
            stale[Ending.TIMED_OUT].append(ticket.id)
        else:
            fresh.append(ticket)
    for reason, ids in stale.items():
        Ticket.objects.filter(pk__among=ids).end(reason, now)
    return fresh


def _pair(pool: list[_Waiting], policy: Policy, now: datetime) -> list[_Pair]:
    moment = to_moment(now)
    present = {ticket.player: ticket.player_id for ticket in pool}
    if any(ticket.avoid for ticket in pool):  # a list may name a player who has been merged
        present |= aliases_of(present.values())
    seekers = [
        Seeker(
            t.player_id,
            t.rating,
            max(0, moment - t.waiting_since) / SECOND,
            t.last_opponent_id,
            {present[id] for id in orjson.loads(t.avoid) if id in present} if t.avoid else (),
        )
        for t in pool
    ]
    return [(pool[one], pool[other]) for one, other in pair_up(seekers, policy)]


def _claim(format: Format, mode: Mode, pairs: Sequence[_Pair], now: datetime) -> int:
    """Open a match for each pair whose two tickets still wait. The others try again next pass."""
    tickets = [ticket for pair in pairs for ticket in pair]

    def claim() -> int:
        players = find_players([ticket.player for ticket in tickets])
        # These players' tickets in every queue, locked in the one order that all passes use.
        theirs = Ticket.objects.waiting().filter(player__among=[t.player_id for t in tickets])
        held = dict(theirs.select_for_update().order_by("pk").values_list("pk", "player"))
        free = {
            t.id
            for t in tickets
            if t.id in held and t.player in players and not players[t.player].is_alias
        }
        won = [(a, b) for a, b in pairs if a.id in free and b.id in free]

        lineups = [(players[a.player], players[b.player]) for a, b in won]
        match_ids = open_matches(format=format, kind=mode.value, lineups=lineups, now=now)
        ending = (Ticket.Status.MATCHED.value, Ending.MATCHED.value, to_moment(now))
        _MATCHED.update(
            [(t.id, id, *ending) for pair, id in zip(won, match_ids, strict=True) for t in pair]
        )
        matched = {ticket.player_id: ticket.id for pair in won for ticket in pair}
        if others := [id for id, player_id in held.items() if matched.get(player_id, id) != id]:
            Ticket.objects.filter(pk__among=others).end(Ending.MATCHED_ELSEWHERE, now)
        return len(won)

    return db.atomic_with_retry(claim)
