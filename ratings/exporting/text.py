"""Rows as CSV or JSON, a piece at a time."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import orjson

# A spreadsheet runs or trims a cell that starts with one of these. An apostrophe keeps it text.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", " ")


class _Echo:
    def write(self, line: str) -> str:
        return line


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _needs_apostrophe(cell) else cell


def _needs_apostrophe(text: str) -> bool:
    # Text that only looks guarded is guarded too, so that `as_written` can tell the two apart.
    return text.lstrip("'").startswith(FORMULA_STARTS)


def as_written(cell: str) -> str:
    """The text that `csv_lines` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _needs_apostrophe(cell) else cell


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    writer = csv.writer(_Echo(), lineterminator="\n")
    yield writer.writerow(header)
    for row in rows:
        yield writer.writerow(map(_inert, row))


def json_lines(items: Iterable[Any]) -> Iterator[str]:
    for item in items:
        yield orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE).decode()


def in_blocks(pieces: Iterator[str]) -> Iterator[str]:
    """Fewer and larger pieces, as each write to a socket or a pipe has its price."""
    while block := "".join(islice(pieces, 500)):
        yield block


def csv_for_browser(lines: Iterator[str]) -> Iterator[str]:
    """In blocks, after the byte order mark without which Excel garbles accents."""
    yield "\ufeff"
    yield from in_blocks(lines)


def json_array(items: Iterable[Any]) -> Iterator[str]:
    separator = "\n"
    yield "["
    for item in items:
        yield separator + orjson.dumps(item, option=orjson.OPT_UTC_Z).decode()
        separator = ",\n"
    yield "\n]\n"
