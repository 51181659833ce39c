"""What the fold reads, keeps and writes.

It writes bare tuples, which cost less to build than named ones. Their layouts are declared here,
and `fields_of` reads them by name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from ratings.engine.eligibility import Conditions
from ratings.engine.moments import BEGINNING, Moment

#: Laid out as `VerdictFields`.
Verdict: TypeAlias = tuple[Any, ...]
#: What one match did to one player in one scope, laid out as `ChangeFields`.
Change: TypeAlias = tuple[Any, ...]


def fields_of(layout: Any, *names: str) -> Callable[[tuple], Any]:
    return itemgetter(*map(layout._fields.index, names))


class Played(NamedTuple):
    id: int
    ended_at: Moment
    duration: float | None  # in seconds
    players: tuple[int, ...]  # in seat order
    conditions: Conditions

    def under(self, **conditions: Any) -> "Played":
        return self._replace(conditions=self.conditions._replace(**conditions))


class VerdictFields(NamedTuple):
    match_id: int
    reasons: int  # 0 if it counts
    combined_rating: int
    season_id: int | None


class ChangeFields(NamedTuple):
    scope_id: int
    ended_at: Moment
    match_id: int
    player_id: int
    played: int
    opponent_id: int | None  # only in a 1v1
    opponent_rating: int  # the mean of everyone on the other sides
    half_points: int  # a win, a draw or a loss
    k: int  # 0 where a beginner limit froze the ratings
    rating_before: int
    rating_after: int
    peak: int
    streak: int
    best_streak: int
    deviation: int | None  # afterwards
    expected: int | None  # in millionths; none where it follows from the two ratings alone
    place: int | None  # only among three sides or more


@dataclass(slots=True)
class Record:
    """A player in one scope, just after their latest counted match."""

    rating: int
    played: int = 0  # decides K and placement; a season may carry it over
    change: int = 0
    last_played: Moment = BEGINNING
    peak: int = 0
    streak: int = 0  # wins in a row, or minus the losses in a row
    best_streak: int = 0
    wins: int = 0
    losses: int = 0
    draws: int = 0
    opponent_total: int = 0
    deviation: int | None = None  # in hundredths; none under Elo, and at first


class Start(NamedTuple):
    """A starting rating, with any deviation in hundredths."""

    rating: int
    deviation: int | None = None


class Period(NamedTuple):
    """A scope's ID and dates. It includes its start and excludes its end."""

    scope_id: int
    starts: Moment
    ends: Moment
