"""Finding a table's header, its layout, and which column plays which role."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ratings.importing.entries import Row
from ratings.importing.headers import (
    KIND,
    MORE_PLAYERS,
    ROLES,
    SEVERAL,
    SIDES,
    Columns,
    Recogniser,
    in_english,
    squash,
)
from ratings.importing.options import NO_COLUMN, Options, column_field, column_setting
from ratings.messages.message import Joined, Message, Named
from ratings.messages.refusals import Refusal

_COLUMNS_SHOWN = 60
_CELLS_KEPT = 20_000


class UnknownColumns(Refusal):
    """The columns do not say who played and who won. `layout` is as far as reading got."""

    def __init__(self, problem: Message, layout: "Layout") -> None:
        found = layout.describe(range(len(layout.headers)))
        super().__init__(
            "unknown_columns", "{problem} The columns are: {found}.", problem=problem, found=found
        )
        self.layout = layout


@dataclass
class Layout:
    header_line: int  # 0 without a header
    headers: list[str]
    columns: Columns = field(default_factory=dict)
    #: The method of `Recogniser` whose columns tell all that is needed, if any does.
    shape: str = ""
    #: The columns whose roles the user has taken away.
    declined: list[int] = field(default_factory=list)
    #: The first rows below the header, each as wide as it is.
    rows: list[list[str]] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        """The headers as patterns match them."""
        return in_english(self.headers)

    def name(self, role: str) -> str:
        return "".join(self.names[index] for index in self.columns.get(role, ()))

    def keep_rows(self, top: Sequence[Row]) -> None:
        width = len(self.headers)
        below = [row for line, row in top if line > self.header_line][
            : _CELLS_KEPT // (width + 1) + 1
        ]
        self.rows = [(row + [""] * width)[:width] for row in below]

    @property
    def ignored(self) -> list[int]:
        used = {index for indexes in self.columns.values() for index in indexes}
        return [index for index in range(len(self.headers)) if index not in used]

    @property
    def sides(self) -> tuple[str, str]:
        has_sides = self.columns.keys() >= {"player1", "player2"}
        return ("player1", "player2") if has_sides else ("winner", "loser")

    def title(self, index: int) -> str:
        return self.headers[index].strip()[:60] or str(index + 1)

    def label(self, role: str) -> str:
        return " + ".join(map(self.title, self.columns.get(role, ())))

    def spare(self, pattern: str) -> list[int]:
        """The ignored columns with such a header."""
        return [n for n in self.ignored if re.fullmatch(pattern, self.names[n])]

    def describe(self, indexes: Sequence[int]) -> str:
        shown = [f"{n + 1} {self.headers[n].strip()[:40]!r}" for n in indexes[:_COLUMNS_SHOWN]]
        return ", ".join(shown) + (", …" if indexes[_COLUMNS_SHOWN:] else "")

    def notes(self) -> list[Message]:
        roles = Joined(
            [
                Message(
                    "column_role",
                    "{role}={title!r}",
                    role=Named(column_field(role)),
                    title=self.label(role),
                )
                for role in ROLES
                if role in self.columns
            ]
        )
        if not any(self.headers):
            first = Message("columns_without_header", "Columns (no header): {roles}.", roles=roles)
        elif self.header_line:
            first = Message(
                "columns_by_header",
                "Columns (header on line {line}): {roles}.",
                line=self.header_line,
                roles=roles,
            )
        else:
            first = Message("columns_by_key", "Columns: {roles}.", roles=roles)
        notes = [first]
        # Under a header, a column without one is only a spare separator.
        if ignored := [n for n in self.ignored if self.headers[n].strip() or not any(self.headers)]:
            notes.append(
                Message(
                    "columns_ignored", "Columns ignored: {columns}.", columns=self.describe(ignored)
                )
            )
        if "kind" not in self.columns and self.spare(KIND):
            notes.append(
                Message(
                    "kinds_not_read",
                    "Every match is taken as ranked. If a column says otherwise, add {example}.",
                    example=column_setting("kind", "N"),
                    option=Named(column_field("kind")),
                )
            )
        return notes


def find_layout(top: Sequence[Row], options: Options) -> Layout:
    """The layout of a table whose first rows, none of them empty, are `top`."""
    for role in options.columns:
        if role not in ROLES:
            raise Refusal(
                "no_such_column_role",
                "There is no column role {role!r}. Choose from {roles}.",
                role=role,
                roles=Joined(list(ROLES)),
            )
    try:
        layout = _find_layout(top, options)
    except UnknownColumns as refusal:
        refusal.layout.keep_rows(top)
        raise
    layout.keep_rows(top)
    return layout


def _find_layout(top: Sequence[Row], options: Options) -> Layout:
    if not options.no_header:
        for place, (line, cells) in enumerate(top):
            # A mapping by number fits any row, so it cannot tell a header from a title.
            if looks_like_a_header(cells) or _names_columns_of(cells, options):
                layout = Layout(line, cells)
                _assign(layout, options, top[place + 1 :])
                is_all_mapped = layout.columns.keys() <= options.columns.keys()
                if layout.shape and not (is_all_mapped and _is_a_match(layout, top)):
                    _refuse_more_players(layout, options)
                    return layout

    layout = _guess_header(top)
    if options.no_header:
        layout = Layout(layout.header_line - 1, [""] * len(layout.headers))
    if unfound := _assign(layout, options, top[1:]):
        raise UnknownColumns(
            Message("no_such_column", "There is no column {column!r}.", column=unfound), layout
        )
    _refuse_more_players(layout, options)
    if not layout.shape:
        raise UnknownColumns(_what_is_missing(layout, options), layout)
    is_named = _names_columns_of(layout.headers, options)
    if not options.no_header and not is_named and _is_a_match(layout, top):
        blank = [""] * len(layout.headers)
        return Layout(layout.header_line - 1, blank, layout.columns, layout.shape)
    return layout


def _what_is_missing(layout: Layout, options: Options) -> Message:
    if options.holds_ratings:
        return Message(
            "rating_columns_unknown",
            "Cannot tell which columns hold the players and their ratings. Name them by header or "
            "number, as in {example}.",
            example=column_example(player=1, rating=2),
        )
    if _is_enough("ratings", Recogniser(layout.headers, {}, []).ratings()):
        return Message(
            "table_of_ratings",
            "This is a table of ratings, not of matches. Read it with import_ratings.",
            option=Named("holds_ratings"),
        )
    return Message(
        "result_columns_unknown",
        "Cannot tell which columns hold the players and the result. Name them by header or number, "
        "as in {example}; or as player1 and player2 with "
        "score1 and score2, winner or result; or, with a row per player, as match, player and "
        "place; or, under players' names, as points=2-5 or place=2-5. Add {no_header} if the first "
        "row is a match.",
        example=column_example(date=1, winner=2, loser=3),
        no_header=Named("no_header"),
    )


def column_example(**numbers: int) -> Joined:
    return Joined([column_setting(role, number) for role, number in numbers.items()], " ")


def _refuse_more_players(layout: Layout, options: Options) -> None:
    """Two of four players are as likely to be partners as rivals, so only the user may choose."""
    if options.no_header or options.holds_ratings or layout.shape not in ("", "two_sides"):
        return
    sides = [layout.names[n] for role in layout.sides for n in layout.columns.get(role, ())]
    for index in layout.spare("|".join([MORE_PLAYERS, *filter(None, sides)])):
        problem = Message(
            "more_than_two_players",
            "The column {title!r} suggests more than two players a match, as in "
            "doubles. Name every column of each side, as in {as_sides}; "
            "or of players who each play alone, as in {as_players}. If it holds no "
            "players, add {ignoring}.",
            title=layout.title(index),
            as_sides=column_setting(layout.sides[0], "2-3"),
            as_players=column_setting("players", "2-5"),
            ignoring=column_setting("ignore", index + 1),
            players=Named(column_field("players")),
            ignore=Named(column_field("ignore")),
        )
        raise UnknownColumns(problem, layout)


def looks_like_a_header(cells: list[str]) -> bool:
    recogniser = Recogniser(cells, {}, [])
    layouts = (recogniser.two_sides, recogniser.field, recogniser.player_rows, recogniser.ratings)
    return any(sum(map(len, find().values())) > 1 for find in layouts)


def _names_columns_of(cells: list[str], options: Options) -> bool:
    names = (name for role in options.columns for name in options.columns_of(role))
    words = {squash(name) for name in names if not re.fullmatch(r"\d+(-\d+)?", name)}
    return not words.isdisjoint(map(squash, cells))


def _guess_header(top: Sequence[Row]) -> Layout:
    """The first row as full as rows usually are. Titles have fewer cells."""
    fill = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    usual = min(Counter(fill).most_common(1)[0][0], 3)
    line, cells = next(row for row, filled in zip(top, fill, strict=True) if filled >= usual)
    width = max(len(cells) for _, cells in top)
    return Layout(line, cells + [""] * (width - len(cells)))


def _is_a_match(layout: Layout, top: Sequence[Row]) -> bool:
    """Whether the supposed header has a number or date, or a name that plays further down."""
    cells = [layout.headers[n].strip() for indexes in layout.columns.values() for n in indexes]
    later = (row for line, row in top if line > layout.header_line and row != layout.headers)
    below = {cell.strip() for row in later for cell in row}
    return any(re.match(r"\d(?!\d*(st|nd|rd|th))", cell) or cell in below for cell in cells if cell)


def _assign(layout: Layout, options: Options, sample: Sequence[Row]) -> str | None:
    """Fill in the layout's columns and shape, or return a choice of the user's that it lacks."""
    headers = layout.headers
    chosen: Columns = {role: [] for role in options.columns}
    for role, indexes in chosen.items():
        for name in options.columns_of(role):
            if name != NO_COLUMN:
                if not (named := _indexes_of(name, headers)):
                    return name
                indexes += [index for index in named if index not in indexes]
        if len(indexes) > 1 and role not in SEVERAL:
            raise Refusal(
                "role_takes_one_column",
                "The role {role!r} takes one column, and was given {count}.",
                role=role,
                count=len(indexes),
            )

    recogniser = Recogniser(headers, chosen, sample)
    shapes = ["two_sides", "field", "player_rows"]
    if options.holds_ratings:
        shapes = ["ratings"]
    elif chosen.get("player"):
        shapes = ["player_rows"]
    elif any(map(chosen.get, ("players", "finishers"))):
        shapes = ["field"]
    elif any(map(chosen.get, ("player1", "player2", "loser"))):
        shapes = ["two_sides"]
    tried = {shape: getattr(recogniser, shape)() for shape in shapes}
    fitting = [shape for shape in shapes if _is_enough(shape, tried[shape])]
    # "Player 1" and "Player 2" of a larger field, or "Player" and "Team", are not two sides.
    if "field" in fitting and max(map(len, tried["field"].values())) > 2:
        fitting = ["field"]
    elif "player_rows" in fitting and "team" in tried["player_rows"]:
        is_duel = "two_sides" in fitting and tried["player_rows"]["team"] not in [
            tried["two_sides"].get(role) for role in SIDES
        ]
        fitting = fitting if is_duel else ["player_rows"]
    layout.shape = fitting[0] if fitting else ""
    layout.columns = tried[layout.shape or shapes[0]]
    if declined := [role for role, indexes in chosen.items() if not indexes]:
        unasked = Recogniser(headers, {role: own for role, own in chosen.items() if own}, sample)
        found = getattr(unasked, layout.shape or shapes[0])()
        layout.declined = [index for role in declined for index in found.get(role, ())]
    sides = [index for role in SIDES for index in layout.columns.get(role, ())]
    if len(set(sides)) < len(sides):
        raise UnknownColumns(
            Message("one_column_two_sides", "One column cannot name two sides."), layout
        )
    return None


def _indexes_of(name: str, headers: list[str]) -> list[int]:
    if numbers := re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", name):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if 1 <= first <= last <= len(headers):
            return list(range(first - 1, last))
    if name and name in headers:
        return [headers.index(name)]
    return [n for n, header in enumerate(headers) if header and squash(header) == squash(name)][:1]


def _is_enough(shape: str, columns: Columns) -> bool:
    has = columns.keys()
    if shape == "ratings":
        return has >= {"player", "rating"}
    if shape == "player_rows":
        is_grouped = has & {"match", "id"} or ("date" in has and has & {"place", "round"})
        return bool("player" in has and is_grouped and has & {"place", "points", "result"})
    if shape == "field":
        ranked = len(columns.get("place") or columns.get("points", ()))
        if "players" in has:
            return ranked == len(columns["players"]) > 1 or "winner" in has
        return "finishers" in has or ranked > 1
    if has >= {"player1", "player2"}:
        return has >= {"score1", "score2"} or bool(has & {"winner", "result"})
    return has >= {"winner", "loser"}
