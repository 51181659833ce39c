"""Checks a workbook's XML for two things that the library which reads workbooks does not tell.

A formula without a saved value would be read as empty or as 0. A stray cell far from the rest
would make the sheet too large to load.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import IO, TypeAlias
from xml.etree import ElementTree

from ratings.importing import limits
from ratings.importing.cells import SPREADSHEET_ERROR, UNCOMPUTED
from ratings.messages.refusals import Refusal

#: By line and column, the text to read in place of what the reader gives.
Damage: TypeAlias = dict[int, dict[int, str]]
#: A cell's line, from 1, and its column, from 0.
_Place: TypeAlias = tuple[int, int]

#: A sheet is loaded as a full rectangle, so a large one must not be nearly empty.
_MOST_CELLS_UNCHECKED, _SPARSEST = 1_000_000, 30

_CELL = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>")
_FORMULA = re.compile(
    _CELL + rb"([^>]*)><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</(?:\w+:)?f>)(?:<(?:\w+:)?v>([^<]*))?"
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


def survey_of(path: Path) -> Callable[[str], Damage] | None:
    """What gives a sheet's damage by its name, or None for a binary format, which has no XML."""
    if not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_size(unpacked, limits.MAX_UNPACKED_BYTES, "The unpacked workbook")
        if "xl/workbook.xml" in (members := archive.namelist()):
            parts = _xlsx_parts(archive)
            return lambda name: _survey_xlsx(path, parts[name], name) if name in parts else {}
        if "content.xml" in members:
            # Every sheet, and now, since the reader loads them all as it opens the file.
            with archive.open("content.xml") as xml:
                return defaultdict(dict, _survey_ods(xml)).__getitem__
    if "xl/workbook.bin" not in members:
        raise limits.not_read("a zip archive or a document, and no xlsx or ods workbook")
    return None


def _refuse_stray_cell(sheet: str, filled: int, lowest: _Place, widest: _Place) -> None:
    height, width = lowest[0], widest[1] + 1
    if height * width > max(_MOST_CELLS_UNCHECKED, _SPARSEST * filled):
        line, column = lowest if height > filled else widest
        raise Refusal(
            "stray_cell",
            "The sheet {sheet!r} has a stray cell at {column}{line}, far from the "
            "rest. Delete it, or save the sheet as CSV.",
            sheet=sheet,
            column=_letters_of(column),
            line=line,
        )


def _index_of(letters: bytes) -> int:
    return sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters[:3]))) - 1


def _letters_of(index: int) -> str:
    return (_letters_of(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def _xlsx_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is."""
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


def _survey_xlsx(path: Path, part: str, name: str) -> Damage:
    damage: Damage = defaultdict(dict)
    filled, lowest, widest = 0, (0, 0), (0, 0)
    with zipfile.ZipFile(path) as archive, archive.open(part) as xml:
        # Programs that write formulas without computing them save a 0, and ask for this.
        is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        rest = b""
        for block in iter(partial(xml.read, limits.MB), b""):
            rows, end, rest = (rest + block).rpartition(b"row>")
            if cells := _FILLED.findall(rows + end):
                filled += len(cells)
                columns = [(int(line), _index_of(c)) for c, line in dict(cells).items()]
                lowest, widest = max(lowest, *columns), max(widest, *columns, key=itemgetter(1))
            for cell in _FORMULA.finditer(rows) if b"f>" in rows else ():
                is_text = b't="str"' in cell[3]
                if (not cell[4] and not is_text) or (is_stale and cell[4] == b"0"):
                    damage[int(cell[2])][_index_of(cell[1])] = UNCOMPUTED
    _refuse_stray_cell(name, filled, lowest, widest)
    return damage


def _survey_ods(xml: IO[bytes]) -> Iterator[tuple[str, Damage]]:
    """Each sheet's name and damage. One element may stand for a run of like rows, or of cells."""
    damage: Damage = defaultdict(dict)
    line, filled, lowest, widest = 0, 0, (0, 0), (0, 0)
    for _, element in ElementTree.iterparse(xml):
        if element.tag == f"{_TABLE}table-row":
            first, line = line + 1, line + _repeats(element, "rows")
            column = -1
            for cell in element:
                start, column = column + 1, column + _repeats(cell, "columns")
                if text := _ods_damage(cell):
                    if (line, column) != (first, start):
                        raise Refusal(
                            "failed_formulas",
                            "The formulas from {column}{line} on have failed, or "
                            "have no saved value. Open the workbook, mend them and save it.",
                            column=_letters_of(start),
                            line=first,
                        )
                    damage[line][column] = text
                if text or f"{_OFFICE}value-type" in cell.attrib:
                    filled += (line - first + 1) * (column - start + 1)
                    lowest = line, column
                    widest = lowest if column > widest[1] else widest
            element.clear()
        elif element.tag == f"{_TABLE}table":
            name = element.get(f"{_TABLE}name", "")
            _refuse_stray_cell(name, filled, lowest, widest)
            yield name, damage
            damage = defaultdict(dict)
            line, filled, lowest, widest = 0, 0, (0, 0), (0, 0)


def _repeats(element: ElementTree.Element, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}-repeated", "1")
    if not re.fullmatch(r"[0-9]{1,9}", count):
        raise ElementTree.ParseError(f"{count[:20]!r} is not a number of {what}")
    return int(count)


def _ods_damage(cell: ElementTree.Element) -> str | None:
    """A formula that failed or was never computed would be read as empty, or as a 0."""
    is_marked = cell.get(f"{_CALC}value-type") == "error"  # its text is in the user's language
    if not is_marked and f"{_TABLE}formula" not in cell.attrib:
        return None
    if not is_marked and not len(cell):  # it shows nothing
        is_valued = f"{_OFFICE}value-type" in cell.attrib and cell.get(f"{_OFFICE}value") != "0"
        return None if is_valued else UNCOMPUTED
    if SPREADSHEET_ERROR.fullmatch(shown := "".join(cell.itertext())):
        return shown
    return "#ERROR!" if is_marked or re.fullmatch(r"Err:\d+", shown) else None
