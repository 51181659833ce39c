"""Checks a workbook's XML for two things that the library which reads workbooks does not tell.

A formula without a saved value would be read as empty or as 0. A stray cell far from the rest
would make the sheet too large to load.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO, TypeAlias
from xml.etree import ElementTree

from ratings.importing import limits
from ratings.importing.cells import SPREADSHEET_ERROR, UNCOMPUTED
from ratings.importing.xml_stream import elements
from ratings.messages.refusals import Refusal

#: By line and column, the text to read in place of what the reader gives.
Damage: TypeAlias = dict[int, dict[int, str]]
#: A cell's line, from 1, and its column, from 0.
_Place: TypeAlias = tuple[int, int]

#: A sheet is loaded as a full rectangle, so a large one must not be nearly empty.
_MOST_CELLS_UNCHECKED, _SPARSEST = 1_000_000, 30

_REFERENCE = re.compile(r"([A-Za-z]{1,3})([0-9]{1,9})")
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


@cache
def _index_of(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**n for n, letter in enumerate(reversed(letters))) - 1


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


@dataclass(slots=True)
class _Cell:
    line: int
    column: int
    depth: int
    is_text: bool
    has_formula: bool = False
    value: str | None = None


def _survey_xlsx(path: Path, part: str, name: str) -> Damage:
    damage: Damage = defaultdict(dict)
    filled, lowest, widest = 0, (0, 0), (0, 0)
    with zipfile.ZipFile(path) as archive, archive.open(part) as xml:
        # Programs that write formulas without computing them save a 0, and ask for this.
        settings = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}calcPr")
        is_stale = any(one.get("fullCalcOnLoad") in ("1", "true") for one in settings)
        for cell in _xlsx_cells(xml):
            if cell.value is None and not cell.has_formula:
                continue
            filled, place = filled + 1, (cell.line, cell.column)
            lowest, widest = max(lowest, place), place if cell.column > widest[1] else widest
            is_unsaved = not cell.value and not cell.is_text
            if cell.has_formula and (is_unsaved or (is_stale and cell.value in ("0", "0.0"))):
                damage[cell.line][cell.column] = UNCOMPUTED
    _refuse_stray_cell(name, filled, lowest, widest)
    return damage


def _xlsx_cells(xml: IO[bytes]) -> Iterator[_Cell]:
    """A row or a cell that does not say where it is follows the one before it."""
    cell, line, column = None, 0, -1
    for element in elements(iter(partial(xml.read, 2**16), b"")):
        if cell and element.depth > cell.depth:
            if element.name == "f":
                cell.has_formula = True
            elif element.name in ("v", "t"):
                cell.value = element.text.strip()
            continue
        if cell:
            yield cell
        cell, reference = None, element.attributes.get("r")
        if element.name == "row":
            line, column = _place_of(f"A{reference}")[0] if reference else line + 1, -1
        elif element.name == "c":
            own_line, column = _place_of(reference) if reference else (line, column + 1)
            is_text = element.attributes.get("t") in ("str", "inlineStr")
            cell = _Cell(own_line, column, element.depth, is_text)
    if cell:
        yield cell


def _place_of(reference: str) -> _Place:
    if not (parts := _REFERENCE.fullmatch(reference)):
        raise ElementTree.ParseError(f"{reference[:20]!r} is not a cell")
    return int(parts[2]), _index_of(parts[1].upper())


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
