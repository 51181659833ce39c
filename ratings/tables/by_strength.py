"""A scope's live table, where the format ranks by strength.

Its order and ranks are those of the latest fit, and every other figure is as it stands now. Whoever
has left the table since that fit is left out, and whoever has joined is listed last, with no rank.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from django.utils import timezone

from ratings import db
from ratings.engine.rounding import nearest
from ratings.models import Board, Fit, Format
from ratings.models.derived import PLACING
from ratings.tables.base import ROW_COLUMNS, Table, TableRow, with_strength

_COLUMNS = f"t.rank, t.strength, t.margin, {ROW_COLUMNS}"
_FITTED = """FROM ratings_strength t CROSS JOIN ratings_standing s CROSS JOIN ratings_player who
             WHERE s.player_id = t.player_id AND s.scope_id = t.fit_id AND who.id = s.player_id
               AND t.fit_id = %s AND t.number = %s AND t.board = %s AND s.board + 0 IN (%s, %s)
               AND t.position >= %s AND t.position < %s
             ORDER BY t.position"""


def ranking_fits(formats: Mapping[int, Format]) -> dict[int, Fit]:
    """Given scopes' formats by the scopes' IDs, the fits of those that rank by strength.

    A scope that is not yet fitted has an empty fit. One that is too large ranks by rating.
    """
    wanted = [pk for pk, format in formats.items() if format.rules.rank_by == "strength"]
    if not wanted:
        return {}
    fits = {pk: Fit(scope_id=pk) for pk in wanted} | Fit.objects.defer("next_pairs").in_bulk(wanted)
    return {pk: fit for pk, fit in fits.items() if not fit.is_too_large}


class FittedPlace(NamedTuple):
    rank: int | None = None
    strength: int | None = None
    margin: int | None = None
    total: int = 0  # how many have a rank in the same table


def fitted_places(fits: Collection[Fit], player_ids: Collection[int]) -> dict[db.Row, FittedPlace]:
    """By the scope's ID and the player's, and the board that lists the player's standing."""
    rows = db.query_each(
        f"""SELECT fit_id, player_id, board, rank, strength, margin FROM ratings_strength
            WHERE fit_id = %s AND number = %s AND player_id {db.IN_NUMBERS}""",
        [(fit.pk, fit.number, db.listed(player_ids)) for fit in fits],
    )
    places, by_scope = {}, {fit.pk: fit for fit in fits}
    for scope_id, player_id, board, rank, strength, margin in rows:
        fit = by_scope[scope_id]
        total = fit.ranked_ais if board == Board.AIS else fit.ranked_humans
        for listing in board, PLACING.get(board, board):
            places[scope_id, player_id, listing] = FittedPlace(
                rank, nearest(strength), nearest(margin), total
            )
    return places


class StrengthTable(Table):
    is_by_strength = True

    def __init__(self, format: Format, fit: Fit, board: Board, by_rating: Table) -> None:
        super().__init__(format.rules)
        self.fit, self._format, self._by_rating = fit, format, by_rating
        self._fitted_count = fit.ais if board == Board.AIS else fit.humans
        self._board = board
        self._key = (fit.pk, fit.number, int(board), int(board), int(PLACING[board]))

    def __iter__(self) -> Iterator[TableRow]:
        fitted = db.stream(f"SELECT {_COLUMNS} {_FITTED}", *self._key, 0, self._fitted_count)
        return map(self._row_from, chain(fitted, db.stream(self._unfitted_sql())))

    def count(self) -> int:
        return self._by_rating.count()

    def distribution(self) -> list[tuple[int, int]]:
        return self._by_rating.distribution()

    def rows(self, position: int, limit: int) -> list[TableRow]:
        rows = db.query(f"SELECT {_COLUMNS} {_FITTED}", *self._key, position, position + limit)
        return list(map(self._row_from, rows + self._unfitted(position, limit)))

    def rows_of(self, player_ids: Collection[int]) -> list[TableRow]:
        sql = f"""SELECT {_COLUMNS} {self._from_standings("+ 0")} AND s.player_id {db.IN_NUMBERS}
                  ORDER BY t.position IS NULL, t.position, s.rating DESC, s.player_id DESC"""
        return list(map(self._row_from, db.query(sql, db.listed(player_ids))))

    def position_of(self, player_id: int) -> int | None:
        sql = f"SELECT t.position, s.rating {self._from_standings('+ 0')} AND s.player_id = %s"
        for position, rating in db.query(sql, player_id):
            if position is not None:
                return position
            sql = f"""SELECT COUNT(*) {self._from_standings()}
                      AND t.player_id IS NULL AND (s.rating, s.player_id) > (%s, %s)"""
            return self._fitted_count + db.query(sql, rating, player_id)[0][0]
        return None

    def _row_from(self, columns: Sequence[Any]) -> TableRow:
        rank, strength, margin, *figures = columns
        return with_strength(self.row(rank, figures), strength, margin)

    def _unfitted(self, position: int, limit: int) -> list[db.Row]:
        """The part of a window that lies past the fitted players. A fresh fit has everyone."""
        spare = position + limit - self._fitted_count
        if spare <= 0 or self.fit.is_fresh(self._format, timezone.now()):
            return []
        window = min(limit, spare), max(0, spare - limit)
        return db.query(f"{self._unfitted_sql()} LIMIT %s OFFSET %s", *window)

    def _unfitted_sql(self) -> str:
        return f"""SELECT {_COLUMNS} {self._from_standings()} AND t.player_id IS NULL
                   ORDER BY s.rating DESC, s.player_id DESC"""

    def _from_standings(self, no_index: str = "") -> str:
        """`+ 0` keeps the planner on chosen players' keys, and off a whole board's index."""
        fit, board = self.fit, self._board
        return f"""FROM ratings_standing s JOIN ratings_player who ON who.id = s.player_id
                   LEFT JOIN ratings_strength t
                        ON t.fit_id = {fit.pk:d} AND t.number = {fit.number:d}
                        AND t.player_id = s.player_id AND t.board + 0 = {board:d}
                   WHERE s.scope_id = {fit.pk:d}
                     AND s.board {no_index} IN ({board:d}, {PLACING[board]:d})"""


def top_rows_by_strength(
    tables: Collection[StrengthTable], limit: int
) -> dict[int, list[TableRow]]:
    """The first rows of each table, by its scope's ID. The fitted ones all come in one query."""
    found: dict[int, list[db.Row]] = {table.fit.pk: [] for table in tables}
    sql = f"SELECT t.fit_id, t.position, {_COLUMNS} {_FITTED}"
    for row in sorted(db.query_each(sql, [(*table._key, 0, limit) for table in tables])):
        found[row[0]].append(row[2:])
    return {
        table.fit.pk: list(map(table._row_from, found[table.fit.pk] + table._unfitted(0, limit)))
        for table in tables
    }
