"""How many ratings a correction would move, and whose would move most."""

import heapq
from collections.abc import Iterator
from datetime import datetime
from itertools import starmap
from typing import NamedTuple

from ratings.engine.decay import decayed
from ratings.engine.forecasts import Forecasts
from ratings.engine.moments import Moment, to_moment
from ratings.models import Format, Player
from ratings.settling.preview import WhatIf, play_both_ways, trace_both_ways
from ratings.settling.replay import Replay

MOVERS_SHOWN = 10


class Mover(NamedTuple):
    """A rating is None where the player has no counted match in the scope."""

    player: Player
    scope: str
    before: int | None
    after: int | None
    change: int


class _Move(NamedTuple):
    scope_id: int
    player_id: int
    before: int | None
    after: int | None
    change: int


class Impact(NamedTuple):
    format: Format
    ratings_moved: int
    movers: list[Mover]
    #: For a rule change: how well the present rules and the new ones predict the history.
    forecasts: tuple[Forecasts, Forecasts] | None = None


def impact_of(format: Format, what_if: WhatIf, now: datetime) -> Impact:
    if traced := trace_both_ways(what_if):
        return compare(format, *traced, now)
    actual, changed = play_both_ways(what_if)
    return compare(format, actual.replay, changed.replay, now)


def compare(format: Format, actual: Replay, changed: Replay, now: datetime) -> Impact:
    at = to_moment(now)

    def move(scope: int, player: int, old: int | None, new: int | None) -> _Move:
        before = actual.starting_rating(player, at) if old is None else old
        after = changed.starting_rating(player, at) if new is None else new
        return _Move(scope, player, old, new, after - before)

    moves = list(starmap(move, _moves(actual, changed, at)))
    largest = heapq.nlargest(
        MOVERS_SHOWN, moves, key=lambda move: (abs(move.change), -move.scope_id, -move.player_id)
    )
    players = Player.objects.in_bulk({move.player_id for move in largest})
    scopes = dict(format.scopes.values_list("pk", "name"))
    movers = [
        Mover(players[m.player_id], scopes[m.scope_id], m.before, m.after, m.change)
        for m in largest
    ]
    return Impact(format, len(moves), movers)


def _moves(
    actual: Replay, changed: Replay, now: Moment
) -> Iterator[tuple[int, int, int | None, int | None]]:
    all_time_id = actual.setup.all_time_id

    def rating(replay: Replay, scope_id: int, player_id: int) -> int | None:
        record = replay.records[scope_id].get(player_id)
        if not record or scope_id == all_time_id:
            return record.rating if record else None
        until = min(now, *(season.ends for season in replay.seasons if season.scope_id == scope_id))
        return decayed(replay.setup.rulebook, record.rating, record.last_played, until)

    for scope_id, records in actual.records.items():
        for player_id in {*records, *changed.records[scope_id]}:
            before, after = (
                rating(actual, scope_id, player_id),
                rating(changed, scope_id, player_id),
            )
            if before != after:
                yield scope_id, player_id, before, after
