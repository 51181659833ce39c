"""From a file to its entries, by whichever reader its content calls for."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.importing.api_shape import exported_items, is_api_item, is_export_header, read_items
from ratings.importing.columns import Layout, UnknownColumns, find_layout
from ratings.importing.entries import Grid, JsonItems, OnStage, Reading, Row
from ratings.importing.files import open_file
from ratings.importing.layouts.field import Field
from ratings.importing.layouts.player_rows import PlayerRows
from ratings.importing.layouts.ratings import read_ratings
from ratings.importing.layouts.two_sides import TwoSides
from ratings.importing.limits import MAX_ROWS
from ratings.importing.options import Options
from ratings.importing.tables import TableReader
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal

T = TypeVar("T")

_READERS: dict[str, type[TableReader]] = {
    "two_sides": TwoSides,
    "field": Field,
    "player_rows": PlayerRows,
}
#: The header is looked for among this many rows that are not empty.
_TOP_ROWS = 50


class FileReader:
    """`layout` outlives a refusal, so that a form can offer the columns that were found."""

    def __init__(self, path: Path, options: Options, now: datetime, progress: OnStage) -> None:
        self._path, self._options, self._now, self._progress = path, options, now, progress
        self.layout: Layout | None = None

    def read(self) -> Reading:
        """The file's matches. Of a workbook, the first sheet that has a table of results."""
        unknown: list[UnknownColumns] = []
        for source in open_file(self._path, self._options):
            try:
                reading = self._grid(source) if isinstance(source, Grid) else self._json(source)
            except UnknownColumns as refusal:
                unknown.append(refusal)
                continue
            if reading.entries or reading.starts or reading.bad_rows or reading.fixtures:
                reading.notes.insert(0, source.description)
                return reading
        if unknown:
            self.layout = unknown[0].layout
            raise unknown[0]
        if self._options.holds_ratings:
            raise Refusal("file_without_ratings", "The file has no ratings.")
        raise Refusal("file_without_matches", "The file has no matches.")

    def _grid(self, grid: Grid) -> Reading:
        top = list(islice((row for row in grid.rows() if "".join(row[1]).strip()), _TOP_ROWS))
        if not top:
            return Reading()
        for header in top:
            if is_export_header(header[1]):
                return self._items(exported_items(header, self._counted(grid.rows)))
        return self._table(grid, find_layout(top, self._options))

    def _table(self, grid: Grid, layout: Layout) -> Reading:
        self.layout, options = layout, self._options
        counted = grid._replace(rows=lambda: self._counted(grid.rows))
        if options.holds_ratings:
            return read_ratings(counted, layout, options)
        if options.starting_ratings and layout.shape != "two_sides":
            raise Refusal(
                "no_ratings_to_start_from",
                "Only a table of two sides has ratings to start from. Use import_ratings.",
                option=Named("holds_ratings"),
            )
        return _READERS[layout.shape](counted, layout, options, self._now).read()

    def _items(self, items: Iterator[tuple[int, Any]]) -> Reading:
        reading = read_items(items)
        if self._options.holds_ratings:
            reading.entries = []
        return reading

    def _json(self, items: JsonItems) -> Reading:
        top = [value for _, value in islice(items.values(), _TOP_ROWS) if isinstance(value, dict)]
        if not top or any(map(is_api_item, top)):
            return self._items(self._counted(items.values))

        # Other objects are a table whose headers are their keys.
        def objects() -> Iterator[tuple[int, dict[str, str]]]:
            values = self._counted(items.values)
            return ((n, dict(_cells_of(value))) for n, value in values if isinstance(value, dict))

        keys = list(dict.fromkeys(chain.from_iterable(cells for _, cells in objects())))

        def rows() -> Iterator[Row]:
            return ((line, [cells.get(key, "") for key in keys]) for line, cells in objects())

        layout = find_layout([(0, keys), *islice(rows(), _TOP_ROWS)], self._options)
        reading = self._table(Grid(items.description, rows), layout)
        broken = (item for item in items.values() if not isinstance(item[1], dict))
        reading.bad_rows += read_items(broken).bad_rows
        return reading

    def _counted(self, items: Callable[[], Iterator[T]]) -> Iterator[T]:
        for count, item in enumerate(items(), 1):
            if not count % 10_000:
                self._progress("Reading", count, 0)
            if count > MAX_ROWS:
                raise Refusal(
                    "file_with_too_many_rows",
                    "The file has more than {most:,} rows. Split it into several.",
                    most=MAX_ROWS,
                )
            yield item


def _cells_of(item: dict, prefix: str = "", depth: int = 3) -> Iterator[tuple[str, str]]:
    """`{"score": {"ft": [2, 1]}}` is 2-1 under "score ft", and a list of names is a column each."""
    for key, value in item.items():
        if (
            isinstance(value, list)
            and list(map(type, value)) == [int, int]
            and not re.search("team|side|player|winner|loser", key, re.I)
        ):
            yield f"{prefix}{key}", "{}-{}".format(*value)
        elif isinstance(value, dict | list) and depth:
            inner = (
                value if isinstance(value, dict) else dict(enumerate(value[:MAX_PARTICIPANTS], 1))
            )
            yield from _cells_of(
                {str(k): v for k, v in inner.items()}, f"{prefix}{key} ", depth - 1
            )
        elif value is not None:
            is_whole = isinstance(value, float) and value.is_integer()
            yield f"{prefix}{key}", str(int(value) if is_whole else value)
