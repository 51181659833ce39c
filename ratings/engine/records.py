"""What the fold reads, keeps and writes.

Rows are plain tuples. They go to and from the database as they are, and a named tuple would
cost more to build than the arithmetic does.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ratings.engine.eligibility import Conditions
from ratings.engine.moments import BEGINNING, Moment

#: A match: its ID, end, duration in seconds, players in seat order, and conditions.
Played: TypeAlias = tuple[int, Moment, float | None, tuple[int, ...], Conditions]

#: A match's ID, the reasons against it (0 if it counts), its players' combined rating, and the
#: scope of its season.
Verdict: TypeAlias = tuple[int, int, int, int | None]

#: What one match did to one player in one scope, laid out as `ChangeFields`.
Change: TypeAlias = tuple[int, ...]


class ChangeFields(NamedTuple):
    scope_id: int
    ended_at: Moment
    match_id: int
    player_id: int
    played: int
    opponent_id: int
    opponent_rating: int
    half_points: int
    k: int  # 0 where a beginner limit froze the ratings
    rating_before: int
    rating_after: int
    peak: int
    streak: int
    best_streak: int


@dataclass(slots=True)
class Record:
    """A player in one scope, just after their latest counted match."""

    rating: int
    played: int = 0  # behind K and placement; a season may carry some over
    change: int = 0
    last_played: Moment = BEGINNING
    peak: int = 0
    streak: int = 0  # wins in a row, or minus the losses in a row
    best_streak: int = 0
    wins: int = 0
    losses: int = 0
    draws: int = 0
    opponent_total: int = 0


class Period(NamedTuple):
    """A scope's ID and dates. It includes its start and excludes its end."""

    scope_id: int
    starts: Moment
    ends: Moment
