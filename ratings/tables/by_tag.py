"""The table of those who share a tag: a part of another table, with ranks of its own.

Its counts say where a page starts, as a live table's do, and its lines say who is on that page.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet

from ratings import db
from ratings.models import Board, Player, Standing
from ratings.models.derived import TIE_BLOCK
from ratings.models.tags import LIVE, Ordering, TagLevelCount, TagLine, TagTieCount, TagTotal
from ratings.tables.base import FIGURE_FIELDS, Table, TableRow
from ratings.tables.by_strength import StrengthTable
from ratings.tables.ranks import with_ranks
from ratings.tables.tag_lines import figure_at, is_ranked_level, of_players

_ROWS_AT_ONCE = 1000
_ABOVE_ALL = 2**62
# `IS NOT NULL` lets PostgreSQL use the partial index: see `IndexFor`.
_IN_ORDER = """
    SELECT t.level, t.player_id, who.external_id
    FROM (SELECT level, player_id FROM ratings_tagline
          WHERE scope_id = %s AND revision = %s AND ordering = %s AND board = %s AND tag = %s
            AND level IS NOT NULL AND (level, player_id) < (%s, %s)
          ORDER BY level DESC, player_id DESC {window}) t
    JOIN ratings_player who ON who.id = t.player_id
    ORDER BY t.level DESC, t.player_id DESC"""


class _Key(NamedTuple):
    scope: int
    revision: int
    ordering: int
    board: int
    tag: str


class _Line(NamedTuple):
    level: int
    player_id: int
    external_id: str


def largest_tags(scope_id: int, revision: int, board: Board, limit: int) -> list[tuple[str, int]]:
    """The tags that list the most of a table's players, each with how many."""
    totals = TagTotal.objects.filter(
        scope=scope_id, revision=revision, ordering=Ordering.BY_RATING, board=board, players__gt=0
    )
    return list(totals.order_by("-players").values_list("tag", "players")[:limit])


class TagTable(Table):
    def __init__(self, whole: Table, scope_id: int, revision: int, board: Board, tag: str) -> None:
        self.whole, self.tag = whole, tag
        self.badges, self.is_by_strength = whole.badges, whole.is_by_strength
        # Until its first fit, a table by strength is in the order of ratings, and has no ranks.
        self._awaits_fit = isinstance(whole, StrengthTable) and not whole.fit.number
        is_fitted = whole.is_by_strength and not self._awaits_fit
        ordering = Ordering.BY_STRENGTH if is_fitted else Ordering.BY_RATING
        self._key = _Key(scope_id, revision, ordering.value, board.value, tag)

    def __iter__(self) -> Iterator[TableRow]:
        lines = db.stream(_IN_ORDER.format(window=""), *self._key, _ABOVE_ALL, 0)
        ranked = with_ranks(map(_Line._make, lines), attrgetter("level"))
        while some := list(islice(ranked, _ROWS_AT_ONCE)):
            yield from self._rows_for(some)

    def count(self) -> int:
        return sum(players for _, players in self._levels)

    def distribution(self) -> list[tuple[int, int]]:
        by_rating = self._key._replace(ordering=Ordering.BY_RATING.value)
        ratings: Counter[int] = Counter()
        for level, players in self._levels if by_rating == self._key else _levels_in(by_rating):
            ratings[figure_at(level)] += players
        return sorted(ratings.items())

    def rows(self, position: int, limit: int) -> list[TableRow]:
        if not (found := _seek(self._levels, position)):
            return []
        level, above = found
        below_id, skip = _ABOVE_ALL, position - above
        if skip >= TIE_BLOCK and (tie := _seek(self._blocks_at(level), skip)):
            block, tied_above = tie
            below_id, skip = (block + 1) * TIE_BLOCK, skip - tied_above
        sql = _IN_ORDER.format(window="LIMIT %s OFFSET %s")
        lines = map(_Line._make, db.query(sql, *self._key, level, below_id, limit, skip))
        return self._rows_for(list(with_ranks(lines, attrgetter("level"), position, above)))

    def rows_of(self, player_ids: Collection[int]) -> list[TableRow]:
        lines = self._lines_of(self.whole.listed_as(player_ids))
        return self._rows_for([(self._above(line.level) + 1, line) for line in lines])

    def position_of(self, player_id: int) -> int | None:
        if not (lines := self._lines_of(self.whole.listed_as([player_id]))):
            return None
        level, key, _ = next((line for line in lines if line.player_id == player_id), lines[0])
        block = key // TIE_BLOCK
        in_higher_blocks = sum(n for other, n in self._blocks_at(level) if other > block)
        in_same_block = self.lines().filter(
            level=level, player__gt=key, player__lt=(block + 1) * TIE_BLOCK
        )
        return self._above(level) + in_higher_blocks + in_same_block.count()

    def lines(self) -> QuerySet[TagLine]:
        return TagLine.objects.filter(**self._key._asdict(), level__isnull=False)

    def among(self, player_ids: Collection[int]) -> set[int]:
        """Those of these players whom it lists, if only under an ID that was merged into theirs."""
        listed = [line.player_id for line in self._lines_of(self.whole.listed_as(player_ids))]
        keys = Player.objects.filter(pk__among=listed).values_list("pk", "merged_into")
        return {survivor or own for own, survivor in keys}

    @cached_property
    def _levels(self) -> list[tuple[int, int]]:
        return _levels_in(self._key)

    def _blocks_at(self, level: int) -> QuerySet:
        counts = TagTieCount.objects.filter(**self._key._asdict(), level=level)
        return counts.order_by("-block").values_list("block", "players")

    def _above(self, level: int) -> int:
        return sum(players for other, players in self._levels if other > level)

    def _lines_of(self, player_ids: Collection[int]) -> list[_Line]:
        key = self._key._asdict()
        lines = of_players(TagLine.objects.all(), key.pop("scope"), player_ids).filter(**key)
        rows = lines.values_list("level", "player", "player__external_id")
        return sorted(map(_Line._make, rows), reverse=True)

    def _rows_for(self, ranked: Sequence[tuple[int, _Line]]) -> list[TableRow]:
        found = {row["player"]: row for row in self._figures([one.player_id for _, one in ranked])}
        rows = []
        for rank, line in ranked:
            if row := found.get(line.external_id):
                row["rank"] = rank if is_ranked_level(line.level) and not self._awaits_fit else None
                rows.append(row)
        return rows

    def _figures(self, player_ids: list[int]) -> list[TableRow]:
        if self.is_by_strength or self._key.revision != LIVE:
            return self.whole.rows_of(player_ids)
        # A live table would sum its counts for each player, to find a rank that is not wanted.
        standings = of_players(Standing.objects.all(), self._key.scope, player_ids)
        return [self.row(None, figures) for figures in standings.values_list(*FIGURE_FIELDS)]


def _levels_in(key: _Key) -> list[tuple[int, int]]:
    """Each level held, descending, with the number of players who hold it."""
    counts = TagLevelCount.objects.filter(**key._asdict(), players__gt=0)
    return list(counts.order_by("-level").values_list("level", "players"))


def _seek(counts: Iterable[tuple[int, int]], position: int) -> tuple[int, int] | None:
    """Which count holds a position, and how many players come before that count."""
    before = 0
    for which, players in counts:
        if before + players > position:
            return which, before
        before += players
    return None
