"""A workbook's sheets as rows of text."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, time, timedelta
from functools import partial
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ratings.errors import Refusal
from ratings.importing import limits
from ratings.importing.cells import UNCOMPUTED
from ratings.importing.entries import Grid, Row

#: A spreadsheet keeps 15 digits of a number.
_INEXACT = 1e15
#: A sheet is loaded as a full rectangle, so a large one must not be nearly empty.
_MOST_CELLS_UNCHECKED, _SPARSEST = 1_000_000, 30

_CELL = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>")
_FORMULA = re.compile(
    _CELL + rb"([^>]*)><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</(?:\w+:)?f>)(?:<(?:\w+:)?v>([^<]*))?"
)


def sheets(path: Path, wanted: str) -> Iterator[Grid]:
    """The sheet that is named, or else each one that is not hidden."""
    try:
        parts = _parts(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = workbook.sheet_names
            chosen = [name for name in names if wanted.casefold() == name.casefold()]
            if wanted and not chosen:
                raise Refusal(f"There is no sheet {wanted!r}. Choose from {', '.join(names)}.")
            shown = [
                s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
            ]
            for name in chosen or shown:
                uncomputed = _survey(path, parts[name], name) if name in parts else {}
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start:
                    rows = partial(_rows, sheet, uncomputed)
                    yield Grid(f"the sheet {name!r} of a workbook", rows, is_workbook=True)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError) as error:
        raise Refusal(f"The file is not a readable xlsx or ods workbook: {error}") from None


def _parts(path: Path) -> dict[str, str]:
    """Where in an xlsx archive each sheet is."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_size(unpacked, limits.MAX_UNPACKED_BYTES, "The unpacked workbook")
        if "xl/workbook.xml" not in (members := archive.namelist()):
            if not {"content.xml", "xl/workbook.bin"} & set(members):
                raise limits.not_read("a zip archive or a document, and no xlsx or ods workbook")
            return {}
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{part}"))
            for part in ("workbook.xml", "_rels/workbook.xml.rels")
        )
    targets = {link.get("Id"): re.sub("^(/?xl/)?", "xl/", link.get("Target", "")) for link in links}
    return {
        sheet.get("name", ""): targets[link]
        for sheet in book.iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _survey(path: Path, part: str, name: str) -> dict[int, list[int]]:
    """By line, the columns whose formulas have no saved value. It refuses a stray far cell."""
    uncomputed = defaultdict(list)
    filled, lowest, widest = 0, (0, b"A"), (1, b"A", 0)
    with zipfile.ZipFile(path) as archive, archive.open(part) as xml:
        # Programs that write formulas without computing them save a 0, and ask for this.
        is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        rest = b""
        for block in iter(partial(xml.read, limits.MB), b""):
            rows, end, rest = (rest + block).rpartition(b"row>")
            if cells := _FILLED.findall(rows + end):
                filled += len(cells)
                lowest = max(lowest, (int(cells[-1][1]), cells[-1][0]))
                widest = max(widest, *((len(c), c, int(n)) for c, n in dict(cells).items()))
            for cell in _FORMULA.finditer(rows) if b"f>" in rows else ():
                is_text = b't="str"' in cell[3]
                if (not cell[4] and not is_text) or (is_stale and cell[4] == b"0"):
                    uncomputed[int(cell[2])].append(_index_of(cell[1]))
    height, width = lowest[0], _index_of(widest[1]) + 1
    if height * width > max(_MOST_CELLS_UNCHECKED, _SPARSEST * filled):
        column, line = (lowest[1], height) if height > filled else widest[1:]
        raise Refusal(
            f"The sheet {name!r} has a stray cell at {column.decode()}{line}, far from the rest. "
            "Delete it, or save the sheet as CSV."
        )
    return uncomputed


def _index_of(letters: bytes) -> int:
    return sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters[:3]))) - 1


def _rows(sheet: Any, uncomputed: dict[int, list[int]]) -> Iterator[Row]:
    # Rows count from the top of the sheet, but cells from its first used column.
    margin = [""] * sheet.start[1]
    beyond = repeat((), max(uncomputed, default=0) - sheet.end[0] - 1)
    for line, values in zip(count(1), chain(sheet.iter_rows(preserve_errors=True), beyond)):
        cells = margin + [_text(getattr(value, "value", value)) for value in values]
        for index in uncomputed.get(line, ()):
            cells += [""] * (index + 1 - len(cells))
            cells[index] = UNCOMPUTED
        if max(map(len, cells), default=0) > limits.MAX_FIELD_LENGTH:
            raise Refusal(
                f"Line {line} has a field longer than {limits.MAX_FIELD_LENGTH:,} characters."
            )
        yield line, cells


def _text(value: Any) -> str:
    """A value as it would be typed."""
    if isinstance(value, float | int) and abs(value) >= _INEXACT:
        return f"{value:.5E}"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
