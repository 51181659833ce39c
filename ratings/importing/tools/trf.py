"""FIDE's tournament report file (TRF16), whose fields stand in fixed columns."""

import re
from collections.abc import Iterable, Iterator

from ratings.importing.tools.crosstables import (
    POINTS_FOR_DRAW,
    POINTS_FOR_WIN,
    Cell,
    Competitor,
    Pairing,
    pairings,
)
from ratings.importing.tools.items import Item, Played, Skipped, ToolFile
from ratings.messages.message import Message
from ratings.messages.refusals import Refusal

_HEADERS = ["Date", "White", "Black", "Winner", "Neutral", "Event", "Round", "WhiteElo", "BlackElo"]
_PLAYER, _EVENT, _START_DATE, _ROUND_DATES = "001", "012", "042", "132"
_NUMBER, _NAME, _RATING = slice(4, 8), slice(14, 47), slice(48, 52)
_FIRST_ROUND, _ROUND_WIDTH = 91, 10
_CELL = re.compile(r"( *[0-9]*) ([-wb ]) (.)  ", re.IGNORECASE)
_OUTCOMES: dict[str, int | Skipped] = {
    "1": POINTS_FOR_WIN,
    "=": POINTS_FOR_DRAW,
    "0": 0,
    " ": Skipped.FIXTURE,
    **dict.fromkeys("+-", Skipped.FORFEIT),
    **dict.fromkeys("WDL", Skipped.UNRATED),
    **dict.fromkeys("HFUZ", Skipped.BYE),
}


def is_trf(start: str) -> bool:
    return bool(re.search(r"(?m)^001 [ \d]{3}\d [^,;\t|]{9}.{62}[ \d]\d[.,]\d|\A012 ", start))


def trf_file(lines: Iterable[str]) -> ToolFile:
    table: dict[int, Competitor] = {}
    about: dict[str, str] = {}
    for line, text in enumerate(map(str.rstrip, lines), 1):
        if text.lstrip().startswith(f"{_PLAYER} "):
            number = text[_NUMBER].strip()
            if not number.isdecimal() or int(number) in table or not text.startswith(_PLAYER):
                raise Refusal(
                    "trf_player_number",
                    "Line {line} needs a starting rank of its own in columns 5 to 8. "
                    "A file holds one tournament.",
                    line=line,
                )
            name, rating = text[_NAME].strip(), text[_RATING]
            table[int(number)] = Competitor(line, name, dict(_cells(text)), rating)
        elif text[:3] in (_EVENT, _START_DATE, _ROUND_DATES):
            about[text[:3]] = text[3:]
    event, start = (about.get(code, "").strip() for code in (_EVENT, _START_DATE))
    dates = dict(_round_dates(about.get(_ROUND_DATES, ""), start))

    def items() -> Iterator[Item]:
        day = start
        for one in pairings(table):
            if not isinstance(one, Pairing):
                yield one
                continue
            day = dates.get(one.round, day)
            sides = [one.first.name, one.second.name, one.winner, str(not one.has_colours)]
            ratings = [one.first.rating, one.second.rating]
            yield Played(one.line, [[day, *sides, event, str(one.round), *ratings]])

    return ToolFile(Message("read_as_trf", "Read as a FIDE tournament report."), _HEADERS, items)


def _cells(text: str) -> Iterator[tuple[int, Cell | str]]:
    for round_, start in enumerate(range(_FIRST_ROUND, len(text), _ROUND_WIDTH), 1):
        if not (written := text[start : start + _ROUND_WIDTH].ljust(_ROUND_WIDTH)).isspace():
            parts = _CELL.fullmatch(written)
            if parts and (outcome := _OUTCOMES.get(parts[3].upper())) is not None:
                yield round_, Cell(int(parts[1].strip() or 0), outcome, parts[2].lower())
            else:
                yield round_, written


def _round_dates(text: str, start: str) -> Iterator[tuple[int, str]]:
    """Each stands above its round as YY/MM/DD, unless only its end fits the tournament's year."""
    year = int(found[0]) if (found := re.search(r"\d{4}", start)) else 0
    years = {f"{known % 100:02}": known for known in (year, year + 1) if year}
    for place, written in enumerate(re.finditer(r"\S+", text), 1):
        column = written.start() + len(_ROUND_DATES) - _FIRST_ROUND
        round_ = max(place, 1 + round(column / _ROUND_WIDTH))
        if not (parts := re.fullmatch(r"(\d\d)[-/.](\d\d)[-/.](\d\d)", written[0])):
            yield round_, written[0]
        elif parts[1] not in years and parts[3] in years:
            yield round_, f"{years[parts[3]]}-{parts[2]}-{parts[1]}"
        else:
            yield round_, f"{years.get(parts[1], f'20{parts[1]}')}-{parts[2]}-{parts[3]}"
