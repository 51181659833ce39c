"""The options that a file would most likely need. They are only ever suggested to the user."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ratings.importing import cells, outcomes
from ratings.importing.answers import answers_in, with_answers
from ratings.importing.columns import Layout, UnknownColumns
from ratings.importing.dates import looks_like_a_date
from ratings.importing.decoding import UnknownEncoding
from ratings.importing.entries import Reading
from ratings.importing.headers import Columns
from ratings.importing.languages import bare, known_words
from ratings.importing.options import Options
from ratings.importing.questions import Question
from ratings.messages.message import Joined, Message, Setting
from ratings.messages.refusals import Refusal

_MOST_QUESTIONS = 8
#: The refusals whose first advice is the likeliest.
_WITH_A_LIKELIEST_SETTING = (
    "ambiguous_dates",
    "ambiguous_duration",
    "one_name_or_several",
    "several_games_in_file",
)


def best_guess(
    refusal: Refusal, options: Options, read: Callable[[Options], Reading]
) -> Options | None:
    """Answer one question after another until the file reads. None if it never does."""
    for _ in range(_MOST_QUESTIONS):
        if not (guess := _answer_to(refusal)):
            return None
        options = replace(options, **answers_in(with_answers(guess, answers_in(options))))
        try:
            reading = read(options)
        except Refusal as another:
            refusal = another
        else:
            return options if len(reading.entries) > len(reading.bad_rows) else None
    return None


def _answer_to(refusal: Refusal) -> Options | None:
    if isinstance(refusal, Question):
        return refusal.guess
    if refusal.message.code in _WITH_A_LIKELIEST_SETTING:
        setting = next(_settings_in(refusal.message))
        return Options(**{setting.field: setting.value})
    if isinstance(refusal, UnknownEncoding):
        return next((Options(encoding=name) for name in refusal.readings), None)
    if isinstance(refusal, UnknownColumns) and (columns := _by_values(refusal.layout)):
        numbers = {role: [str(index + 1) for index in own] for role, own in columns.items()}
        return Options(columns={**numbers})
    return None


def _settings_in(part: object) -> Iterator[Setting]:
    match part:
        case Setting():
            yield part
        case Message() | Joined():
            for inner in part.values.values() if isinstance(part, Message) else part.parts:
                yield from _settings_in(inner)


def _by_values(layout: Layout) -> Columns:
    """Roles by what the columns hold, for a table whose headers do not tell."""

    def holding(test: Callable[[str], object]) -> list[int]:
        return [
            index
            for index, column in enumerate(columns)
            if (filled := list(filter(None, column)))
            and 2 * sum(bool(test(cell)) for cell in filled) > len(filled)
        ]

    columns = [[cell.strip() for cell in column] for column in zip(*layout.rows, strict=True)]
    dates = holding(looks_like_a_date)
    scores = [n for n in holding(outcomes.scores_in) if n not in dates + layout.spare("time")]
    numbers = holding(re.compile(cells.NUMBER).fullmatch)
    names = [n for n in holding(_may_be_a_name) if all(columns[n]) and n not in dates]
    found = {"date": dates[:1]} if dates else {}
    if len(names) < 2:
        return found | _under_names(numbers, columns) if len(numbers) > 1 and not names else {}
    first, second = _likeliest_sides(names, columns)
    sides = {"player1": [first], "player2": [second]}
    for index in names:
        named = zip(columns[index], columns[first], columns[second], strict=True)
        if index not in (first, second) and all(name in pair for name, *pair in named):
            return found | sides | {"winner": [index]}
    if scores:
        return found | sides | {"result": scores}
    if len(beside := [index for index in numbers if index > first]) > 1:
        return found | sides | {"score1": beside[:1], "score2": beside[1:2]}
    return found | {"winner": [first], "loser": [second]}


def _may_be_a_name(cell: str) -> bool:
    return cell[0].isalpha() and bare(cell) not in known_words("en")


def _likeliest_sides(names: list[int], columns: Sequence[list[str]]) -> tuple[int, int]:
    """The first two columns that share a name, though never in one row."""
    pairs = [(one, other) for one in names[:20] for other in names[:20] if one < other]
    for one, other in pairs:
        is_apart = all(map(str.__ne__, columns[one], columns[other]))
        if is_apart and set(columns[one]) & set(columns[other]):
            return one, other
    return pairs[0]


def _under_names(numbers: list[int], columns: Sequence[list[str]]) -> Columns:
    rows = zip(*(columns[index] for index in numbers), strict=True)
    if all("1" in row for row in rows):
        return {"place": list(range(numbers[0], len(columns)))}
    return {"points": numbers}
