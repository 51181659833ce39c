"""From a file to its entries, by whichever reader its content calls for."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.importing.answers import Remembered, answers_in, key_of, recall, with_answers
from ratings.importing.api_shape import exported_items, is_api_item, is_export_header, read_items
from ratings.importing.columns import Layout, UnknownColumns, find_layout
from ratings.importing.decoding import UnknownEncoding
from ratings.importing.entries import Grid, JsonItems, OnStage, Reading, Row
from ratings.importing.files import Source, open_file
from ratings.importing.layouts.field import Field
from ratings.importing.layouts.player_rows import PlayerRows
from ratings.importing.layouts.ratings import read_ratings
from ratings.importing.layouts.two_sides import TwoSides
from ratings.importing.limits import check_rows
from ratings.importing.options import Options
from ratings.importing.sheets import Sheet, refuse_several_logs
from ratings.importing.tables import TableReader
from ratings.importing.tools.items import ToolFile
from ratings.importing.tools.sorting import Sorter
from ratings.messages.message import Joined, Message, Named
from ratings.messages.refusals import Refusal
from ratings.messages.words import plural

T = TypeVar("T")

_READERS: dict[str, type[TableReader]] = {
    "two_sides": TwoSides,
    "field": Field,
    "player_rows": PlayerRows,
}
#: The header is looked for among this many rows that are not empty.
_TOP_ROWS = 50
#: The answers that are needed before any table is found.
_OF_THE_FILE = ("sheet", "encoding")


class FileReader:
    """Its public attributes outlive a refusal, so that a form can ask about what was found."""

    def __init__(
        self,
        path: Path,
        options: Options,
        now: datetime,
        progress: OnStage,
        remembered: Remembered | None = None,
    ) -> None:
        self._path, self._options, self._now, self._progress = path, options, now, progress
        self._given = options
        self._remembered = {} if options.afresh else remembered or {}
        self.layout: Layout | None = None
        self.unknown_words: dict[str, None] = {}
        self.sheet_names: list[str] = []

    @property
    def options(self) -> Options:
        """Those that were given, and the answers remembered for the table that was found."""
        return self._options

    def read(self) -> Reading:
        """The file's matches. Of a workbook, the one sheet that has a table of results."""
        try:
            return self._read()
        except UnknownEncoding:
            given = self._given
            earlier = {answers.get("encoding") for answers in self._remembered.values()}
            for encoding in () if given.encoding else sorted(filter(None, earlier)):
                self._given = self._options = replace(given, encoding=encoding)
                with suppress(UnknownEncoding):
                    first = next(open_file(self._path, self._options), None)
                    top = _top_of(first) if isinstance(first, Grid) else []
                    if recall(self._remembered, top).get("encoding") == encoding:
                        return self._read()
            self._given = self._options = given
            raise

    def _sources(self) -> Iterator[Source]:
        sources = open_file(self._path, self._options)
        first = next(sources, None)
        if isinstance(first, Grid) and first.is_workbook and not self._options.sheet:
            sheets = [_sheet_of(first)]
            with suppress(Refusal):  # A sheet that cannot be opened is no rival.
                sheets += (_sheet_of(grid) for grid in sources if isinstance(grid, Grid))
                if not sheets[1:]:
                    return iter([first])
            self._choose_among(sheets)
            return open_file(self._path, self._options)
        return chain([first] if first else [], sources)

    def _choose_among(self, sheets: list[Sheet]) -> None:
        """A sheet is remembered by its headers, as next month's may have another name."""
        self.sheet_names = [sheet.name for sheet in sheets]
        chosen = [sheet.name for sheet in sheets if "sheet" in recall(self._remembered, sheet.top)]
        if len(chosen) == 1:
            self._given = self._options = replace(self._given, sheet=chosen[0])
        elif not self._options.holds_ratings:
            refuse_several_logs(sheets, self._options)

    def _find_layout(self, top: list[Row]) -> Layout:
        answers = {k: v for k, v in recall(self._remembered, top).items() if k not in _OF_THE_FILE}
        self._options = with_answers(self._given, answers)
        return find_layout(top, self._options)

    def _read(self) -> Reading:
        unknown: list[UnknownColumns] = []
        for source in self._sources():
            try:
                reading = self._source(source)
            except UnknownColumns as refusal:
                unknown.append(refusal)
                continue
            if reading.has_rows:
                reading.notes.insert(0, source.description)
                reading.notes += self._left_out(source, reading)
                return reading
        if unknown:
            self.layout = unknown[0].layout
            raise unknown[0]
        if self._options.holds_ratings:
            raise Refusal("file_without_ratings", "The file has no ratings.")
        raise Refusal("file_without_matches", "The file has no matches.")

    def _left_out(self, source: Source, reading: Reading) -> Iterator[Message]:
        for (noun, words), count in reading.skipped.items():
            what = f"{plural(count, noun)} {words}".strip()
            yield Message("matches_skipped", "{what} skipped.", what=what)
        read = source.description.values.get("sheet")
        if others := [repr(name) for name in self.sheet_names if name != read]:
            yield Message("sheets_ignored", "Sheets ignored: {names}.", names=Joined(others))

    def _source(self, source: Source) -> Reading:
        if isinstance(source, ToolFile):
            return self._tool_file(source)
        return self._grid(source) if isinstance(source, Grid) else self._json(source)

    def _tool_file(self, file: ToolFile) -> Reading:
        top = [(0, file.headers)]
        sorter = Sorter(file, self._options.only or recall(self._remembered, top).get("only", ""))
        grid = Grid(file.description, sorter.rows, has_new_local_times=file.has_new_local_times)
        return sorter.complete(self._table(grid, top))

    def _grid(self, grid: Grid) -> Reading:
        if not (top := _top_of(grid)):
            return Reading()
        for header in top:
            if is_export_header(header[1]):
                return self._items(exported_items(header, self._counted(grid.rows)))
        return self._table(grid, top)

    def _table(self, grid: Grid, top: list[Row]) -> Reading:
        self.layout = layout = self._find_layout(top)
        reading = self._rows(grid, layout, self._options)
        reading.answers = {key_of(layout.headers, top): answers_in(self._options)}
        if self._options != self._given:
            reading.notes.append(
                Message(
                    "answers_remembered",
                    "The answers given for an earlier file with these headers were used again. "
                    "To do without them, add {afresh}.",
                    afresh=Named("afresh"),
                )
            )
        return reading

    def _rows(self, grid: Grid, layout: Layout, options: Options) -> Reading:
        counted = grid._replace(rows=lambda: self._counted(grid.rows))
        if options.holds_ratings:
            return read_ratings(counted, layout, options)
        if options.starting_ratings and layout.shape != "two_sides":
            raise Refusal(
                "no_ratings_to_start_from",
                "Only a table of two sides has ratings to start from. Use import_ratings.",
                option=Named("holds_ratings"),
            )
        reader = _READERS[layout.shape](counted, layout, options, self._now)
        self.unknown_words = reader.unknown_words
        return reader.read()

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

        reading = self._table(
            Grid(items.description, rows), [(0, keys), *islice(rows(), _TOP_ROWS)]
        )
        broken = (item for item in items.values() if not isinstance(item[1], dict))
        reading.bad_rows += read_items(broken).bad_rows
        return reading

    def _counted(self, items: Callable[[], Iterator[T]]) -> Iterator[T]:
        for count, item in enumerate(items(), 1):
            if not count % 10_000:
                self._progress("Reading", count, 0)
            check_rows(count)
            yield item


def _top_of(grid: Grid) -> list[Row]:
    return list(islice((row for row in grid.rows() if "".join(row[1]).strip()), _TOP_ROWS))


def _sheet_of(grid: Grid) -> Sheet:
    return Sheet(grid.description.values["sheet"], _top_of(grid))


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
