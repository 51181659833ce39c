"""What a cell says about a match. A reader that cannot tell raises `Invalid`."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from ratings.engine.rounding import nearest
from ratings.engine.vocabulary import Kind
from ratings.importing.options import column_setting
from ratings.matches.schema import RESERVED_IDS, Duration, Text, stored_part
from ratings.messages.message import Invalid, Setting
from ratings.messages.refusals import Refusal
from ratings.messages.validation import faults_in
from ratings.models.fields import fold_name
from ratings.models.players import MAX_ID_LENGTH

#: Stands in a workbook's cell for a formula that was saved without its value.
UNCOMPUTED = "#UNCOMPUTED!"
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")

BLANKS = {"", "-", "--", "*", "?", "na", "n/a", "null", "none", "nan", ":", "-:-", "v", "vs"}
UNPLAYED = BLANKS | {
    "tbd",
    "tba",
    "postponed",
    "cancelled",
    "canceled",
    "not played",
    "p-p",
    "no result",
    "no contest",
    "unplayed",
    "scheduled",
    "absent",
}
_NO = BLANKS | {"no", "n", "false", "f", "0", "0.0", "nein", "non"}
_NO |= {"falsch", "faux", "falso", "onwaar"}  # a spreadsheet's FALSE
_TOTALS = {"total", "totals", "sum", "grand total", "subtotal", "average"}
_KINDS = {
    **dict.fromkeys(("", "rated", "league", "competitive"), Kind.RANKED),
    **dict.fromkeys(("friendly", "unranked", "unrated"), Kind.CASUAL),
}
_MAX_HANDICAP = 1000
_KIND_NAMES = ", ".join(Kind)
WITHOUT_IDS = column_setting("id")

NUMBER = r"(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:e\+\d\d?)?"
_NOBODY = re.compile(
    r"[-?*_.]+|\W*(bye( ?\d+)?|tb[acd]|n/a|w/o|walkover|forfeit|no opponent|freilos|spielfrei)\W*"
)
_TYPOGRAPHY = str.maketrans("–—−‐⁄", "----/")

_text = TypeAdapter(Text).validate_python
_duration = TypeAdapter(Duration).validate_python


def tidy(text: str) -> str:
    """Text without its case, spare spaces or Unicode form."""
    return " ".join(fold_name(text).split())


def simplified(text: str) -> str:
    plain = tidy(re.sub(r"(?<=\d)½", ".5", text) if "½" in text else text).translate(_TYPOGRAPHY)
    return (re.sub(" ?([-:]) ?", r"\1", plain) if " " in plain else plain).lstrip("'")


def excerpt(text: str) -> str:
    """As much of a cell as a message quotes."""
    return text.strip()[:40]


def uncomputed() -> Invalid:
    return Invalid(
        "uncomputed_formula", "has a formula without a saved value: open the workbook, and save it"
    )


def as_number(text: str) -> float:
    return float(text.replace(",", "."))


def read_text(text: str) -> str:
    try:
        return _text(text)
    except ValidationError as error:
        raise Invalid("cell_not_usable", "{cause}", cause=faults_in(error)[0].message) from None


def read_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
    if "\n" in text.strip():
        raise Invalid("name_over_several_lines", "has a name that runs over several lines")
    _refuse_damage(name)
    return name and sys.intern(read_text(name))


def read_id(text: str) -> str:
    if (match_id := text.strip()) in ("", *RESERVED_IDS):
        raise Invalid("row_without_id", "needs an ID, or {without_ids}", without_ids=WITHOUT_IDS)
    if "+" in match_id or match_id[0] == "#":
        _refuse_damage(match_id)
    return read_text(match_id)


def _refuse_damage(text: str) -> None:
    if text == UNCOMPUTED:
        raise uncomputed()
    if SPREADSHEET_ERROR.fullmatch(text):
        raise Invalid("spreadsheet_error", "holds the spreadsheet error {cell}", cell=text)
    if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d\d", text):
        raise Invalid(
            "lost_digits",
            "{cell} has lost digits, as a spreadsheet keeps only 15 of a number. "
            "Format the column as text, and enter the IDs again",
            cell=text,
        )


def read_label(text: str) -> str | None:
    """Text that is only shown, and so is made to fit rather than refused."""
    label = "".join(filter(str.isprintable, " ".join(text.split())))[:MAX_ID_LENGTH].strip()
    return None if label == UNCOMPUTED or label.lower() in ("", "-", "?", "n/a") else label


def separators_in(sample: Sequence[str], marks: str = "+&/,;|") -> list[str]:
    """The marks that most of these cells have."""
    return [mark for mark in marks if 2 * sum(mark in cell for cell in sample) > len(sample)]


def is_total(text: str) -> bool:
    return tidy(text).rstrip(":") in _TOTALS


def says_no(text: str) -> bool:
    return simplified(text) in _NO


def is_undated(text: str) -> bool:
    return simplified(text) in BLANKS | {"unknown"}


def is_unplayed(text: str) -> bool:
    return simplified(text) in UNPLAYED


def is_placeholder(name: str) -> bool:
    """Whether a name, such as BYE, usually stands for nobody."""
    return bool(_NOBODY.fullmatch(simplified(name)))


def read_score(text: str) -> float | None:
    plain = simplified(text).replace("1/2", ".5")
    if plain in UNPLAYED:
        return None
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", plain):
        return float(plain.replace(",", ""))
    if not re.fullmatch(f"-?{NUMBER}", plain):
        raise Invalid("cell_not_a_score", "{cell!r} is not a score", cell=excerpt(text))
    return as_number(plain)


def score_in(text: str) -> float | None:
    """A score that decides nothing, and is left out if it cannot be read."""
    with suppress(ValueError):
        return read_score(text)
    return None


def read_rating(text: str) -> int | None:
    if simplified(text) in BLANKS | {"unrated", "unr"}:
        return None
    if (
        re.fullmatch(r"[1-9]\.\d{3}", text.strip())
        or (rating := score_in("".join(text.split()))) is None
    ):
        raise Invalid(
            "cell_not_a_rating", "{cell!r} is not a rating such as 1500", cell=excerpt(text)
        )
    return nearest(rating)


def rating_in(text: str) -> int | None:
    """A rating beside a result, where anything else means that the player has none."""
    with suppress(ValueError):
        return read_rating(text)
    return None


def read_kind(text: str) -> str:
    try:
        return Kind(_KINDS.get(word := tidy(text), word)).value
    except ValueError:
        raise Invalid(
            "cell_not_a_kind",
            "{cell!r} is not a kind: {kinds}",
            cell=excerpt(text),
            kinds=_KIND_NAMES,
        ) from None


def refuse_doubtful_clocks(column: Iterable[tuple[int, str]]) -> None:
    """A workbook takes a typed 12:30 for hours and minutes, and keeps it as 12:30:00."""
    doubt = None
    for line, text in column:
        if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d)(\.\d+)?", text):
            if int(clock[3]):
                return
            doubt = doubt or (int(clock[1]) and (line, int(clock[1]), clock[2]))
    if doubt:
        line, first, second = doubt
        raise Refusal(
            "ambiguous_duration",
            "The duration {first}:{second} on line {line} is ambiguous. Add {as_minutes} "
            "for {first} minutes or {as_hours} for {first} hours.",
            first=first,
            second=second,
            line=line,
            as_minutes=Setting("duration_clock", "mm:ss"),
            as_hours=Setting("duration_clock", "h:mm"),
            field="duration_clock",
        )


def read_duration(text: str, unit_seconds: int, clock: str = "") -> float | None:
    plain = simplified(text)
    if plain in BLANKS:
        return None
    if clock and (typed := re.fullmatch(r"(\d+:\d\d)(:00)?", plain)):
        plain = typed[1] if clock == "mm:ss" else f"{typed[1]}:00"
    if re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", plain):
        seconds = sum(float(part) * 60**n for n, part in enumerate(reversed(plain.split(":"))))
    elif unit_seconds == 1 and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", plain):
        seconds = float(plain.replace(",", ""))
    elif amount := re.fullmatch(f"({NUMBER}) ?(?:(s|secs?|seconds?)|(m|mins?|minutes?))?", plain):
        seconds = as_number(amount[1]) * (1 if amount[2] else 60 if amount[3] else unit_seconds)
    else:
        raise Invalid(
            "cell_not_a_duration",
            "{cell!r} is not a duration such as 540 or 9:00",
            cell=excerpt(text),
        )
    try:
        return _duration(round(seconds, 6))
    except ValidationError:
        raise Invalid(
            "cell_impossible_duration", "{cell!r} is not a possible duration", cell=excerpt(text)
        ) from None


def read_part(text: str) -> float | None:
    """The share of a match that someone played, which is None for all of it."""
    plain = simplified(text)
    if plain in BLANKS:
        return None
    number, whole = (plain[:-1].strip(), 100) if plain.endswith("%") else (plain, 1)
    if not re.fullmatch(NUMBER, number) or not 0 < as_number(number) <= whole:
        raise Invalid(
            "cell_not_a_part",
            "{cell!r} is not a part of a match, such as 0.4 or 40%",
            cell=excerpt(text),
        )
    return stored_part(as_number(number) / whole)


def read_handicap(text: str) -> float:
    plain = simplified(text)
    if plain in BLANKS:
        return 1.0
    if not re.fullmatch(NUMBER, plain) or as_number(plain) > _MAX_HANDICAP:
        raise Invalid(
            "cell_not_a_handicap",
            "{cell!r} is not a handicap from 0 to {most}",
            cell=excerpt(text),
            most=_MAX_HANDICAP,
        )
    return as_number(plain)
