"""A scope's live table: the ranked players and then, where rules say so, those in placement."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

from ratings.models import Board, Format, Scope
from ratings.models.derived import PLACING
from ratings.tables.base import Table, TableRow
from ratings.tables.by_strength import StrengthTable, ranking_fits, top_rows_by_strength
from ratings.tables.live import LiveTable, top_rows


class StackedTable(Table):
    def __init__(self, format: Format, scope_id: int, board: Board) -> None:
        super().__init__(format.rules)
        self._ranked = LiveTable(scope_id, board, format.rules)
        self._placing = LiveTable(scope_id, PLACING[board], format.rules)

    def __iter__(self) -> Iterator[TableRow]:
        return chain(self._ranked, self._placing)

    def count(self) -> int:
        return self._ranked.count() + self._placing.count()

    def rows(self, position: int, limit: int) -> list[TableRow]:
        rows = self._ranked.rows(position, limit)
        if len(rows) < limit:
            rows += self._placing.rows(max(0, position - self._ranked.count()), limit - len(rows))
        return rows

    def rows_of(self, player_ids: Collection[int]) -> list[TableRow]:
        rows = self._ranked.rows_of(player_ids)
        return rows + self._placing.rows_of(player_ids) if len(rows) < len(player_ids) else rows

    def position_of(self, player_id: int) -> int | None:
        if (position := self._ranked.position_of(player_id)) is not None:
            return position
        position = self._placing.position_of(player_id)
        return None if position is None else self._ranked.count() + position

    def distribution(self) -> list[tuple[int, int]]:
        ranked, placing = (Counter(dict(t.distribution())) for t in (self._ranked, self._placing))
        return sorted((ranked + placing).items())


def live_table(format: Format, scope_id: int, board: Board) -> Table:
    by_rating = _by_rating(format, scope_id, board)
    fit = ranking_fits({scope_id: format}).get(scope_id)
    return StrengthTable(format, fit, board, by_rating) if fit else by_rating


def _by_rating(format: Format, scope_id: int, board: Board) -> Table:
    if _may_have_unranked(format):
        return StackedTable(format, scope_id, board)
    return LiveTable(scope_id, board, format.rules)


def leaders_of(scopes: Collection[Scope], board: Board, limit: int) -> dict[int, list[TableRow]]:
    """The first rows of each scope's table, by the scope's ID, in a few queries for them all."""
    fits = ranking_fits({scope.pk: scope.format for scope in scopes})
    by_strength = [
        StrengthTable(s.format, fits[s.pk], board, _by_rating(s.format, s.pk, board))
        for s in scopes
        if s.pk in fits
    ]
    others = [scope for scope in scopes if scope.pk not in fits]
    return top_rows_by_strength(by_strength, limit) | _leaders_by_rating(others, board, limit)


def _leaders_by_rating(
    scopes: Collection[Scope], board: Board, limit: int
) -> dict[int, list[TableRow]]:
    leaders = top_rows({s.pk: LiveTable(s.pk, board, s.format.rules) for s in scopes}, limit)
    short = [s for s in scopes if len(leaders[s.pk]) < limit and _may_have_unranked(s.format)]
    placing = top_rows(
        {s.pk: LiveTable(s.pk, PLACING[board], s.format.rules) for s in short}, limit
    )
    return {pk: (rows + placing.get(pk, []))[:limit] for pk, rows in leaders.items()}


def _may_have_unranked(format: Format) -> bool:
    return any(era.rules.ranked_from for era in format.rulebook.eras)
