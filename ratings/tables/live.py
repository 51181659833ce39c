"""A scope's table as it stands now.

Nothing here counts or skips more than a block of players. The counts per rating say which
rating holds a position, and the counts per block say where in that tie to start reading.
Ties are ordered by descending ID, so that one index, read backwards, gives the whole order.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ratings import db
from ratings.engine.rules import Rules
from ratings.models import Board
from ratings.models.derived import TIE_BLOCK
from ratings.tables.base import PAGE_SIZE, ROW_COLUMNS, Table, TableRow

_ABOVE_ALL = 2**31 - 1
_MINE = "scope_id = %s AND board = %s"
_COUNT = f"SELECT COALESCE(SUM(players), 0) FROM ratings_ratingcount WHERE {_MINE}"
_SAME_TABLE = "c.scope_id = s.scope_id AND c.board = s.board"


class _Place(NamedTuple):
    rating: int
    player_id: int
    above: int  # players with a higher rating
    tied_above: int


class LiveTable(Table):
    def __init__(self, scope_id: int, board: Board, rules: Rules) -> None:
        super().__init__(rules)
        self._key = (scope_id, int(board))
        self._count: int | None = None  # it comes free with any rows

    def count(self) -> int:
        return db.query(_COUNT, *self._key)[0][0] if self._count is None else self._count

    def distribution(self) -> list[tuple[int, int]]:
        return db.query(
            f"""SELECT rating, players FROM ratings_ratingcount
                WHERE {_MINE} AND players > 0 ORDER BY rating""",
            *self._key,
        )

    def rows(self, position: int, limit: int) -> list[TableRow]:
        if position == 0:
            return self._ranked(self._read(_ABOVE_ALL, _ABOVE_ALL, 0, limit), position, above=0)
        if not (level := self._seek("ratingcount", "rating", position)):
            return []
        rating, above = level
        below_id, skip = _ABOVE_ALL, position - above
        if skip >= TIE_BLOCK and (tie := self._seek("tiecount", "block", skip, rating)):
            block, tied_above = tie
            below_id, skip = (block + 1) * TIE_BLOCK, skip - tied_above
        return self._ranked(self._read(rating, below_id, skip, limit), position, above)

    def rows_of(self, player_ids: Collection[int]) -> list[TableRow]:
        rows = db.query(
            f"""SELECT (SELECT COALESCE(SUM(players), 0) + 1 FROM ratings_ratingcount c
                        WHERE {_SAME_TABLE} AND c.rating > s.rating),
                       {ROW_COLUMNS}
                FROM ratings_standing s JOIN ratings_player who ON who.id = s.player_id
                WHERE s.scope_id = %s AND s.board + 0 = %s AND s.player_id {db.IN_NUMBERS}
                ORDER BY s.rating DESC, s.player_id DESC""",
            *self._key,
            db.listed(player_ids),
        )
        return [self._row(row[0], row[1:]) for row in rows]

    def position_of(self, player_id: int) -> int | None:
        place = self._locate(player_id, rows_above=0)
        return place.above + place.tied_above if place else None

    def around(self, player_id: int) -> list[TableRow]:
        if not (top := self._locate(player_id, rows_above=PAGE_SIZE // 2)):
            return []
        rows = self._read(top.rating, top.player_id + 1, 0, PAGE_SIZE)
        return self._ranked(rows, top.above + top.tied_above, top.above)

    def _locate(self, player_id: int, rows_above: int) -> _Place | None:
        """The place of whoever is so many rows above the player, or else at the very top."""
        rows = db.query(
            f"""SELECT s.rating, s.player_id,
                       (SELECT COALESCE(SUM(players), 0) FROM ratings_ratingcount c
                        WHERE {_SAME_TABLE} AND c.rating > s.rating),
                       (SELECT COALESCE(SUM(players), 0) FROM ratings_tiecount c
                        WHERE {_SAME_TABLE} AND c.rating = s.rating
                          AND c.block > s.player_id / {TIE_BLOCK})
                     + (SELECT COUNT(*) FROM ratings_standing c
                        WHERE {_SAME_TABLE} AND c.rating = s.rating AND c.player_id > s.player_id
                          AND c.player_id < (s.player_id / {TIE_BLOCK} + 1) * {TIE_BLOCK})
                FROM (SELECT * FROM (
                          SELECT scope_id, board, rating, player_id FROM ratings_standing
                          WHERE {_MINE} AND (rating, player_id) >= (
                              (SELECT rating FROM ratings_standing
                               WHERE scope_id = %s AND board + 0 = %s AND player_id = %s), %s)
                          ORDER BY rating, player_id LIMIT {rows_above + 1:d}) upward
                      ORDER BY rating DESC, player_id DESC LIMIT 1) s""",
            *self._key,
            *self._key,
            player_id,
            player_id,
        )
        return _Place._make(rows[0]) if rows else None

    def __iter__(self) -> Iterator[TableRow]:
        """Every row, from one statement, so that a result cannot move a player past the reader."""
        rank = previous = 0
        rows = db.stream(f"SELECT {ROW_COLUMNS} {self._source()}", *self._key)
        for position, row in enumerate(rows, start=1):
            if position == 1 or row[0] != previous:
                rank, previous = position, row[0]
            yield self._row(rank, row)

    def _seek(self, table: str, column: str, position: int, *rating: int) -> db.Row | None:
        """The count that holds a position, and how many players come before that count."""
        condition = "AND rating = %s" if rating else ""
        rows = db.query(
            f"""SELECT {column}, so_far - players FROM (
                    SELECT {column}, players, SUM(players)
                           OVER (ORDER BY {column} DESC ROWS UNBOUNDED PRECEDING) so_far
                    FROM ratings_{table} WHERE {_MINE} {condition} ORDER BY {column} DESC
                ) counts WHERE so_far > %s ORDER BY {column} DESC LIMIT 1""",
            *self._key,
            *rating,
            position,
        )
        return rows[0] if rows else None

    def _read(self, rating: int, below_id: int, skip: int, limit: int) -> list[db.Row]:
        start, window = (
            "AND (rating, player_id) < (%s, %s)",
            f"LIMIT {limit:d} OFFSET {'%s' if skip else 0}",
        )
        sql = f"SELECT {ROW_COLUMNS}, ({_COUNT}) {self._source(start, window)}"
        rows = db.query(sql, *self._key, *self._key, rating, below_id, *([skip] if skip else []))
        if rows:
            self._count = rows[0][-1]
        return [row[:-1] for row in rows]

    @staticmethod
    def _source(start: str = "", window: str = "") -> str:
        return f"""FROM (SELECT * FROM ratings_standing WHERE {_MINE} {start}
                         ORDER BY rating DESC, player_id DESC {window}) s
                   JOIN ratings_player who ON who.id = s.player_id
                   ORDER BY s.rating DESC, s.player_id DESC"""

    def _ranked(self, rows: list[db.Row], position: int, above: int) -> list[TableRow]:
        """`above` players outrank the first row, which is at `position`."""
        ranked = []
        for index, row in enumerate(rows):
            if index and row[0] != rows[index - 1][0]:
                above = position + index
            ranked.append(self._row(above + 1, row))
        return ranked
