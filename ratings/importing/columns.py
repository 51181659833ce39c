"""Finding a table's header, and which column plays which role."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ratings.engine.vocabulary import Kind
from ratings.errors import Refusal
from ratings.importing.files import Row
from ratings.importing.options import Options

ROLES = {
    "date": "Date",
    "time": "Time of day",
    "player1": "First side",
    "player2": "Second side",
    "winner": "Winner",
    "loser": "Loser",
    "score1": "First side's score",
    "score2": "Second side's score",
    "result": "Result",
    "id": "Match ID",
    "kind": "Kind",
    "duration": "Duration",
    "handicap1": "First side's or winner's handicap",
    "handicap2": "Second side's or loser's handicap",
}
NO_COLUMN = "none"
_COLUMNS_SHOWN = 60

_WHO = "(?:player|team|side|name|user|username|competitor|opponent|contestant|p)"
_WHOS = _WHO + "{0,3}"
_FIRST = "(?:1|a|one|first|home|host|white|red|left|challenger)"
_SECOND = "(?:2|b|two|second|away|guest|visitors?|visiting|black|blue|right|opponent|defender)"
_SCORE = "(?:scores?|goals?|points?|pts|games|sets|legs|frames|runs|result)"
_HANDICAP = "(?:handicap|hcp|hcap)"
_MATCH = "(?:match|game)?"
_SECONDS, _MINUTES = "(?:s|secs?|seconds)", "(?:m|mins?|minutes)"


def _of(side: str, what: str) -> str:
    who = f"{_WHO}?{side}{_WHO}?s?"
    return f"{who}{what}|{what}{who}|{_WHO}{what}{side}"


def _naming(side: str) -> list[str]:
    return [f"player{side}(name)?", f"(?!.$){_WHOS}{side}{_WHOS}", _of(side, "id")]


# For each role, patterns over squashed headers, the most telling first.
_HEADERS = {
    "date": [
        f"ended(at)?|{_MATCH}date(time|andtime|played)?|timestamp|played(at|on)?",
        "(?!up).*(?<!up|th)date|date(?!ofbirth).*|finished(at)?|created(at)?|when",
    ],
    "time": [f"{_MATCH}time(ofday)?|endtime|utctime", "starttime|kickoff"],
    "player1": [*_naming(_FIRST), "(player|team|name)(name)?"],
    "player2": [*_naming(_SECOND), "(player|team|name)(name)?"],
    "winner": [f"{_MATCH}{_WHO}?(winner|winning|victor){_WHOS}|wonby", "winner(player)?id|won"],
    "loser": [f"{_MATCH}{_WHO}?(loo?ser|losing|defeated){_WHOS}", "loser(player)?id|lost"],
    "score1": [_of(_FIRST, _SCORE) + "|s1|fthg|hg"],
    "score2": [_of(_SECOND, _SCORE) + "|s2|ftag|ag"],
    "result": [
        f"({_MATCH}|final)(result|outcome)s?|ftr|res",
        f"({_MATCH}|final|set)scores?|sets|ft",
    ],
    "id": [f"{_MATCH}id"],
    "kind": [f"{_MATCH}kind", f"{_MATCH}(type|mode)"],
    "duration": [
        f"{_MATCH}(duration|length)(in)?({_SECONDS}|{_MINUTES}|h*mmss)?",
        f"(time)?(minutes|mins|seconds|secs)(played)?|time{_MINUTES}",
    ],
    "handicap1": [_of(f"({_FIRST}|winner)", _HANDICAP), _HANDICAP],
    "handicap2": [_of(f"({_SECOND}|loser)", _HANDICAP), _HANDICAP],
}
# Headers of players beyond the two sides, as in doubles.
_MORE_PLAYERS = (
    "(p[34]|(player|name)([3-9]|three|four|c|d))(name|id)?|.*(partner|teammate)(name|[12ab])?"
    f"|(winner|loo?ser|home|away|red|blue|white|black|(team|side|player)[12ab]){_WHO}?2(name|id)?"
)


class UnknownColumns(Refusal):
    """The columns do not say who played and who won. `layout` is as far as reading got."""

    def __init__(self, message: str, layout: "Layout") -> None:
        super().__init__(f"{message} {layout.advice()}")
        self.layout = layout


@dataclass
class Layout:
    header_line: int  # 0 without a header
    headers: list[str]
    columns: dict[str, int]

    @property
    def is_complete(self) -> bool:
        has = self.columns.keys()
        if has >= {"player1", "player2"}:
            return has >= {"score1", "score2"} or bool(has & {"winner", "result"})
        return has >= {"winner", "loser"}

    @property
    def duration_unit_seconds(self) -> int:
        header = squash(self.headers[self.columns["duration"]])
        return 60 if re.search("min|(duration|length|time)m$", header) else 1

    @property
    def ignored(self) -> list[int]:
        used = set(self.columns.values())
        return [index for index in range(len(self.headers)) if index not in used]

    @property
    def sides(self) -> tuple[str, str]:
        has_sides = self.columns.keys() >= {"player1", "player2"}
        return ("player1", "player2") if has_sides else ("winner", "loser")

    def label(self, role: str) -> str:
        index = self.columns[role]
        return self.headers[index].strip()[:60] or str(index + 1)

    @property
    def ignores_a_type(self) -> bool:
        pattern = "|".join(_HEADERS["kind"])
        return any(re.fullmatch(pattern, squash(self.headers[index])) for index in self.ignored)

    def describe_ignored(self) -> str:
        """Under a header, a column without one is only a spare separator."""
        if not any(self.headers):
            return ", ".join(str(index + 1) for index in self.ignored[:_COLUMNS_SHOWN])
        return self._describe([index for index in self.ignored if self.headers[index].strip()])

    def _describe(self, indexes: Sequence[int]) -> str:
        shown = [f"{n + 1} {self.headers[n].strip()[:40]!r}" for n in indexes[:_COLUMNS_SHOWN]]
        return ", ".join(shown) + (", …" if indexes[_COLUMNS_SHOWN:] else "")

    def advice(self) -> str:
        found = self._describe(range(len(self.headers)))
        return (
            f"The columns are: {found}. Name them by header or number, as in "
            "--column date=1 --column winner=2 --column loser=3, or as player1 and player2 with "
            "score1 and score2, winner or result. Add --no-header if the first row is a match."
        )


def squash(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header[:200]).casefold()))


def find_layout(top: Sequence[Row], options: Options) -> Layout:
    """The layout of a table whose first rows, none of them empty, are `top`."""
    for role in options.columns.keys() - ROLES.keys():
        raise Refusal(f"There is no column role {role!r}. Choose from {', '.join(ROLES)}.")
    if not options.no_header:
        for place, (line, cells) in enumerate(top):
            layout = Layout(line, cells, {})
            # A mapping by number fits any row, so it cannot tell a header from a title.
            if len(_recognise(cells, {}, [])) > 1 or _names_columns_of(cells, options):
                _assign(layout, options, top[place + 1 :])
                is_all_mapped = layout.columns.keys() <= options.columns.keys()
                if layout.is_complete and not (is_all_mapped and _is_a_match(layout, top)):
                    _refuse_doubles(layout, options)
                    return layout

    layout = _guess_header(top, options)
    unfound = _assign(layout, options, top)
    if unfound:
        raise UnknownColumns(f"There is no column {unfound[0]!r}.", layout)
    _refuse_doubles(layout, options)
    if not layout.is_complete:
        raise UnknownColumns("Cannot tell which columns hold the players and the result.", layout)
    is_named = _names_columns_of(layout.headers, options)
    if options.no_header or (not is_named and _is_a_match(layout, top)):
        return Layout(layout.header_line - 1, [""] * len(layout.headers), layout.columns)
    return layout


def _refuse_doubles(layout: Layout, options: Options) -> None:
    """Two of four players are as likely to be partners as rivals, so only the user may choose."""
    if options.no_header or options.columns.keys() >= set(layout.sides):
        return
    sides = {squash(layout.label(role)) for role in layout.sides if role in layout.columns}
    for header in (layout.headers[index] for index in layout.ignored):
        if squash(header) in sides or re.fullmatch(_MORE_PLAYERS, squash(header)):
            raise UnknownColumns(
                f"The column {header.strip()[:40]!r} suggests more than two players a match, as in "
                "doubles, and only one against one is rated. To rate pairs, give each pair one "
                "name in one column. If the file is right as it is, name both sides' columns.",
                layout,
            )


def _names_columns_of(cells: list[str], options: Options) -> bool:
    return not {
        squash(name) for name in options.columns.values() if not name.isdecimal()
    }.isdisjoint(map(squash, cells))


def _guess_header(top: Sequence[Row], options: Options) -> Layout:
    """The first row as full as rows usually are. Titles have fewer cells."""
    fill = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    usual = min(Counter(fill).most_common(1)[0][0], 3)
    line, cells = next(row for row, filled in zip(top, fill, strict=True) if filled >= usual)
    width = max(len(cells) for _, cells in top)
    return Layout(line, cells + [""] * (width - len(cells)), {})


def _is_a_match(layout: Layout, top: Sequence[Row]) -> bool:
    """Whether the supposed header has a number or date, or a name that plays further down."""
    cells = [layout.headers[index].strip() for index in layout.columns.values()]
    later = (row for line, row in top if line > layout.header_line and row != layout.headers)
    below = {cell.strip() for row in later for cell in row}
    return any(cell[:1].isdigit() or cell in below for cell in cells if cell)


def _assign(layout: Layout, options: Options, sample: Sequence[Row]) -> list[str]:
    """Fill in the layout's columns, or return the user's choices that it lacks."""
    chosen: dict[str, int | None] = {}
    names = [squash(header) for header in layout.headers]
    for role, name in options.columns.items():
        if name == NO_COLUMN:
            chosen[role] = None
        elif name.isdecimal() and len(name) < 6 and 1 <= int(name) <= len(names):
            chosen[role] = int(name) - 1
        elif squash(name) in names and not options.no_header:
            exact = name in layout.headers
            chosen[role] = layout.headers.index(name) if exact else names.index(squash(name))
        else:
            return [name]
    layout.columns = _recognise([] if options.no_header else layout.headers, chosen, sample)
    if (
        len({layout.columns.get(role, role) for role in ("player1", "player2", "winner", "loser")})
        < 4
    ):
        raise UnknownColumns("One column cannot name two sides.", layout)
    return []


def _recognise(
    headers: list[str], chosen: Mapping[str, int | None], sample: Sequence[Row]
) -> dict[str, int]:
    columns = {role: index for role, index in chosen.items() if index is not None}
    names = [squash(header) for header in headers]

    def free(pattern: str) -> Iterator[int]:
        for index, name in enumerate(names):
            if index not in columns.values() and re.fullmatch(pattern, name):
                yield index

    # As in "Player, Score, Player, Score".
    if len(scores := list(free(_SCORE))) == 2 and names[scores[0]] == names[scores[1]]:
        pair = zip(("score1", "score2"), scores, strict=True)
        columns |= {role: index for role, index in pair if role not in chosen}
    for role, patterns in _HEADERS.items():
        if role not in chosen and role not in columns:
            for index in (index for pattern in patterns for index in free(pattern)):
                if role != "kind" or names[index].endswith("kind") or _has_kinds(index, sample):
                    columns[role] = index
                    break
    return columns


def _has_kinds(index: int, sample: Sequence[Row]) -> bool:
    """A "type" is as likely to be "Singles" or "Friendly", which are not ours to judge."""
    return any(squash(cell) in set(Kind) for _, row in sample for cell in row[index : index + 1])
