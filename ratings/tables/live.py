"""A scope's table as it stands now.

Nothing here counts or skips more than a block of players. The counts per rating say which
rating holds a position, and the counts per block say where in that tie to start reading.
Ties are ordered by descending ID, so that one index, read backwards, gives the whole order.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

from django.db.models import F

from ratings import db
from ratings.engine.records import fields_of
from ratings.engine.rules import Rules
from ratings.models import Board, RatingCount, Standing
from ratings.models.derived import PLACING, TIE_BLOCK
from ratings.tables.base import FIGURE_FIELDS, PAGE_SIZE, ROW_COLUMNS, Figures, Table, TableRow
from ratings.tables.counts import counts_at
from ratings.tables.ranks import rank_on_board, with_ranks

_rating: Callable[[Any], int] = fields_of(Figures, "rating")
_ABOVE_ALL = 2**31 - 1
_MINE = "scope_id = %s AND board = %s"
_COUNT = f"SELECT COALESCE(SUM(players), 0) FROM ratings_ratingcount WHERE {_MINE}"
_SAME_TABLE = "c.scope_id = s.scope_id AND c.board = s.board"
#: Whoever is half a page above the player `me`, or else at the very top.
_HALF_A_PAGE_UP = f"""
    SELECT * FROM (SELECT rating, player_id FROM ratings_standing
                   WHERE {_MINE} AND (rating, player_id) >= (
                       (SELECT rating FROM ratings_standing
                        WHERE scope_id = %s AND board + 0 = %s AND player_id = (SELECT id FROM me)),
                       (SELECT id + 0 FROM me))
                   ORDER BY rating, player_id LIMIT {PAGE_SIZE // 2 + 1}) upward
    ORDER BY rating DESC, player_id DESC LIMIT 1"""


class LiveTable(Table):
    def __init__(self, scope_id: int, board: Board, rules: Rules) -> None:
        super().__init__(rules)
        self._key = (scope_id, int(board))
        self._own = {"scope": scope_id, "board": board}
        self._count: int | None = None  # it comes free with any rows
        self._is_ranked = board in PLACING

    def row(self, rank: int | None, row: Sequence[Any]) -> TableRow:
        return super().row(rank if self._is_ranked else None, row)

    def count(self) -> int:
        return db.query(_COUNT, *self._key)[0][0] if self._count is None else self._count

    def distribution(self) -> list[tuple[int, int]]:
        counts = RatingCount.objects.filter(**self._own, players__gt=0).order_by("rating")
        return list(counts.values_list("rating", "players"))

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
        # `+ 0` keeps the planner on these players' keys, and off the whole board's index.
        standings = Standing.objects.alias(own_board=F("board") + 0).filter(
            scope=self._own["scope"], own_board=self._own["board"], player__among=player_ids
        )
        rows = standings.annotate(rank=rank_on_board()).order_by("-rating", "-player_id")
        return [self.row(rank, row) for rank, *row in rows.values_list("rank", *FIGURE_FIELDS)]

    def position_of(self, player_id: int) -> int | None:
        # Those with higher ratings, in higher blocks of the tie, and higher in the same block.
        sql = f"""
            SELECT (SELECT COALESCE(SUM(players), 0) FROM ratings_ratingcount c
                    WHERE {_SAME_TABLE} AND c.rating > s.rating)
                 + (SELECT COALESCE(SUM(players), 0) FROM ratings_tiecount c
                    WHERE {_SAME_TABLE} AND c.rating = s.rating
                      AND c.block > s.player_id / {TIE_BLOCK})
                 + (SELECT COUNT(*) FROM ratings_standing c
                    WHERE {_SAME_TABLE} AND c.rating = s.rating AND c.player_id > s.player_id
                      AND c.player_id < (s.player_id / {TIE_BLOCK} + 1) * {TIE_BLOCK})
            FROM ratings_standing s
            WHERE s.scope_id = %s AND s.board + 0 = %s AND s.player_id = %s"""
        return next((position for (position,) in db.query(sql, *self._key, player_id)), None)

    def around_id(self, external_id: str, version: int) -> list[TableRow]:
        """`around`, by the game's own ID, in one query. Call it in `version`'s `db.snapshot`."""
        # Without `+ 0` SQLite seeks by the rating alone, and walks the whole tie.
        start = """AND (rating, player_id)
                   <= ((SELECT rating FROM top), (SELECT player_id + 0 FROM top))"""
        rows = db.query(
            f"""WITH me AS MATERIALIZED (SELECT COALESCE(merged_into_id, id) AS id
                                         FROM ratings_player WHERE external_id = %s),
                     top AS MATERIALIZED ({_HALF_A_PAGE_UP})
                SELECT {ROW_COLUMNS} {self._source(start, f"LIMIT {PAGE_SIZE:d}")}""",
            external_id,
            *self._key * 3,
        )
        counts = counts_at(version, *self._key)
        self._count = counts.total
        return [self.row(counts.rank_of(_rating(row)), row) for row in rows]

    def __iter__(self) -> Iterator[TableRow]:
        """Every row, from one statement, so that a result cannot move a player past the reader."""
        rows = db.stream(f"SELECT {ROW_COLUMNS} {self._source()}", *self._key)
        return starmap(self.row, with_ranks(rows, _rating))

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
        return list(starmap(self.row, with_ranks(rows, _rating, position, above)))


def top_rows(tables: Mapping[int, LiveTable], limit: int) -> dict[int, list[TableRow]]:
    """The first rows of each table, by its scope's ID, in one query however many they are."""
    sql = f"SELECT s.scope_id, s.player_id, {ROW_COLUMNS} {LiveTable._source('', 'LIMIT %s')}"
    found: dict[int, list[tuple]] = {scope_id: [] for scope_id in tables}
    for scope_id, player_id, *row in db.query_each(
        sql, [(*t._key, limit) for t in tables.values()]
    ):
        found[scope_id].append((_rating(row), player_id, row))
    return {
        scope_id: tables[scope_id]._ranked([row for *_, row in sorted(rows, reverse=True)], 0, 0)
        for scope_id, rows in found.items()
    }
