"""A scope's counted matches, as evidence for a fit. Call it in a `db.snapshot`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from ratings import db
from ratings.engine.memo import Memo
from ratings.engine.rules import Rules
from ratings.engine.sides import Seat, sides_of
from ratings.engine.systems.base import points_for_size
from ratings.matches.verdicts import COUNTED
from ratings.models import Scope
from ratings.strengths.evidence import Evidence, WeightedSide, of_duels, of_matches

_ROWS_AT_ONCE = 5000
_DUEL_SEAT = ("result", "place", "advantage")


def read_evidence(scope: Scope, rules: Rules) -> Evidence:
    if all(era.rules.is_one_against_one for era in scope.format.rulebook.eras):
        return _read_duels(scope, rules)
    return of_matches(_read_matches(scope, rules))


def _counted(scope: Scope) -> str:
    """A query for the `match_id` and `ended_at` of the scope's counted matches."""
    return f"""SELECT v.match_id, v.ended_at FROM ratings_verdict v
               WHERE v.scope_id = {scope.pk:d} AND {COUNTED}"""


def _read_duels(scope: Scope, rules: Rules) -> Evidence:
    """A row for each match, and no Python for each row: arenas have millions."""
    seats = ", ".join(f"{seat}.{column}" for seat in ("one", "other") for column in _DUEL_SEAT)
    rows = db.stream(
        f"""SELECT one.player_id, other.player_id, {seats} FROM ({_counted(scope)}) counted
            CROSS JOIN ratings_participant one CROSS JOIN ratings_participant other
            WHERE one.match_id = counted.match_id AND one.seat = 0
              AND other.match_id = counted.match_id AND other.seat = 1"""
    )
    endings, pieces = Memo(_duel_ending), [np.zeros((3, 0), np.int64)]
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        ones, others, *columns = zip(*some, strict=True)
        codes = list(map(endings.__getitem__, zip(*columns, strict=True)))
        pieces.append(np.array([ones, others, codes], np.int64))
    table = np.hstack(pieces)
    half_points, *advantaged = np.unravel_index(table[2], (3, 2, 2))
    return of_duels(table[:2].T, half_points / 2, np.column_stack(advantaged), rules.advantage)


def _duel_ending(columns: tuple) -> int:
    """The first player's half points, and whether each had the advantage, as one number."""
    halves = columns[: len(_DUEL_SEAT)], columns[len(_DUEL_SEAT) :]
    one, other = sides_of([Seat(**dict(zip(_DUEL_SEAT, half, strict=True))) for half in halves])
    parts = int(2 * one.share), int(one.has_advantage), int(other.has_advantage)
    return int(np.ravel_multi_index(parts, (3, 2, 2)))


def _read_matches(scope: Scope, rules: Rules) -> Iterator[list[WeightedSide]]:
    @lru_cache(maxsize=1024)
    def seated(columns: tuple[tuple, ...]) -> list[WeightedSide]:
        return list(_sides_by_seat(list(map(Seat._make, columns)), rules))

    rows = db.stream(
        f"""SELECT p.match_id, p.player_id, {", ".join(f"p.{name}" for name in Seat._fields)}
            FROM ({_counted(scope)}) counted CROSS JOIN ratings_participant p
            WHERE p.match_id = counted.match_id
            ORDER BY counted.ended_at, counted.match_id, p.seat"""
    )
    for _, group in groupby(rows, itemgetter(0)):
        match = list(group)
        yield [
            WeightedSide([match[seat][1] for seat in seats], weights, offset, place)
            for seats, weights, offset, place in seated(tuple(row[2:] for row in match))
        ]


def _sides_by_seat(seats: list[Seat], rules: Rules) -> Iterable[WeightedSide]:
    """The sides of an ending, with seats' numbers in place of players."""
    for side in sides_of(seats):
        offset = rules.advantage * side.has_advantage + points_for_size(side.starters, rules)
        yield WeightedSide(side.seats, list(side.weight_by_seat().values()), offset, side.place)
