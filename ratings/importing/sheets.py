"""Which sheet of a workbook to read, when the user has named none."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ratings.importing.cells import is_unplayed
from ratings.importing.columns import Layout, find_layout
from ratings.importing.dates import looks_like_a_date
from ratings.importing.entries import Row
from ratings.importing.options import Options
from ratings.importing.questions import Question
from ratings.messages.message import Joined, Message, Setting
from ratings.messages.refusals import Refusal

_OUTCOMES = ("winner", "result", "score1", "place", "points", "finishers")


class Sheet(NamedTuple):
    name: str
    #: Its first rows that are not empty.
    top: list[Row]


def refuse_several_logs(sheets: Sequence[Sheet], options: Options) -> None:
    """The first sheet with results may be only a summary of another, or one season of several."""
    read = next((sheet for sheet in sheets if _has_results(sheet, options)), None)
    if not read:
        return
    logs = [
        sheet
        for sheet in sheets
        if sheet is read or _has_results(sheet, Options()) or _is_log_beside(sheet, read)
    ]
    if logs[1:]:
        longest = max(logs, key=lambda sheet: len(sheet.top)).name
        message = Message(
            "several_sheets",
            "The sheets {names} all look like results, and only one is read. "
            "Name it, as in {example}.",
            names=Joined([repr(sheet.name) for sheet in logs]),
            example=Setting("sheet", longest),
        )
        raise Question.guessing(message, Options(sheet=longest))


def _layout_of(sheet: Sheet, options: Options) -> Layout | None:
    with suppress(Refusal):
        return find_layout(sheet.top, options) if sheet.top else None
    return None


def _has_results(sheet: Sheet, options: Options) -> bool:
    if not (layout := _layout_of(sheet, options)):
        return False
    indexes = [index for role in _OUTCOMES for index in layout.columns.get(role, ())]
    rows = (row for line, row in sheet.top if line > layout.header_line)
    return any(not is_unplayed(row[n]) for row in rows for n in indexes if n < len(row))


def _is_log_beside(sheet: Sheet, read: Sheet) -> bool:
    """Whether its dated rows have numbers, and name the other sheet's players again and again."""
    dated = [row for _, row in sheet.top if any(map(looks_like_a_date, row))]
    scored = [row for row in dated if any(re.fullmatch(r"\d+([-:.]\d+)?", cell) for cell in row)]
    known = {cell for _, row in read.top for cell in row if re.match(r"[^\W\d]", cell)}
    named = Counter(cell for row in scored for cell in row if cell in known)
    is_of_ratings = _layout_of(sheet, Options(holds_ratings=True))
    return sum(count > 1 for count in named.values()) > 1 and not is_of_ratings
