"""Matches that have players but no result yet. `store_results` finishes them.

Call these functions inside a transaction.
"""

import secrets
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.db.models import QuerySet
from django.dispatch import Signal

from ratings import db
from ratings.engine.moments import to_moment
from ratings.engine.sides import contradictions_in
from ratings.journal.outbox import emit_for_matches
from ratings.matches.checked import Entrant
from ratings.messages.message import Fault, Message
from ratings.models import Event, Format, Match, Participant, Player

_MATCHES = db.Bulk(Match, "id format_id external_id pool region status kind started_at")
_SEATS = db.Bulk(Participant, "match_id seat player_id ai_level team format_id", 2)
_VENUES = db.Bulk(Match, "id pool region")

#: With the `format_id` and the `match_id`, inside the same transaction.
match_cancelled = Signal()


class Seating(NamedTuple):
    players: Sequence[int]  # one side after another
    team_size: int = 1
    pool: str | None = None
    region: str | None = None


class Cancellation(StrEnum):
    """Why a match was cancelled, as its event gives it."""

    SERVER = "server"
    STAFF = "staff"
    TIMED_OUT = "timed_out"
    CALLED_OFF = "called_off"
    DISPUTED = "disputed"
    MERGED = "merged"
    ERASED = "erased"


def open_matches(
    *, format: Format, kind: str, seatings: Sequence[Seating], now: datetime
) -> list[str]:
    """Open a match for each seating, and return their IDs, which no caller can guess or reuse.

    Teams are named 1, 2 and so on. A player who is a side alone has none.
    """
    if not seatings:
        return []
    ids = [f"q-{secrets.token_hex(12)}" for _ in seatings]
    emit_for_matches(Event.Type.MATCH_MADE, _insert(format, kind, ids, seatings, now), now)
    return ids


def open_played_match(
    *, format: Format, kind: str, match_id: str, seating: Seating, started_at: datetime | None
) -> Match:
    """Open a match that is over but for its result. No event asks a server to start it."""
    [key] = _insert(format, kind, [match_id], [seating], started_at)
    return format.matches.get(pk=key)


def _insert(
    format: Format, kind: str, ids: Sequence[str], seatings: Sequence[Seating], at: datetime | None
) -> list[int]:
    everyone = Player.objects.filter(pk__among=[p for seating in seatings for p in seating.players])
    levels = dict(everyone.filter(ai_level__isnull=False).values_list("pk", "ai_level"))
    keys = _MATCHES.new_ids(len(seatings))
    format_id, opened = format.pk, (Match.Status.OPEN.value, kind, to_moment(at) if at else None)
    matches, seats = [], []
    for key, id, (players, size, pool, region) in zip(keys, ids, seatings, strict=True):
        matches.append((key, format_id, id, pool, region, *opened))
        for seat, player in enumerate(players):
            team = str(seat // size + 1) if size > 1 else None
            seats.append((key, seat, player, levels.get(player), team, format_id))
    _MATCHES.insert(matches)
    _SEATS.insert(seats)
    return list(keys)


def cancel_matches(matches: QuerySet[Match], why: Cancellation, now: datetime) -> int:
    """Cancel those that are still open, and count them. A later result is taken all the same."""
    cancelled, still_open = 0, Match.objects.filter(status=Match.Status.OPEN)
    chosen = matches.filter(status=Match.Status.OPEN).order_by("pk")
    for pk, id, format_id, game_id in chosen.values_list(
        "pk", "external_id", "format", "format__game"
    ):
        if still_open.filter(pk=pk).update(status=Match.Status.CANCELLED):
            cancelled += 1
            Event.objects.create(
                type=Event.Type.MATCH_CANCELLED,
                game_id=game_id,
                format_id=format_id,
                match=id,
                data={"reason": why.value},
                created_at=now,
            )
            match_cancelled.send(Match, format_id=format_id, match_id=id)
    return cancelled


def as_paired(
    match_key: int, entrants: Sequence[Entrant], players: Sequence[int], index: int
) -> tuple[Sequence[Entrant], list[Fault]]:
    """The entrants of report `index` in their open match's teams, and what is wrong with them.

    A report may leave the teams out, or call them something else, but not regroup them.
    """
    seats = list(Participant.objects.filter(match=match_key).values_list("player", "team"))
    path, teams = (index, "participants"), dict(seats)
    if sorted(players) != sorted(player for player, _ in seats):
        return entrants, [
            Fault(path, Message("not_the_paired_players", "must be the players who were paired"))
        ]
    named = {(e.team, teams[p] or p) for e, p in zip(entrants, players, strict=True) if e.team}
    if not len(named) == len({theirs for theirs, _ in named}) == len({ours for _, ours in named}):
        return entrants, [
            Fault(path, Message("not_the_paired_teams", "must be in the teams that the queue made"))
        ]
    if not any(teams.values()):
        return entrants, []
    kept = [e._replace(team=teams[p]) for e, p in zip(entrants, players, strict=True)]
    for seat, field, message in contradictions_in([entrant.seat(None) for entrant in kept]):
        return kept, [Fault(path if seat is None else (*path, seat, field), message)]
    return kept, []


def venues_of(new_keys: Mapping[int, int]) -> list[tuple]:
    """The pools and regions of open matches, under the keys that they get with their results."""
    if not new_keys:
        return []
    rows = Match.objects.filter(pk__among=list(new_keys)).values_list("pk", "pool", "region")
    return [(new_keys[pk], pool, region) for pk, pool, region in rows if pool or region]


def keep_venues(venues: Sequence[tuple]) -> None:
    _VENUES.update(venues)
