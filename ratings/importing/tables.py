"""A table of results, as a club or an office keeps one, read into entries."""

import re
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice, pairwise
from typing import Any

from ratings.engine.memo import Memo
from ratings.engine.vocabulary import Result
from ratings.errors import Refusal
from ratings.importing import cells
from ratings.importing.cells import DRAWN, FIRST_WON, SECOND_WON, Ending
from ratings.importing.columns import ROLES, Layout, squash
from ratings.importing.dates import Calendar, read_clock
from ratings.importing.entries import BadRow, Entry, Reading, SharedEntrants
from ratings.importing.files import Row
from ratings.importing.identity import OPENING_ROWS, make_ids
from ratings.importing.options import DATE_ORDERS, Options
from ratings.matches.schema import RESERVED_IDS

_TOTALS = {"total", "totals", "sum", "grand total", "subtotal", "average"}
_OTHERWISE_SEPARATED = re.compile(r"([,;\t|])\S.*\1\S")


class _BadCell(Exception):  # noqa: N818
    def __init__(self, role: str, cause: str) -> None:
        self.role, self.cause = role, cause


def _memo(role: str, read: Callable[[Any], Any]) -> Memo:
    def blaming(text: Any) -> Any:
        try:
            return read(text)
        except ValueError as error:
            raise _BadCell(role, str(error)) from None

    return Memo(blaming)


class TableReader:
    def __init__(
        self, rows: Callable[[], Iterator[Row]], layout: Layout, options: Options, now: datetime
    ) -> None:
        self._all_rows, self._layout, self._options = rows, layout, options
        has = layout.columns
        self._sides = layout.sides
        self._has_sides = "player1" in self._sides
        self._side_headers = tuple(layout.headers[has[role]].strip() for role in self._sides)
        if "date" not in has and not options.date and "time" in has:
            self._take_time_as_date()
        if "date" not in has and not options.date:
            raise Refusal(
                "Found no column of dates. Name it, as in --column date=1, or rate the rows in "
                "their order on one day, as in --date 2025-03-01."
            )
        # Every row is given an empty last cell, which stands in for the columns that it lacks.
        self._at = dict.fromkeys(ROLES, -1) | has
        if "handicap2" not in has and "handicap1" in has and self._is_shared("handicap1"):
            self._at["handicap2"] = has["handicap1"]

        self._calendar = Calendar(self._dates, options.date_order, now.year)
        self._moments = _memo("date", lambda written: self._calendar.moment(*written))
        self._clocks = _memo("time", read_clock)
        self._first_names, self._second_names = (_memo(r, cells.read_name) for r in self._sides)
        self._tidied = Memo(cells.tidy)
        self._winners = _memo("winner", self._read_winner)
        self._results = _memo("result", cells.read_result)
        self._draws = Memo(cells.says_draw)
        self._unplayed = Memo(cells.is_unplayed)
        self._placeholders = Memo(cells.is_placeholder)
        self._scores = [_memo(role, cells.read_score) for role in ("score1", "score2")]
        self._handicaps = [_memo(role, cells.read_handicap) for role in ("handicap1", "handicap2")]
        self._kinds = _memo("kind", cells.read_kind)
        unit = layout.duration_unit_seconds if "duration" in has else 1
        self._durations = _memo("duration", partial(cells.read_duration, unit_seconds=unit))
        self._shared_entrants = SharedEntrants()

    def read(self) -> Reading:
        reading = Reading(has_typed_names=True, has_made_ids="id" not in self._layout.columns)
        width, at = len(self._layout.headers), self._at
        first, second = (at[role] for role in self._sides)
        passed_over = []
        for line, row in self._rows():
            if len(row) > width and "".join(row[width:]).strip():
                cause = "has more cells than the header: is there a separator inside a name?"
                reading.bad_rows.append(BadRow(line, str(width + 1), cause))
                continue
            row += [""] * max(1, width + 1 - len(row))
            try:
                entry = self._entry(line, row)
            except _BadCell as bad:
                if not self._is_decoration(row):
                    reading.bad_rows.append(BadRow(line, self._label(bad.role), bad.cause))
                    self._note_placeholders(reading, line, row[first], row[second])
                elif "".join(row).strip():
                    passed_over.append(line)
                continue
            if entry is None:
                reading.fixtures += 1
                continue
            reading.entries.append(entry)
            self._note_placeholders(reading, line, row[first], row[second])
            if len(reading.opening) < OPENING_ROWS:
                written = [row[at["date"]], *(side.player + side.result for side in entry.entrants)]
                reading.opening.append(zlib.crc32(cells.tidy(" ".join(written)).encode()))

        reading.notes = list(self._notes(passed_over))
        if _is_newest_first(reading.entries):
            reading.entries.reverse()
            reading.notes.append("The newest row is first, so the file is read from the bottom.")
        if reading.has_made_ids:
            make_ids(reading.entries)
        return reading

    def _note_placeholders(self, reading: Reading, line: int, first: str, second: str) -> None:
        if self._placeholders[first] or self._placeholders[second]:
            reading.placeholders[line] = [
                name.strip() for name in (first, second) if self._placeholders[name]
            ]

    def _entry(self, line: int, row: list[str]) -> Entry | None:
        at = self._at
        first = self._first_names[row[at[self._sides[0]]]]
        second = self._second_names[row[at[self._sides[1]]]]
        if not first or not second:
            if _OTHERWISE_SEPARATED.search(row[0]) and not any(row[1:]):
                raise _BadCell("", "has another separator than the header")
            if self._is_decoration(row) or not self._lacks_result(row):
                raise _BadCell(self._sides[bool(first)], "has no name")
            return None
        if (first, second) == self._side_headers:
            raise _BadCell(self._sides[0], "repeats the header")
        ending = self._ending(row, first, second)
        if ending is None:
            return None
        if clock := row[at["time"]].strip():
            self._clocks[clock]
        day = row[at["date"]] if at["date"] >= 0 else self._options.date
        handicaps = (
            self._handicaps[0][row[at["handicap1"]]],
            self._handicaps[1][row[at["handicap2"]]],
        )
        sides = (
            self._shared_entrants[first, ending[0], handicaps[0]],
            self._shared_entrants[second, ending[1], handicaps[1]],
        )
        return Entry(
            self._read_id(row[at["id"]]) if at["id"] >= 0 else "",
            self._moments[day, clock],
            self._kinds[row[at["kind"]]],
            self._durations[row[at["duration"]]],
            False,
            sides,
            line,
        )

    def _ending(self, row: list[str], first: str, second: str) -> Ending | None:
        """A named winner outranks a result, and a result outranks the scores."""
        at = self._at
        result = row[at["result"]]
        if not self._has_sides:
            if self._unplayed[first] and self._unplayed[second]:
                return None
            if self._tidied[first] in ("draw", "tie") or self._tidied[second] in ("draw", "tie"):
                raise _BadCell("winner", "does not say who played this draw")
            return DRAWN if self._draws[result] else FIRST_WON
        winner = row[at["winner"]]
        if winner and (ending := self._named(winner, first, second) or self._winners[winner]):
            return ending
        scores = row[at["score1"]], row[at["score2"]]
        if result:
            # A result of 1 is a win, even where players go by numbers.
            named = None if result.strip().isdecimal() else self._named(result, first, second)
            try:
                if ending := named or self._results[result]:
                    return ending
            except _BadCell:
                if not all(scores):
                    raise
                if cells.is_cut_short(result):
                    return self._results[f"{scores[0]}-{scores[1]} {result}"]
        one, other = self._scores[0][scores[0]], self._scores[1][scores[1]]
        if one is None and other is None:
            return None
        if one is None or other is None:
            raise _BadCell("score1" if one is None else "score2", "has no score, but its rival has")
        return cells.higher_wins(one, other)

    def _named(self, text: str, first: str, second: str) -> Ending | None:
        name = self._tidied[text]
        if name == self._tidied[first]:
            return FIRST_WON
        return SECOND_WON if name == self._tidied[second] else None

    def _read_winner(self, text: str) -> Ending | None:
        for role, ending in zip(self._sides, (FIRST_WON, SECOND_WON), strict=True):
            if squash(text) and squash(text) == squash(self._layout.headers[self._at[role]]):
                return ending
        return cells.read_winner(text)

    @staticmethod
    def _read_id(text: str) -> str:
        try:
            if (match_id := text.strip()) in ("", *RESERVED_IDS):
                raise ValueError("needs an ID, or --column id=none")
            return cells.read_text(match_id)
        except ValueError as error:
            raise _BadCell("id", str(error)) from None

    def _lacks_result(self, row: list[str]) -> bool:
        outcome = ("result", "score1", "score2", "winner", "loser")
        return all(self._unplayed[row[self._at[role]]] for role in outcome)

    def _is_decoration(self, row: list[str]) -> bool:
        """Whether a row is empty, a heading, a total or the header again."""
        filled = [cell.strip() for cell in row if cell.strip()]
        if len(filled) == 1:
            has_played = any((filled[0], result, 1.0) in self._shared_entrants for result in Result)
            return not has_played and not _OTHERWISE_SEPARATED.search(filled[0])
        if not filled or cells.tidy(filled[0]).rstrip(":") in _TOTALS:
            return True
        names = tuple(row[self._at[role]].strip() for role in self._sides)
        if any(names):
            return names == self._side_headers
        return not row[self._at["date"]].strip() and self._lacks_result(row)

    def _rows(self) -> Iterator[Row]:
        return (row for row in self._all_rows() if row[0] > self._layout.header_line)

    def _dates(self) -> Iterator[tuple[int, str]]:
        index = self._at["date"]
        if index < 0:
            return iter([(0, self._options.date)])
        return ((line, row[index]) for line, row in self._rows() if len(row) > index)

    def _take_time_as_date(self) -> None:
        """A lone "Time" column may hold whole timestamps."""
        columns = self._layout.columns
        index = columns["time"]
        if any(len("".join(row[index : index + 1])) > 12 for _, row in islice(self._rows(), 20)):
            columns["date"] = columns.pop("time")

    def _is_shared(self, role: str) -> bool:
        return squash(self._layout.label(role)) == "handicap"

    def _label(self, role: str) -> str:
        return self._layout.label(role) if role in self._layout.columns else ""

    def _notes(self, passed_over: list[int]) -> Iterator[str]:
        layout = self._layout
        roles = ", ".join(f"{r}={layout.label(r)!r}" for r in ROLES if r in layout.columns)
        header = f"header on line {layout.header_line}" if any(layout.headers) else "no header"
        yield f"Columns ({header}): {roles}."
        if ignored := layout.describe_ignored():
            yield f"Columns ignored: {ignored}."
        if "kind" not in layout.columns and layout.ignores_a_type:
            yield "Every match is taken as ranked. If a column says otherwise, add --column kind=N."
        if self._options.date and "date" in layout.columns:
            yield "The file has its own dates, so --date is not used."
        if self._calendar.order:
            yield f"Dates have the {DATE_ORDERS[self._calendar.order]}."
        if passed_over:
            lines = ", ".join(map(str, passed_over[:10])) + (", …" if passed_over[10:] else "")
            yield f"Lines passed over as headings or totals: {lines}."


def _is_newest_first(entries: list[Entry]) -> bool:
    """Whether time runs backwards, give or take a few rows out of place."""
    rises = falls = 0
    for before, after in pairwise(entry.ended_at or 0 for entry in entries):
        rises += before < after
        falls += before > after
    return falls > 3 * rises
