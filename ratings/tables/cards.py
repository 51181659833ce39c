"""Chosen players' rows of a live table, by their IDs. A game asks for these on every screen."""

from bisect import bisect_right
from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ratings import db
from ratings.engine.moments import to_datetime
from ratings.models import Board, Format, RatingCount
from ratings.models.derived import PLACING
from ratings.tables.base import ROW_COLUMNS, Table, TableRow

# An ID that was merged away stands for the survivor. Outer joins hold the planner to this order.
_ASKED = """ratings_player asked
            LEFT JOIN ratings_player who ON who.id = COALESCE(asked.merged_into_id, asked.id)
            LEFT JOIN ratings_standing s ON s.player_id = who.id AND s.scope_id = %s"""
_BOARD = f"COALESCE(s.board, {Board.HIDDEN:d})"


class Card(TableRow):
    """A row, and more. `streak` is the wins in a row, or minus the losses in a row.

    In a closed season the additions follow the live ratings, and are null if those lack the player.
    """

    format: str
    played: int | None
    peak: int | None
    streak: int | None
    best_streak: int | None
    last_played_at: datetime | None


class _Counts(NamedTuple):
    ratings: list[int]  # ascending
    below: list[int]  # how many players come before each of those, and last how many there are

    def rank_of(self, rating: int) -> int:
        return self.below[-1] - self.below[bisect_right(self.ratings, rating)] + 1


def live_card(format: Format, table: Table, scope_id: int, external_id: str) -> Card | None:
    """From whichever board lists them. `table` only words the row."""
    for board, above, played, peak, streak, best_streak, last_played, *figures in db.query(
        f"""SELECT s.board, (SELECT COALESCE(SUM(players), 0) FROM ratings_ratingcount c
                             WHERE c.scope_id = s.scope_id AND c.board = s.board
                               AND c.rating > s.rating),
                   s.played, s.peak, s.streak, s.best_streak, s.last_played_at, {ROW_COLUMNS}
            FROM {_ASKED} WHERE asked.external_id = %s AND {_BOARD} <> {Board.HIDDEN:d}""",
        scope_id,
        external_id,
    ):
        return {
            **table.row(above + 1 if board in PLACING else None, figures),
            "format": format.slug,
            "played": played,
            "peak": peak,
            "streak": streak,
            "best_streak": best_streak,
            "last_played_at": to_datetime(last_played),
        }
    return None


def live_rows(
    format: Format, table: Table, scope_id: int, board: Board, external_ids: Collection[str]
) -> tuple[int, list[TableRow]]:
    """How many the table lists, and the rows of those of these players who are in it."""
    ranked, placing = (_counts(scope_id, b, format.tables_version) for b in (board, PLACING[board]))
    rows = db.query(
        f"""SELECT {_BOARD} = {board:d}, s.rating, s.player_id, {ROW_COLUMNS}
            FROM {_ASKED} WHERE asked.external_id {db.IN_TEXTS}
              AND {_BOARD} IN ({board:d}, {PLACING[board]:d})""",
        scope_id,
        db.listed(external_ids),
    )
    return ranked.below[-1] + placing.below[-1], [
        table.row(ranked.rank_of(rating) if is_ranked else None, figures)
        for is_ranked, rating, _, *figures in sorted(set(rows), reverse=True)
    ]


@lru_cache(maxsize=64)
def _counts(scope_id: int, board: Board, version: int) -> _Counts:
    """Read once for each `version` of the tables, rather than summed once for each friend."""
    counts = RatingCount.objects.filter(scope=scope_id, board=board, players__gt=0)
    rows = list(counts.order_by("rating").values_list("rating", "players"))
    return _Counts([r for r, _ in rows], list(accumulate((n for _, n in rows), initial=0)))
