"""Reads what every table of results has. A subclass in `layouts` reads who played and won."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any

from ratings.engine.memo import Memo
from ratings.importing import cells, statuses
from ratings.importing.bad_rows import BadRow, cause_of
from ratings.importing.columns import Layout
from ratings.importing.dates import Calendar, read_clock
from ratings.importing.entries import Entry, Grid, Reading, Row, SeatShape, SharedEntrants
from ratings.importing.headers import ROLES
from ratings.importing.identity import OPENING_ROWS, make_ids
from ratings.importing.ignored import IgnoredColumns
from ratings.importing.languages import translate_headers
from ratings.importing.options import (
    DATE_ORDERS,
    Options,
    column_field,
    column_setting,
)
from ratings.importing.ordering import put_in_order
from ratings.importing.outcomes import ABSENT
from ratings.importing.tools.items import Skipped
from ratings.importing.words import DIGITS, Words, ask_about_letters, is_letter, is_word
from ratings.matches.checked import NO_DETAILS, Details, Entrant
from ratings.messages.message import Invalid, Joined, Message, Named, Setting
from ratings.messages.refusals import Refusal

#: A row's entrants, their shapes, and its score as text.
Seating = tuple[tuple[Entrant, ...], tuple[SeatShape, ...], str | None]

_OTHERWISE_SEPARATED = re.compile(r"([,;\t|])\S.*\1\S")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_SAMPLE_ROWS = 50
_MOST_UNKNOWN_WORDS = 20
_EXAMPLE_DATE = Setting("date", "2025-03-01")
_DATE = Named("date")

NO_NAME = Message("cell_without_name", "has no name")
_TOO_WIDE = Message(
    "row_too_wide", "has more cells than the header: is there a separator inside a name?"
)
_OTHER_SEPARATOR = Message("row_with_other_separator", "has another separator than the header")


class BadCell(Exception):  # noqa: N818
    """`column` is a role, or a column's index."""

    #: The cell, if it is a word to which the user could give a meaning.
    word = ""

    def __init__(self, column: str | int, cause: Message) -> None:
        self.column, self.cause = column, cause


def blaming(column: str | int, read: Callable[[Any], Any]) -> Memo:
    """Remembers what `read` makes of each cell, and blames its errors on the column."""

    def blame(text: Any) -> Any:
        try:
            return read(text)
        except ValueError as error:
            cause = cause_of(cells.uncomputed() if cells.UNCOMPUTED in text else error)
            raise BadCell(column, cause) from None

    return Memo(blame)


class TableReader:
    def __init__(self, grid: Grid, layout: Layout, options: Options, now: datetime) -> None:
        self._grid, self._layout, self._options = grid, layout, options
        self._reading = Reading(has_typed_names=True, has_made_ids="id" not in layout.columns)
        has = layout.columns
        if "date" not in has and not options.date and "time" in has:
            self._take_time_as_date()
        if "date" not in has and not options.date:
            raise Refusal(
                "no_date_column",
                "Found no column of dates. Name it, as in {column_example}, or rate the rows in "
                "their order on one day, as in {date_example}.",
                column_example=column_setting("date", 1),
                date_example=_EXAMPLE_DATE,
                column=Named(column_field("date")),
                option=_DATE,
                field="date",
            )
        # Every row is given an empty last cell, which stands in for the columns that it lacks.
        self._at = dict.fromkeys(ROLES, -1) | {role: indexes[0] for role, indexes in has.items()}
        self._calendar = Calendar(self._dates, options.date_order, now.year)
        self._moments = blaming("date", self._read_moment)
        self._clocks = blaming("time", read_clock)
        self._names = Memo[int, Memo](lambda index: blaming(index, cells.read_name))
        self._tidied = Memo(cells.tidy)
        self._unplayed = Memo(cells.is_unplayed)
        self._placeholders = Memo(cells.is_placeholder)
        self._kinds = blaming("kind", cells.read_kind)
        self._durations = blaming("duration", self._duration_reader())
        self._details = Memo[tuple, Details](_details)
        self._entrants = SharedEntrants()
        self._shared = Memo[tuple, tuple](lambda value: value)
        #: For each entry, its round and its number as written, if the table has either.
        self._turns: list[tuple] = []
        self._language, self._translated = translate_headers(layout.headers)
        self._words = Words(options.words, self._language)
        self._is_absent = Memo[str, bool](lambda cell: self._words.in_english(cell) == ABSENT)
        self._is_left_out = Memo[str, bool](
            lambda cell: statuses.leaves_out(layout.name("status"), self._words.in_english(cell))
        )
        self._ignored = IgnoredColumns(layout, options, self._words)
        self._doubtful_letters = Memo(self._find_doubtful_letters)
        # Earlier releases ignored a column of times whose header is not English.
        self._is_newly_timed = (
            self._at["time"] in self._translated and "time" not in options.columns
        )
        #: The current row's seating as earlier releases read it, if that was otherwise.
        self._earlier_seating: Seating | None = None
        #: The words that made rows bad. They outlive a refusal, so that a form can ask about them.
        self.unknown_words: dict[str, None] = {}
        self._prepare()

    def _prepare(self) -> None:
        raise NotImplementedError

    def _seating(self, row: list[str]) -> Seating | None:
        """None for a match that is not yet played."""
        raise NotImplementedError

    def _take(self, line: int, row: list[str]) -> None:
        if seating := self._seating(row):
            entry = self._add(line, row, seating)
            self._ignored.see(line, row, entry, entry.entrants[0].player)
        else:
            self._reading.fixtures += 1

    def _leave_out(self, row: list[str]) -> None:
        self._reading.skipped[Skipped.BY_STATUS.value] += 1

    def _drop(self, lines: set[int]) -> None:
        """Take out the entries that start on these lines."""
        if lines:
            entries = self._reading.entries
            turns = zip(self._turns, entries, strict=False)
            self._turns = [turn for turn, entry in turns if entry.line not in lines]
            self._reading.entries = [entry for entry in entries if entry.line not in lines]

    def _refuse(self, line: int, row: list[str], bad: BadCell) -> None:
        self._reading.bad_rows.append(BadRow(line, self._label(bad.column), bad.cause))
        if bad.word and len(self.unknown_words) < _MOST_UNKNOWN_WORDS:
            self.unknown_words[bad.word] = None

    def _finish(self) -> None:
        """Called after the last row."""

    def read(self) -> Reading:
        reading, width = self._reading, len(self._layout.headers)
        passed_over, status = [], self._at["status"]
        for line, row in self._rows():
            row += [""] * max(1, width + 1 - len(row))
            self._earlier_seating = None
            try:
                if (row[width] or len(row) > width + 1) and "".join(row[width:]).strip():
                    raise BadCell(width, _TOO_WIDE)
                if status >= 0 and self._is_left_out[row[status]]:
                    self._leave_out(row)
                else:
                    self._take(line, row)
            except BadCell as bad:
                if not self._is_decoration(row):
                    is_whole = _OTHERWISE_SEPARATED.search(row[0]) and not any(row[1:])
                    self._refuse(line, row, BadCell("", _OTHER_SEPARATOR) if is_whole else bad)
                elif "".join(row).strip():
                    passed_over.append(line)
        self._finish()
        self._ignored.ask(reading.entries)
        reading.notes[:0] = self._layout.notes()
        reading.notes += self._notes(passed_over)
        put_in_order(reading, self._turns)
        if reading.has_made_ids and reading.earlier:
            # Equal rows are numbered in turn, and a row that is read as before keeps its number.
            changed = [
                reading.earlier[e.line] for e in reading.entries if e.line in reading.earlier
            ]
            make_ids([e for e in reading.entries if e.line not in reading.earlier] + changed)
        if reading.has_made_ids:
            make_ids(reading.entries)
        return reading

    def _add(self, line: int, row: list[str], seating: Seating) -> Entry:
        at, reading = self._at, self._reading
        entrants, shapes, score_text = seating
        if clock := row[at["time"]].strip():
            self._clocks[clock]
        entry = Entry(
            self._read_id(row[at["id"]]) if at["id"] >= 0 else "",
            self._moments[row[at["date"]], clock],
            self._kinds[row[at["kind"]]],
            self._durations[row[at["duration"]]],
            False,
            entrants,
            line,
            shapes,
            details=self._details[score_text, row[at["event"]]],
        )
        reading.entries.append(entry)
        is_newly_timed = clock and (
            self._is_newly_timed or (self._grid.has_new_local_times and clock[-1] != "Z")
        )
        if self._earlier_seating or is_newly_timed:
            entrants, shapes, _ = self._earlier_seating or seating
            ended_at = self._moments[row[at["date"]], "" if is_newly_timed else clock]
            reading.earlier[line] = replace(
                entry, ended_at=ended_at, entrants=entrants, shapes=shapes
            )
        if at["round"] >= 0 or at["number"] >= 0:
            self._turns.append(self._shared[row[at["round"]], row[at["number"]]])
        if len(reading.opening) < OPENING_ROWS:
            written = [
                row[at["date"]],
                *(e.player + e.result.replace(ABSENT, "abandoned") for e in entrants),
            ]
            reading.opening.append(zlib.crc32(cells.tidy(" ".join(written)).encode()))
        return entry

    def _reading_words(self, column: str | int, read: Callable[[str], Any]) -> Memo:
        """As `blaming`, for a column that may hold a club's own words."""
        blamed = blaming(column, read)

        def read_word(text: str) -> Any:
            if column in ("result", "winner") and (is_letter(text) or text.strip() in DIGITS):
                self._ask_if_doubtful(text.strip().lower(), column)
            try:
                return blamed[self._words.in_english(text)]
            except BadCell as bad:
                bad.word = text.strip() if is_word(text) else ""
                raise

        return Memo(read_word)

    def _ask_if_doubtful(self, letter: str, role: str) -> None:
        if letter in (letters := self._doubtful_letters[role]):
            self.unknown_words |= dict.fromkeys(map(str.upper, letters))
            raise ask_about_letters(letters, self._layout.label(role), self._language)

    def _find_doubtful_letters(self, role: str) -> list[str]:
        column = {cell for _, cell in self._column(role)}
        if role == "result" and (digits := self._words.doubtful_digits(column)):
            return digits
        return self._words.doubtful_letters(
            column,
            is_english=self._at[role] not in self._translated,
            has_foreign_headers=bool(self._translated),
        )

    def _read_score(self, text: str) -> float | None:
        if _THOUSANDS.fullmatch(text.strip()) and self._has_doubtful_thousands:
            raise Invalid(
                "cell_with_doubtful_point",
                "{cell!r} may have thousands or decimals: write it without the point, or with "
                "another number of decimals",
                cell=cells.excerpt(text),
            )
        return cells.read_score(text)

    @cached_property
    def _has_doubtful_thousands(self) -> bool:
        """Beside 950, a score of 1.200 may be the higher. Beside 2.5 it is not."""
        has = self._layout.columns
        indexes = [n for role in ("score1", "score2", "points") for n in has.get(role, ())]
        scores = {row[n].strip() for _, row in self._rows() for n in indexes if n < len(row)}
        dotted = (score for score in scores if "." in score)
        return all(map(_THOUSANDS.fullmatch, dotted)) and any(
            re.fullmatch(r"\d{3}", score) for score in scores
        )

    def _once_each(self, side: list[str]) -> list[str]:
        """One name in both seats of a side is one player alone."""
        if len(side) < 2:
            return side
        names: dict[str, str] = {}
        for name in side:
            names.setdefault(self._tidied[name], name)
        return list(names.values())

    def _entrant(self, name: str, result: str, handicap: float = 1.0) -> Entrant:
        return self._entrants[name, result, handicap, None, self._options.ai_level]

    def _names_in(self, row: list[str], indexes: Sequence[int], separator: str) -> list[str]:
        """Everybody in these columns. A dash or the like is an empty seat."""
        names = [
            self._names[index][part]
            for index in indexes
            for part in (row[index].split(separator) if separator else (row[index],))
        ]
        return [name for name in names if name and not self._placeholders[name]]

    def _sample(self, role: str) -> list[str]:
        indexes = self._layout.columns.get(role, ())
        rows = (row for _, row in islice(self._rows(), _SAMPLE_ROWS))
        return [row[n] for row in rows for n in indexes if n < len(row) and row[n].strip()]

    def _is_decoration(self, row: list[str]) -> bool:
        """Whether a row is empty, a heading, a total or the header again."""
        filled = [cell.strip() for cell in row if cell.strip()]
        if len(filled) == 1:
            has_played = any(
                (filled[0], result, 1.0, None, self._options.ai_level) in self._entrants
                for result in ("win", "loss", "draw", "")
            )
            return not has_played and not _OTHERWISE_SEPARATED.search(filled[0])
        if not filled or cells.is_total(filled[0]):
            return True
        return filled == [header.strip() for header in self._layout.headers if header.strip()]

    def _rows(self) -> Iterator[Row]:
        return (row for row in self._grid.rows() if row[0] > self._layout.header_line)

    def _column(self, role: str) -> Iterator[tuple[int, str]]:
        index = self._layout.columns[role][0]
        return ((line, row[index]) for line, row in self._rows() if len(row) > index)

    def _dates(self) -> Iterator[tuple[int, str]]:
        yield 0, self._options.date
        if "date" in self._layout.columns:
            yield from self._column("date")

    def _read_moment(self, written: tuple[str, str]) -> int:
        day, clock = written
        if len(day) < 11 and cells.is_undated(day) and not (day := self._options.date):
            raise Invalid(
                "row_without_date",
                "has no date. Give such rows one, as in {example}",
                example=_EXAMPLE_DATE,
                option=_DATE,
            )
        return self._calendar.moment(day, clock)

    def _take_time_as_date(self) -> None:
        """A lone "Time" column may hold whole timestamps."""
        if any(len(cell) > 12 for cell in self._sample("time")):
            self._layout.columns["date"] = self._layout.columns.pop("time")

    def _duration_reader(self) -> Callable[[str], float | None]:
        header, clock = self._layout.name("duration"), self._options.duration_clock
        unit = 60 if re.search("min|(duration|length|time)m$", header) else 1
        clock = clock or ("h:mm" if header.endswith("hmm") else "")
        if header and not clock and self._grid.is_workbook:
            cells.refuse_doubtful_clocks(self._column("duration"))
        return partial(cells.read_duration, unit_seconds=unit, clock=clock)

    @staticmethod
    def _read_id(text: str) -> str:
        try:
            return cells.read_id(text)
        except ValueError as error:
            raise BadCell("id", cause_of(error)) from None

    def _label(self, column: str | int) -> str:
        if isinstance(column, str):
            return self._layout.label(column)
        is_known = column < len(self._layout.headers)
        return self._layout.title(column) if is_known else str(column + 1)

    def _notes(self, passed_over: list[int]) -> Iterator[Message]:
        if self._options.date and "date" in self._layout.columns:
            yield Message(
                "file_has_own_dates",
                "The file has its own dates, so {option} is only for rows that lack one.",
                option=_DATE,
            )
        if self._calendar.order:
            yield Message(
                "date_order_used",
                "Dates have the {order}.",
                order=DATE_ORDERS[self._calendar.order],
            )
        if self.unknown_words:
            yield Message(
                "unknown_words",
                "Words not understood: {words}. If they are results, "
                "{option} can say what each means.",
                words=Joined(list(map(repr, self.unknown_words))),
                option=Named("words"),
            )
        if passed_over:
            lines = ", ".join(map(str, passed_over[:10])) + (", …" if passed_over[10:] else "")
            yield Message(
                "lines_passed_over",
                "Lines passed over as headings or totals: {lines}.",
                lines=lines,
            )


def _details(written: tuple[str | None, str]) -> Details:
    details = Details(*(cells.read_label(text or "") for text in written))
    return NO_DETAILS if details == NO_DETAILS else details
