"""Rows that wait for their turn to be written. An import brings millions, so they go to a file."""

import marshal
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO

from ratings.db import Row


class Spool:
    """Inside `with`, add every page of rows, and then read them back in that order."""

    def __init__(self) -> None:
        self._first_page: list[Row] = []  # which is all that a live result has
        self._file: IO[bytes] | None = None
        self._sizes: list[int] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def add(self, rows: list[Row]) -> None:
        if not self._first_page:
            self._first_page = rows
        elif rows:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._sizes.append(self._file.write(marshal.dumps(rows)))

    def __iter__(self) -> Iterator[list[Row]]:
        yield self._first_page
        if self._file:
            self._file.seek(0)
            for size in self._sizes:
                yield marshal.loads(self._file.read(size))
