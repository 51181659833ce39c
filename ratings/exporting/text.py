"""Rows as CSV or JSON, a piece at a time."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

# A spreadsheet runs a cell that starts with one of these. An apostrophe keeps it text.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class _Echo:
    def write(self, line: str) -> str:
        return line


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    writer = csv.writer(_Echo(), lineterminator="\n")
    yield writer.writerow(header)
    for row in rows:
        yield writer.writerow(map(_inert, row))


def json_array(items: Iterable[Any]) -> Iterator[str]:
    separator = "\n"
    yield "["
    for item in items:
        yield separator + orjson.dumps(item, option=orjson.OPT_UTC_Z).decode()
        separator = ",\n"
    yield "\n]\n"
