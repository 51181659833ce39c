"""Dates and times as people write them. The order of day and month is a whole column's."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from dateutil import parser

from ratings.engine.memo import Memo
from ratings.engine.moments import Moment, to_moment
from ratings.importing.languages import month_named
from ratings.importing.options import DATE_ORDERS
from ratings.matches.schema import read_time
from ratings.messages.message import Invalid, Joined, Message, Named, Setting
from ratings.messages.refusals import Refusal

_ISO_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_NUMERIC = re.compile(r"(?:[^\W\d]+,? )?(\d{1,4})([-/. ]) ?(\d\d?)\2 ?(\d{1,4})\.?")
_WITH_MONTH = re.compile(
    r"(?:[^\W\d]+\.?,? )?(\d\d?)(?:\.|er)?[ -](?:de )?([^\W\d]{3,12})\.?[ -](?:de )?(\d{4})"
)
_CLOCK = re.compile(
    r"""(?P<hour>\d\d?)
        (?: [:.h](?P<minute>\d\d) (?: [:.](?P<second>\d\d) (?:[.,](?P<fraction>\d+))? )? )?
        \ ?(?:(?P<half>[ap])\.?m\.?)?
        (?:\ ?(?:uhr|uur|h))?
        \ ?(?P<utc>z|utc|gmt)? (?: (?P<sign>[-+]) (?P<hours>\d\d?) :? (?P<minutes>\d\d)? )?""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOCK_START = re.compile(r"(?:,? (?:at )?|(?<=\d)T)(?=\d\d?(?::\d\d| ?[ap]\.?m|\.\d\d$))", re.I)
# As "(P)" marks a match that was postponed to this date. It is no zone, and no half of the day.
_MARK = re.compile(r"(?<!:\d\d)(?<!:\d\d )(?: ?[(\[][^\W\d]{1,12}\.?[)\]]| ?[*†]+)$")
_SPREADSHEET_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")
# Seconds with any fraction, or else milliseconds and finer with no point.
_UNIX_TIME = re.compile(r"(\d{10})(?:\.(\d+)|(\d{3,9}))?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
_DATE_ORDER = Named("date_order")

#: Yields each line of the file with its date as written.
Column = Callable[[], Iterable[tuple[int, str]]]


class Calendar:
    """Reads one column's dates. It looks through the column only if their order is in doubt."""

    def __init__(self, column: Column, order: str, this_year: int) -> None:
        self._column = column
        self._this_year = this_year
        self.order = self._given_order = order
        self._days = Memo(self._read_day)
        self._clocks = Memo(read_clock)

    def moment(self, text: str, clock: str = "") -> Moment:
        if not clock and _ISO_TIMESTAMP.match(text):  # what programs write, by the million
            with suppress(ValueError):
                return to_moment(read_time(text))
        day, own_clock = _split(text)
        when = self._days[day]
        if clock := clock or own_clock:
            when = datetime.combine(when, self._clocks[clock])
        return to_moment(read_time(when))

    def _read_day(self, text: str) -> datetime:
        if not text:
            raise Invalid("cell_without_date", "has no date")
        try:
            return self._parse_day(text)
        except (ValueError, OverflowError):
            raise self._not_a_date(text) from None

    def _not_a_date(self, text: str) -> Invalid:
        cell = text[:40]
        if len(text) == 6 and text.isdecimal() and not self._given_order:
            return Invalid(
                "date_needs_order",
                "{cell!r} is not a date without {option} ymd, dmy or mdy",
                cell=cell,
                option=_DATE_ORDER,
            )
        if self.order and _is_in_doubt(_NUMERIC.fullmatch(text)):
            return Invalid(
                "not_a_date_in_order",
                "{cell!r} is not a date with the {order}",
                cell=cell,
                order=DATE_ORDERS[self.order],
            )
        return Invalid("cell_not_a_date", "{cell!r} is not a date", cell=cell)

    def _parse_day(self, text: str) -> datetime:
        if numbers := _NUMERIC.fullmatch(text):
            if not _is_in_doubt(numbers):
                return self._in_order(numbers, "ymd")
            if not self.order and self._readings(numbers):
                self.order = self._decide_order()
            return self._in_order(numbers, self.order or "dmy")
        if len(text) == 6 and text.isdecimal() and self._given_order:
            return self._parse_day("-".join(re.findall("..", text)))
        if _SPREADSHEET_SERIAL.fullmatch(text):
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400))
        if unix := _UNIX_TIME.fullmatch(text):
            milliseconds = int((unix[2] or unix[3] or "")[:3].ljust(3, "0"))
            return datetime.fromtimestamp(int(unix[1]), UTC) + timedelta(milliseconds=milliseconds)
        if text[:8].isdecimal():
            return datetime.fromisoformat(text)
        if (named := _WITH_MONTH.fullmatch(text)) and (month := month_named(named[2])):
            return datetime.combine(date(int(named[3]), month, int(named[1])), time())
        if len(text) > 40 or not re.search("[a-z]{3}", text, re.I):
            raise ValueError
        # With a month in words. A part that is missing shows as a difference between the two.
        one, other = (
            parser.parse(text, default=default, dayfirst=True, ignoretz=True)
            for default in _UNLIKE_DEFAULTS
        )
        if one != other:
            raise ValueError
        return one if str(one.year) in text else one.replace(year=self._full_year(one.year % 100))

    def _full_year(self, two_digits: int) -> int:
        """The latest such year, but for next year's fixtures."""
        latest = self._this_year + 1
        return latest - (latest - two_digits) % 100

    def _in_order(self, numbers: re.Match[str], order: str) -> datetime:
        parts = dict(zip(order, numbers.group(1, 3, 4), strict=True))
        if len(parts["y"]) not in (2, 4):
            raise ValueError
        year = int(parts["y"]) if len(parts["y"]) == 4 else self._full_year(int(parts["y"]))
        return datetime.combine(date(year, int(parts["m"]), int(parts["d"])), time())

    def _readings(self, numbers: re.Match[str]) -> dict[str, datetime]:
        readings = {}
        # A short year is written first only between dashes.
        for order in DATE_ORDERS if numbers[2] == "-" else ("dmy", "mdy"):
            try:
                readings[order] = self._in_order(numbers, order)
            except ValueError:
                continue
        return readings

    def _decide_order(self) -> str:
        fitting = set(DATE_ORDERS)
        doubts: list[tuple[Message, dict[str, datetime]]] = []
        seen = set()
        narrowed_by = None
        for line, text in self._column():
            day = _split(text)[0]
            if day in seen:
                continue
            seen.add(day)
            numbers = _NUMERIC.fullmatch(day)
            if not (numbers and _is_in_doubt(numbers) and (readings := self._readings(numbers))):
                continue
            example = Message("date_on_line", "{date!r} on line {line}", date=day, line=line)
            if fitting.isdisjoint(readings):
                raise Refusal(
                    "dates_in_two_orders",
                    "The dates are not all in one order: compare {one} with {other}. "
                    "Correct them, or choose {day_first} or {month_first}.",
                    one=narrowed_by,
                    other=example,
                    day_first=Setting("date_order", "dmy"),
                    month_first=Setting("date_order", "mdy"),
                    field="date_order",
                )
            if not fitting <= readings.keys():
                fitting, narrowed_by = fitting & readings.keys(), example
            doubts.append((example, readings))
        for example, readings in doubts:
            if len({readings[order] for order in fitting}) > 1:
                choices = [
                    Message(
                        "date_reading",
                        "{order} for {day:%d %B %Y}",
                        order=Setting("date_order", order),
                        day=readings[order].date(),
                    )
                    for order in sorted(fitting)
                ]
                raise Refusal(
                    "ambiguous_dates",
                    "The dates are ambiguous, such as {example}. Add {choices}.",
                    example=example,
                    choices=Joined(choices, " or "),
                    field="date_order",
                )
        return min(fitting)


def looks_like_a_date(text: str) -> bool:
    """Only a date in figures does. It tells which column is likely to hold the dates."""
    return len(text) < 40 and bool(_NUMERIC.fullmatch(_split(text)[0]))


def _is_in_doubt(numbers: re.Match[str] | None) -> bool:
    return numbers is not None and len(numbers[1]) < 4


def _split(text: str) -> tuple[str, str]:
    """A cell's day and its time of day."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    text = _MARK.sub("", text)
    day, *clock = _CLOCK_START.split(text, maxsplit=1)
    return day, "".join(clock)


def read_clock(text: str) -> time:
    parts = _CLOCK.fullmatch(unicodedata.normalize("NFKC", text).strip())
    try:
        if not parts or not (parts["minute"] or parts["half"]):
            raise ValueError
        hour, minute, second, hours, minutes = (
            int(part or 0) for part in parts.group("hour", "minute", "second", "hours", "minutes")
        )
        if parts["half"] and hour <= 12:
            hour = hour % 12 + (12 if parts["half"].lower() == "p" else 0)
        offset = timedelta(hours=hours, minutes=minutes) * (-1 if parts["sign"] == "-" else 1)
        zone = timezone(offset) if parts["utc"] or parts["sign"] else None
        return time(hour, minute, second, int((parts["fraction"] or "")[:6].ljust(6, "0")), zone)
    except ValueError:
        raise Invalid(
            "cell_not_a_time",
            "{cell!r} is not a time such as 18:30, 6:30 PM or 18:30+01:00",
            cell=text[:40],
        ) from None
