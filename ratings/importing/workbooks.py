"""A workbook's sheets as rows of text."""

import zipfile
from collections.abc import Iterator
from datetime import date, time, timedelta
from functools import partial
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ratings.importing import limits
from ratings.importing.entries import Grid, Row
from ratings.importing.surveys import Damage, survey_of
from ratings.messages.message import Joined, Message
from ratings.messages.refusals import Refusal

#: A spreadsheet keeps 15 digits of a number.
_INEXACT = 1e15


def sheets(path: Path, wanted: str) -> Iterator[Grid]:
    """The sheet that is named, or else each one that is not hidden."""
    try:
        survey = survey_of(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = workbook.sheet_names
            chosen = [name for name in names if wanted.casefold() == name.casefold()]
            if wanted and not chosen:
                raise Refusal(
                    "no_such_sheet",
                    "There is no sheet {name!r}. Choose from {names}.",
                    name=wanted,
                    names=Joined(names),
                    field="sheet",
                )
            shown = [
                s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
            ]
            for name in chosen or shown:
                damage = survey(name) if survey else {}
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start:
                    description = _description(name, is_binary=not survey)
                    yield Grid(description, partial(_rows, sheet, damage), is_workbook=True)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError) as error:
        raise Refusal(
            "workbook_unreadable",
            "The file is not a readable xlsx or ods workbook: {why}",
            why=str(error),
        ) from None


def _description(sheet: str, *, is_binary: bool) -> Message:
    if not is_binary:
        return Message("read_as_sheet", "Read as the sheet {sheet!r} of a workbook.", sheet=sheet)
    return Message(
        "read_as_binary_sheet",
        "Read as the sheet {sheet!r} of a workbook in a binary format, where a formula without a "
        "saved value cannot be told from an empty cell or a 0. If a program wrote its formulas, "
        "save it as xlsx first.",
        sheet=sheet,
    )


def _rows(sheet: Any, damage: Damage) -> Iterator[Row]:
    # Rows count from the top of the sheet, but cells from its first used column.
    margin = [""] * sheet.start[1]
    beyond = repeat((), max(damage, default=0) - sheet.end[0] - 1)
    for line, values in zip(count(1), chain(sheet.iter_rows(preserve_errors=True), beyond)):
        cells = margin + [_text(getattr(value, "value", value)) for value in values]
        for index, text in damage.get(line, {}).items():
            cells += [""] * (index + 1 - len(cells))
            cells[index] = text
        if max(map(len, cells), default=0) > limits.MAX_FIELD_LENGTH:
            raise Refusal(
                "field_too_long_in_sheet",
                "Line {line} has a field longer than {most:,} characters.",
                line=line,
                most=limits.MAX_FIELD_LENGTH,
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
