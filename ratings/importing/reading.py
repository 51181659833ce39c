"""From a file to its entries, by whichever reader its content calls for."""

from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from ratings.errors import Refusal
from ratings.importing.columns import Layout, UnknownColumns, find_layout
from ratings.importing.entries import OnStage, Reading
from ratings.importing.files import Grid, Records, Row, cell_text, open_file
from ratings.importing.options import Options
from ratings.importing.records import exported_records, is_export_header, read_records
from ratings.importing.tables import TableReader

T = TypeVar("T")

MAX_ROWS = 2_000_000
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
            if reading.entries or reading.bad_rows or reading.fixtures:
                reading.notes.insert(0, f"Read as {source.description}.")
                return reading
        if unknown:
            self.layout = unknown[0].layout
            raise unknown[0]
        raise Refusal("The file has no matches.")

    def _grid(self, grid: Grid) -> Reading:
        top = list(islice((row for row in grid.rows() if "".join(row[1]).strip()), _TOP_ROWS))
        if not top:
            return Reading()
        for header in top:
            if is_export_header(header[1]):
                return read_records(exported_records(header, self._counted(grid.rows)))
        return self._table(grid.rows, find_layout(top, self._options))

    def _table(self, rows: Callable[[], Iterator[Row]], layout: Layout) -> Reading:
        self.layout = layout
        return TableReader(lambda: self._counted(rows), layout, self._options, self._now).read()

    def _json(self, records: Records) -> Reading:
        top = [value for _, value in islice(records.values(), _TOP_ROWS) if isinstance(value, dict)]
        if not top or any("participants" in record for record in top):
            return read_records(self._counted(records.values))

        # Flat objects are a table whose headers are their keys.
        values = (value for _, value in self._counted(records.values) if isinstance(value, dict))
        keys = list(dict.fromkeys(chain.from_iterable(values)))

        def rows() -> Iterator[Row]:
            for line, value in records.values():
                if isinstance(value, dict):
                    yield line, [cell_text(value.get(key)) for key in keys]

        reading = self._table(
            rows, find_layout([(0, keys), *islice(rows(), _TOP_ROWS)], self._options)
        )
        broken = (record for record in records.values() if not isinstance(record[1], dict))
        reading.bad_rows += read_records(broken).bad_rows
        return reading

    def _counted(self, items: Callable[[], Iterator[T]]) -> Iterator[T]:
        for count, item in enumerate(items(), 1):
            if not count % 10_000:
                self._progress("Reading", count, 0)
            if count > MAX_ROWS:
                raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into several.")
            yield item
