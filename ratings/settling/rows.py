"""The layouts of the derived tables' rows, each named as its columns are."""

from operator import attrgetter
from typing import NamedTuple

from ratings.engine.moments import Moment
from ratings.engine.records import Record


class StandingRow(NamedTuple):
    scope_id: int
    player_id: int
    board: int
    rating: int
    decay_due_at: Moment | None
    # The rest is a `Record`, in its order.
    undecayed_rating: int
    played: int
    change: int
    last_played_at: Moment
    peak: int
    streak: int
    best_streak: int
    deviation: int | None
    wins: int
    losses: int
    draws: int
    opponent_total: int
    places: int
    place_total: int

    @property
    def record(self) -> Record:
        return Record(*_record_values(self))


class NoticeRow(NamedTuple):
    player_id: int
    scope_id: int
    occasion: Moment
    causes: str
    times: int
    amount: int
    rating_before: int
    rating_after: int
    since: Moment | None
    created_at: Moment


RECORD_COLUMNS = StandingRow._fields[-len(Record.__slots__) :]
_record_values = attrgetter(*RECORD_COLUMNS)
