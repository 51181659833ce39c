"""Chosen players' rows of a live table, by their IDs. A game asks for these on every screen.

Call these functions in the `db.snapshot` in which the format was read.
"""

from collections.abc import Collection
from datetime import datetime

from ratings import db
from ratings.engine.moments import to_datetime
from ratings.models import Board, Format
from ratings.models.derived import PLACING
from ratings.tables.base import OF_PLAYER, STANDING_COLUMNS, Table, TableRow, with_strength
from ratings.tables.by_strength import FittedPlace, StrengthTable, fitted_places
from ratings.tables.counts import counts_at
from ratings.tables.stats import StatSummary, totals_of

# An ID that was merged away stands for the survivor. Outer joins hold the planner to this order.
_ASKED = f"""ratings_player asked
             LEFT JOIN ratings_player survivor ON survivor.id = asked.merged_into_id
             LEFT JOIN ratings_standing s
                  ON s.player_id = COALESCE(asked.merged_into_id, asked.id) AND s.scope_id = %s
             WHERE asked.external_id {db.IN_TEXTS}"""
_BOARD = f"COALESCE(s.board, {Board.HIDDEN:d})"
_FIGURES = STANDING_COLUMNS + "".join(
    f", CASE WHEN survivor.id IS NULL THEN asked.{name} ELSE survivor.{name} END"
    for name in OF_PLAYER
)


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
    stats: dict[str, StatSummary] | None


def live_cards(
    format: Format, table: Table, scope_id: int, external_ids: Collection[str]
) -> dict[str, Card]:
    """From whichever board lists each of them. `table` builds the rows, and says how they rank."""
    cards: dict[str, Card] = {}
    rows = db.query(
        f"""SELECT asked.external_id, s.player_id, s.board, s.rating,
                   s.played, s.peak, s.streak, s.best_streak, s.last_played_at, {_FIGURES}
            FROM {_ASKED} AND {_BOARD} <> {Board.HIDDEN:d}""",
        scope_id,
        db.listed(external_ids),
    )
    fitted, keys = None, [key for _, key, *_ in rows]
    if isinstance(table, StrengthTable):
        fitted = fitted_places([table.fit], keys)
    totals = totals_of(scope_id, keys) if format.has_stats else {}
    for asked, key, board, rating, played, peak, streak, best_streak, last_played, *figures in rows:
        row = table.row(None, figures)
        if fitted is not None:
            place = fitted.get((scope_id, key, board), FittedPlace())
            row["rank"] = place.rank
            with_strength(row, place.strength, place.margin)
        elif board in PLACING:
            row["rank"] = counts_at(format.tables_version, scope_id, board).rank_of(rating)
        cards[asked] = {
            **row,
            "format": format.slug,
            "played": played,
            "peak": peak,
            "streak": streak,
            "best_streak": best_streak,
            "last_played_at": to_datetime(last_played),
            "stats": totals.get(key, {}),
        }
    return cards


def live_rows(
    format: Format, table: Table, scope_id: int, board: Board, external_ids: Collection[str]
) -> tuple[int, list[TableRow]]:
    """How many the table lists, and the rows of those of these players who are in it."""
    ranked, placing = (
        counts_at(format.tables_version, scope_id, b) for b in (board, PLACING[board])
    )
    rows = db.query(
        f"""SELECT {_BOARD} = {board:d}, s.rating, s.player_id, {_FIGURES}
            FROM {_ASKED} AND {_BOARD} IN ({board:d}, {PLACING[board]:d})""",
        scope_id,
        db.listed(external_ids),
    )
    return ranked.total + placing.total, [
        table.row(ranked.rank_of(rating) if is_ranked else None, figures)
        for is_ranked, rating, _, *figures in sorted(set(rows), reverse=True)
    ]
