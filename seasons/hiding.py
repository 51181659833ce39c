"""Hidden players in final standings.

A snapshot stores everyone, since a player can be hidden or shown later. Their rows are left out as
it is read, and the positions and ranks below them move up.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import F, QuerySet

from ratings.models import Player
from seasons.models import SnapshotRow


class Gaps:
    """The rows of one board that belong to hidden players."""

    def __init__(self) -> None:
        self.positions: list[int] = []  # ascending
        self.ratings: Counter[int] = Counter()

    def shown_position(self, stored: int) -> int:
        return stored - bisect_left(self.positions, stored)

    def shown_rank(self, stored: int | None) -> int | None:
        # A rank is one more than the position at which its tie begins.
        return stored and self.shown_position(stored - 1) + 1

    def stored_position(self, shown: int) -> int:
        position = shown
        for gap in self.positions:
            if gap > position:
                break
            position += 1
        return position


def gaps_in(snapshot_ids: Collection[int]) -> defaultdict[tuple[int, int], Gaps]:
    """By snapshot and board. The cost grows only with the number of hidden players."""
    gaps: defaultdict[tuple[int, int], Gaps] = defaultdict(Gaps)
    hidden = Player.objects.filter(hidden=True).values_list("pk", flat=True)
    if not snapshot_ids or not hidden:
        return gaps
    # Given a join instead, PostgreSQL reads every row of a new snapshot.
    rows = rows_in(snapshot_ids).filter(player__among=list(hidden))
    for snapshot_id, board, position, rating in sorted(
        rows.values_list("snapshot", "board", "position", "rating")
    ):
        gaps[snapshot_id, board].positions.append(position)
        gaps[snapshot_id, board].ratings[rating] += 1
    return gaps


def shown_identities(player_ids: Collection[int]) -> dict[int, int | None]:
    """Map these players, and any merged into them, to `merged_into`. Hidden ones are left out."""
    shown = Player.objects.filter(hidden=False).values_list("pk", "merged_into")
    return dict(shown.filter(pk__in=player_ids).union(shown.filter(merged_into__in=player_ids)))


def rows_in(snapshot_ids: Collection[int]) -> QuerySet[SnapshotRow]:
    """To be narrowed by player: `+ 0` keeps the planner from walking a whole snapshot instead."""
    return SnapshotRow.objects.alias(key=F("snapshot_id") + 0).filter(key__in=snapshot_ids)
