"""The rows in which the stored ratings differ from a replay, and how they are written."""

from collections import Counter
from dataclasses import dataclass, field, fields

from ratings import db, models
from ratings.engine.packing import PackedVerdict
from ratings.engine.records import Verdict, fields_of
from ratings.models import Notice, RatingCount, Standing, TieCount
from ratings.settling.rows import NoticeRow, StandingRow

VERDICTS = db.Bulk(models.Verdict, PackedVerdict._fields, key_length=3)
STANDINGS = db.Bulk(Standing, StandingRow._fields, key_length=2)
_RATING_COUNTS = db.Bulk(RatingCount, "scope_id board rating players", key_length=3)
_TIE_COUNTS = db.Bulk(TieCount, "scope_id board rating block players", key_length=4)
_NOTICES = db.Bulk(Notice, NoticeRow._fields, key_length=4)
_judgement = fields_of(PackedVerdict, "match_id", "reasons")


@dataclass
class Rewrite:
    # Verdicts are packed. The first are of matches that were never rated before.
    first_verdicts: list[Verdict] = field(default_factory=list)
    added_verdicts: list[Verdict] = field(default_factory=list)
    revised_verdicts: list[Verdict] = field(default_factory=list)
    stale_verdicts: list[Verdict] = field(default_factory=list)
    stale_standings: list[StandingRow] = field(default_factory=list)
    added_standings: list[StandingRow] = field(default_factory=list)
    revised_standings: list[StandingRow] = field(default_factory=list)
    notices: list[NoticeRow] = field(default_factory=list)
    # How many players each count gains or loses, by the count's key.
    rating_counts: Counter[db.Row] = field(default_factory=Counter)
    tie_counts: Counter[db.Row] = field(default_factory=Counter)
    # The scope and player of each stored change that these verdicts replace or remove.
    replaced: list[tuple[int, int]] = field(default_factory=list)
    # The keys of the matches whose revised or stale verdicts no longer count for the same players.
    reseated: list[int] = field(default_factory=list)

    @property
    def standings(self) -> list[StandingRow]:
        return self.added_standings + self.revised_standings

    def __len__(self) -> int:
        notes = len(self.replaced) + len(self.reseated)
        return sum(len(getattr(self, part.name)) for part in fields(self)) - notes

    def recounted_matches(self) -> set[int]:
        """The keys of those that begin or cease to count for someone, in some scope."""
        new = map(_judgement, self.first_verdicts + self.added_verdicts)
        return {match_id for match_id, reasons in new if not reasons}.union(self.reseated)

    def extend(self, other: "Rewrite") -> None:
        for part in fields(self):
            mine, theirs = getattr(self, part.name), getattr(other, part.name)
            (mine.update if isinstance(mine, Counter) else mine.extend)(theirs)

    def write(self) -> None:
        VERDICTS.update(self.revised_verdicts)
        VERDICTS.delete(self.stale_verdicts)
        STANDINGS.delete(self.stale_standings)
        VERDICTS.insert(self.added_verdicts + self.first_verdicts)
        STANDINGS.insert(self.added_standings)
        STANDINGS.insert(self.revised_standings, "replace")
        _NOTICES.insert(self.notices, "replace", summing=["times", "amount"])
        _add_to(_RATING_COUNTS, self.rating_counts)
        _add_to(_TIE_COUNTS, self.tie_counts)


def _add_to(counts: db.Bulk, gains: Counter[db.Row]) -> None:
    rows = sorted((*key, gain) for key, gain in gains.items() if gain)
    counts.insert(rows, "replace", summing=["players"])
