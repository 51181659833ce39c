"""The rows in which the stored ratings differ from a replay, and how they are written."""

from collections import Counter
from dataclasses import dataclass, field, fields

from ratings import db
from ratings.engine.records import ChangeFields
from ratings.models import Notice, RatingChange, RatingCount, Standing, TieCount, Verdict
from ratings.settling.replay import RECORD_COLUMNS

STANDING_COLUMNS = f"scope_id, player_id, board, rating, decay_due_at, {RECORD_COLUMNS}"

VERDICTS = db.Bulk(Verdict, "match_id reasons combined_rating season_id counted ended_at format_id")
CHANGES = db.Bulk(RatingChange, ChangeFields._fields, key_length=5)
STANDINGS = db.Bulk(Standing, STANDING_COLUMNS.split(", "), key_length=2)
_RATING_COUNTS = db.Bulk(RatingCount, "scope_id board rating players", key_length=3)
_TIE_COUNTS = db.Bulk(TieCount, "scope_id board rating block players", key_length=4)
_NOTICES = db.Bulk(
    Notice,
    "player_id scope_id occasion causes times amount rating_before rating_after since created_at",
    key_length=4,
)


@dataclass
class Rewrite:
    first_verdicts: list[db.Row] = field(default_factory=list)
    revised_verdicts: list[db.Row] = field(default_factory=list)
    stale_changes: list[db.Row] = field(default_factory=list)
    changes: list[db.Row] = field(default_factory=list)
    stale_standings: list[db.Row] = field(default_factory=list)
    standings: list[db.Row] = field(default_factory=list)
    notices: list[db.Row] = field(default_factory=list)
    # How many players each count gains or loses, by the count's key.
    rating_counts: Counter[db.Row] = field(default_factory=Counter)
    tie_counts: Counter[db.Row] = field(default_factory=Counter)

    def __len__(self) -> int:
        return sum(len(getattr(self, part.name)) for part in fields(self))

    def extend(self, other: "Rewrite") -> None:
        for part in fields(self):
            mine, theirs = getattr(self, part.name), getattr(other, part.name)
            (mine.update if isinstance(mine, Counter) else mine.extend)(theirs)

    def write(self) -> None:
        VERDICTS.insert(self.first_verdicts)
        VERDICTS.update(self.revised_verdicts)
        CHANGES.delete(self.stale_changes)
        CHANGES.insert(self.changes)
        STANDINGS.delete(self.stale_standings)
        STANDINGS.insert(self.standings, "replace")
        _NOTICES.insert(self.notices, "replace", summing=["times", "amount"])
        for table, gains in (_RATING_COUNTS, self.rating_counts), (_TIE_COUNTS, self.tie_counts):
            table.insert(
                sorted((*key, gain) for key, gain in gains.items() if gain),
                "replace",
                summing=["players"],
            )
