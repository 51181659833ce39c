"""What the fold reads, keeps and writes.

It writes bare tuples, which cost less to build than named ones. Their layouts are declared here,
and `fields_of` reads them by name.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from ratings.engine.eligibility import Conditions
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.vocabulary import DREW, WON

#: What one match did in one scope, laid out as `VerdictFields`.
Verdict: TypeAlias = tuple[Any, ...]
#: What one match did to one player in one scope, laid out as `ChangeFields`. It may leave out
#: the last fields where they have their defaults.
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
    scope_id: int
    ended_at: Moment
    match_id: int
    reasons: int  # 0 if it counts
    combined_rating: int  # from the all-time ratings, in every scope
    changes: Sequence[Change]  # none unless it counts


class Previous(NamedTuple):
    """With its change's own fields, the record that the player's previous match left."""

    decay: int  # the points lost since
    change: int
    last_played: Moment
    peak: int
    streak: int
    best_streak: int
    deviation: int | None = None


class ChangeFields(NamedTuple):
    """The order is stored, so it never changes. See `packing` for how to add a field."""

    player_id: int
    played: int
    opponent_rating: int  # the mean of everyone on the other sides
    half_points: int  # a win, a draw or a loss
    k: int
    rating_before: int
    rating_after: int
    peak: int
    streak: int
    best_streak: int
    previous: Sequence[Any] | None  # laid out as `Previous`; none in their first match of a scope
    deviation: int | None = None  # afterwards
    expected: int | None = None  # in millionths; none where it follows from the two ratings alone
    place: int | None = None  # only among three sides or more
    is_frozen: bool = False  # by a beginner limit

    def record_before(self) -> "Record | None":
        """Without its tallies, and before any decay."""
        if self.previous is None:
            return None
        was = Previous(*self.previous)
        return Record(
            self.rating_before + was.decay, self.played - 1, was.change, was.last_played,
            was.peak, was.streak, was.best_streak, was.deviation,
        )  # fmt: skip

    def record_after(self, ended_at: Moment) -> "Record":
        """Without its tallies."""
        return Record(
            self.rating_after, self.played, self.rating_after - self.rating_before, ended_at,
            self.peak, self.streak, self.best_streak, self.deviation,
        )  # fmt: skip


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
    deviation: int | None = None  # in hundredths; none under Elo, and at first
    # The rest are the tallies. No rating depends on them, and no change holds them.
    wins: int = 0
    losses: int = 0
    draws: int = 0
    opponent_total: int = 0
    places: int = 0  # the matches among three sides or more
    place_total: int = 0

    def count(self, change: ChangeFields, times: int) -> None:
        """Add a change to the tallies, or with -1 take it out."""
        if change.half_points == WON:
            self.wins += times
        elif change.half_points == DREW:
            self.draws += times
        else:
            self.losses += times
        self.opponent_total += times * change.opponent_rating
        if change.place:
            self.places += times
            self.place_total += times * change.place

    def add_tallies(self, other: "Record") -> None:
        self.wins += other.wins
        self.losses += other.losses
        self.draws += other.draws
        self.opponent_total += other.opponent_total
        self.places += other.places
        self.place_total += other.place_total

    def with_tallies_of(self, other: "Record") -> "Record":
        record = Record(
            self.rating, self.played, self.change, self.last_played,
            self.peak, self.streak, self.best_streak, self.deviation,
        )  # fmt: skip
        record.add_tallies(other)
        return record


class Start(NamedTuple):
    """A starting rating, with any deviation in hundredths."""

    rating: int
    deviation: int | None = None


class Period(NamedTuple):
    """A scope's ID and dates. It includes its start and excludes its end."""

    scope_id: int
    starts: Moment
    ends: Moment
