"""Opening a file, whatever its name, as rows of text or as JSON values."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ratings.importing.decoding import read_lines, read_text, unicode_of
from ratings.importing.entries import Grid, JsonItems, Row
from ratings.importing.limits import (
    MAX_FIELD_LENGTH,
    MAX_JSON_BYTES,
    MAX_TOURNAMENT_BYTES,
    check_size,
    not_read,
)
from ratings.importing.options import Options
from ratings.importing.tools.bgstats import bgstats_file
from ratings.importing.tools.challonge import challonge_file
from ratings.importing.tools.egf import egf_file, is_egf
from ratings.importing.tools.items import ToolFile
from ratings.importing.tools.opengotha import is_opengotha, opengotha_file
from ratings.importing.tools.pgn import is_pgn, pgn_file
from ratings.importing.tools.startgg import startgg_file
from ratings.importing.tools.trf import is_trf, trf_file
from ratings.importing.workbooks import sheets
from ratings.matches.json_input import NotJson, read_json
from ratings.messages.message import Invalid, Joined, Message
from ratings.messages.refusals import Refusal

Source = Grid | JsonItems | ToolFile

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_READ = {
    rb"%PDF": "a PDF",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!": "a compressed archive",
    rb"SQLite format": "an SQLite database",
    rb"PAR1": "a Parquet table",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"\{\\rtf": "an RTF document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    rb"\s*\(;\s*[A-Z]{2}\[": "an SGF game record",
}
_JSON_START = re.compile(r"\{|\[\s*(\{|\]|$)")
# A second object starts a line, and not as an item of a list.
_JSON_LINES_START = re.compile(r"\{[^\n]*[^\[\s]\s*\n\{")
_JSON_OBJECT_START = re.compile(r'\{\s*"')
_SAMPLE_LINES = 200


def open_file(path: Path, options: Options) -> Iterator[Source]:
    """The file's content: of a workbook or of JSON, each sheet or list that could be meant."""
    try:
        if path.exists() and not path.is_file():
            raise Refusal("not_an_ordinary_file", "{path} is not an ordinary file.", path=path)
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(1024)
    except OSError as error:
        raise Refusal(
            "import_file_unreadable", "Cannot read {path}: {why}.", path=path, why=error.strerror
        ) from None
    if start.startswith(_WORKBOOK_SIGNATURES):
        return sheets(path, options.sheet)
    for signature, what in _NOT_READ.items():
        if re.match(signature, start) and not is_opengotha(start.decode(errors="ignore")):
            raise not_read(what)
    if re.search(rb"\0[\x01-\x08]|\0\0", start[:64]) and unicode_of(start) == "utf-8":
        raise not_read("neither a workbook nor text")
    return _text(path, options.encoding or unicode_of(start), options.sheet)


def _text(path: Path, encoding: str, wanted: str) -> Iterator[Source]:
    start, lines = read_text(path, encoding, 2**18).lstrip(), partial(read_lines, path, encoding)
    if is_opengotha(start[:1024]):
        _check_tournament_size(path)
        yield opengotha_file(read_text(path, encoding).lstrip())
    elif start.startswith("{") and not _JSON_OBJECT_START.match(start) and is_pgn(start):
        yield pgn_file(lines)  # It opens with a comment.
    elif _JSON_LINES_START.match(start):
        yield JsonItems(
            Message("read_as_json_lines", "Read as JSON Lines."), lambda: _json_lines(lines())
        )
    elif _JSON_START.match(start):
        yield from _json_lists(path, encoding, wanted)
    elif is_pgn(start):
        yield pgn_file(lines)
    elif (is_chess := is_trf(start)) or is_egf(start):
        _check_tournament_size(path)
        yield trf_file(lines()) if is_chess else egf_file(lines())
    elif start:
        sample = list(islice(lines(), _SAMPLE_LINES))
        separator = max(_SEPARATORS, key=partial(_regularity, sample))
        if not _regularity(sample, separator)[0]:
            raise Refusal(
                "no_separator",
                "Found no separator. Put a comma, a semicolon, a tab or a bar between the columns.",
            )
        description = Message(
            "read_as_text",
            "Read as text in {encoding}, separated by {separators}.",
            encoding=encoding,
            separators=_SEPARATORS[separator],
        )
        yield Grid(description, lambda: _delimited(lines(), separator))


def _check_tournament_size(path: Path) -> None:
    check_size(path.stat().st_size, MAX_TOURNAMENT_BYTES, "A file of one tournament")


def _regularity(sample: list[str], separator: str) -> tuple[int, int]:
    """How many lines this separator cuts into one number of cells, and that number."""
    unquoted = (re.sub(r'"[^"]*"', "", line) for line in sample)
    widths = Counter(line.count(separator) for line in unquoted if separator in line)
    return max(((lines, width) for width, lines in widths.items()), default=(0, 0))


def _delimited(lines: Iterable[str], separator: str) -> Iterator[Row]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended:  # the reader ran out of lines in the middle of a cell
                raise Refusal(
                    "unclosed_quotation",
                    "Line {line} opens a quotation mark that is never closed.",
                    line=line,
                )
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(
            "long_field_or_unclosed_quotation",
            "Line {line} has a field longer than {most:,} characters, "
            "or a quotation mark that is never closed.",
            line=line,
            most=MAX_FIELD_LENGTH,
        ) from None


def _json_lines(lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, read_json(line.rstrip())
            except NotJson as error:
                # The parser saw one line, so its "line 1" would mislead.
                why = str(error).replace("line 1 column", "character")
                yield number, Invalid("line_not_json", "is not JSON: {why}", why=why)


def _json_lists(path: Path, encoding: str, wanted: str) -> Iterator[Source]:
    check_size(path.stat().st_size, MAX_JSON_BYTES, "A JSON file that is not JSON Lines")
    try:
        document = read_json(read_text(path, encoding))
    except NotJson as error:
        raise Refusal(
            "file_not_json", "The file is not valid JSON: {why}.", why=str(error)
        ) from None
    if file := challonge_file(document) or bgstats_file(document) or startgg_file(document):
        yield file
        return
    lists: dict[str, list] = {}
    if isinstance(document, dict):
        _gather_lists(document, lists)
    if wanted and lists and wanted not in lists:
        raise Refusal(
            "no_such_json_list",
            "There is no list {name!r}. Choose from {names}.",
            name=wanted,
            names=Joined(list(lists)),
            field="sheet",
        )
    for name, items in lists.items():
        if wanted in ("", name):
            description = Message(
                "read_as_json_list",
                "Read as the JSON list {name!r}, each item counted as a line.",
                name=name,
            )
            yield JsonItems(description, partial(enumerate, items, 1))
    if not lists:
        items = document if isinstance(document, list) else [document]
        description = Message("read_as_json", "Read as JSON, each item counted as a line.")
        yield JsonItems(description, partial(enumerate, items, 1))


def _gather_lists(wrapper: dict, lists: dict[str, list], depth: int = 3) -> None:
    """Lists of objects, by key. Those under one key, such as each round's matches, are joined."""
    if not depth or ("participants" in wrapper and "matches" not in wrapper):
        return
    for key, value in wrapper.items():
        if isinstance(value, dict):
            _gather_lists(value, lists, depth - 1)
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value[:1]):
            lists.setdefault(key, []).extend(value)
            for item in value:
                if isinstance(item, dict):
                    _gather_lists(item, lists, depth - 1)
