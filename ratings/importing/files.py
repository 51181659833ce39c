"""Opening a file, whatever its name, as rows of text or as JSON records."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time, timedelta
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from ratings.errors import Refusal
from ratings.importing.options import Options
from ratings.json_input import NotJson, read_json

MB = 2**20
MAX_FILE_BYTES = 512 * MB
MAX_UNPACKED_BYTES = 256 * MB
MAX_JSON_ARRAY_BYTES = 64 * MB
MAX_LINE_LENGTH = MB
MAX_FIELD_LENGTH = csv.field_size_limit()

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_ARRAY_START = re.compile(r"\[\s*(\{|\]|$)")
_SAMPLE_LINES = 200
# A few names are little to go on, so the choice is among what spreadsheets save.
_USUAL_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp932", "cp949", "gb18030"),
)

Row = tuple[int, list[str]]


class Grid(NamedTuple):
    """Rows of cells, each with its line number. `rows` starts from the top on every call."""

    description: str
    rows: Callable[[], Iterator[Row]]


class Records(NamedTuple):
    """JSON values by line or place in their array. A broken line comes as its `ValueError`."""

    description: str
    values: Callable[[], Iterator[tuple[int, Any]]]


def check_size(size: int, limit: int = MAX_FILE_BYTES, what: str = "The file") -> None:
    if size > limit:
        raise Refusal(f"{what} is larger than {limit // MB} MB. Split it into several files.")


def open_file(path: Path, options: Options) -> Iterator[Grid | Records]:
    """The file's content: for a workbook, each sheet that could be meant."""
    try:
        if path.exists() and not path.is_file():
            raise Refusal(f"{path} is not an ordinary file.")
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None
    if signature in _WORKBOOK_SIGNATURES:
        yield from _sheets(path, options.sheet)
    else:
        yield _text(path, options.encoding or _encoding_of(path))


def cell_text(value: Any) -> str:
    """A workbook's or JSON's value as it would be typed."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)


def _encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        blocks = iter(partial(file.read, MB // 8), b"")
        first = next(blocks, b"")
        # Only accents tell encodings apart, and the first may be far down.
        sample = next((block for block in chain([first], blocks) if not block.isascii()), first)
    return chardet.detect(sample, include_encodings=_USUAL_ENCODINGS)["encoding"] or "utf-8"


def _lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    raise Refusal(f"Line {number} is longer than {MAX_LINE_LENGTH:,} characters.")
                yield line.removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise _not_text(encoding) from None


def _not_text(encoding: str) -> Refusal:
    return Refusal(
        f"The file is neither a workbook nor text in {encoding}. "
        "If it is text, name its encoding, as in --encoding cp1252."
    )


def _text(path: Path, encoding: str) -> Grid | Records:
    try:
        with path.open(encoding=encoding) as file:
            start = file.read(4096).lstrip("\ufeff").lstrip()
    except (UnicodeError, LookupError):
        raise _not_text(encoding) from None
    if _JSON_ARRAY_START.match(start):
        return _json_array(path, encoding)
    if start.startswith("{"):
        return Records("JSON Lines", lambda: _json_lines(_lines(path, encoding)))
    sample = list(islice(_lines(path, encoding), _SAMPLE_LINES))
    separator = max(_SEPARATORS, key=partial(_regularity, sample))
    doubt = (
        ""
        if encoding.lower().startswith(("utf", "ascii"))
        else " (if accents look wrong, use --encoding)"
    )
    return Grid(
        f"text in {encoding}{doubt}, separated by {_SEPARATORS[separator]}",
        lambda: _delimited(_lines(path, encoding), separator),
    )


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
                raise Refusal(f"Line {line} opens a quotation mark that is never closed.")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(
            f"Line {line} has a field longer than {MAX_FIELD_LENGTH:,} characters, "
            "or a quotation mark that is never closed."
        ) from None


def _json_lines(lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, read_json(line.rstrip())
            except NotJson as error:
                yield (
                    number,
                    ValueError(f"is not JSON: {str(error).replace('line 1 column', 'character')}"),
                )


def _json_array(path: Path, encoding: str) -> Records:
    check_size(path.stat().st_size, MAX_JSON_ARRAY_BYTES, "The JSON array")
    try:
        values = read_json(path.read_text(encoding).removeprefix("\ufeff"))
    except UnicodeError:
        raise _not_text(encoding) from None
    except NotJson as error:
        raise Refusal(f"The file is not valid JSON: {error}.") from None
    return Records("a JSON array, each item counted as a line", lambda: enumerate(values, 1))


def _sheets(path: Path, wanted: str) -> Iterator[Grid]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            check_size(unpacked, MAX_UNPACKED_BYTES, "The unpacked workbook")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = workbook.sheet_names
            chosen = [name for name in names if wanted.casefold() in ("", name.casefold())]
            if not chosen:
                raise Refusal(f"There is no sheet {wanted!r}. Choose from {', '.join(names)}.")
            for name in chosen:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start:
                    yield Grid(f"the sheet {name!r} of a workbook", partial(_sheet_rows, sheet))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(f"The file is not a readable xlsx or ods workbook: {error}") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    # Rows count from the top of the sheet, but cells from its first used column.
    margin = [""] * sheet.start[1]
    for line, values in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        cells = margin + [cell_text(getattr(value, "value", value)) for value in values]
        if max(map(len, cells)) > MAX_FIELD_LENGTH:
            raise Refusal(f"Line {line} has a field longer than {MAX_FIELD_LENGTH:,} characters.")
        yield line, cells
