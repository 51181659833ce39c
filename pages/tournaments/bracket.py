"""A knockout's bracket, in sections that each print on one page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import System
from matchmaking.tournaments.scoreboard import EntrantRow
from matchmaking.tournaments.systems.brackets import Part
from matchmaking.tournaments.systems.knockout import NOBODY, Series
from matchmaking.tournaments.systems.sheet import FORFEITS
from pages.layout.addresses import whole_number
from pages.tournaments.viewing import Viewing

#: The most series in a column of one sheet of paper. A losers' bracket goes under the main one.
_TALLEST = {System.KNOCKOUT.value: 32, System.DOUBLE_KNOCKOUT.value: 16}


class Place(NamedTuple):
    entrant: EntrantRow | None
    is_bye: bool
    score: str
    has_won: bool


class Box(NamedTuple):
    places: list[Place]
    table: int | None  # while it is being played
    is_bye: bool


class Column(NamedTuple):
    title: str
    boxes: list[Box]
    joins: bool  # each two of its series feed one of the next column


def series_titles(viewing: Viewing) -> dict[str, str]:
    if not viewing.tournament.is_knockout:
        return {}
    columns = _columns(viewing.board.progress.series)
    titles = {key: _title(viewing, *key, len(series)) for key, series in columns.items()}
    return {one.slot.key: titles[key] for key, series in columns.items() for one in series}


def show_bracket(request: HttpRequest, viewing: Viewing) -> dict[str, Any]:
    """A large bracket has numbered sections for its early rounds, and section 0 for the last."""
    columns = _columns(viewing.board.progress.series)
    tallest = _TALLEST[viewing.tournament.system]
    count = len(columns[Part.MAIN, 1]) // tallest
    sections = range(1, count + 1) if count > 1 else range(0)
    late = {
        (part, number): series
        for (part, number), series in columns.items()
        if len(series) <= (tallest // 2 if part == Part.LOSERS else tallest)
    }
    has_reached_late = any(one.lines for series in late.values() for one in series)
    section = whole_number(request, "section")
    if section is None or section not in (0, *sections):
        section = 1 if sections and not has_reached_late else 0
    shown = late
    if section:
        shown = {
            key: series[(section - 1) * len(series) // count : section * len(series) // count]
            for key, series in columns.items()
            if len(series) >= count
        }
    trees = defaultdict(list)
    sizes = Counter({key: len(series) for key, series in shown.items()})
    for (part, number), series in shown.items():
        title = _title(viewing, part, number, len(columns[part, number]))
        boxes = [_box(viewing, one) for one in series]
        column = Column(title, boxes, 2 * sizes[part, number + 1] == len(series))
        trees[Part.MAIN if part == Part.FINAL else part].append(column)
    return {"trees": dict(trees), "section": section, "sections": sections}


def _columns(every: Sequence[Series]) -> dict[tuple[Part, int], list[Series]]:
    columns = defaultdict(list)
    for series in every:
        columns[series.slot.part, series.slot.column].append(series)
    return dict(columns)


def _title(viewing: Viewing, part: Part, number: int, size: int) -> str:
    if part == Part.THIRD:
        return _("Third place")
    if part == Part.FINAL:
        return _("Final") if number == 1 else _("Final, played again")
    if part == Part.LOSERS:
        return _("Losers' round {number}").format(number=number)
    if viewing.tournament.system == System.DOUBLE_KNOCKOUT:
        return _("Winners' round {number}").format(number=number)
    names = {1: _("Final"), 2: _("Semi-finals"), 4: _("Quarter-finals")}
    return names.get(size) or _("Last {count}").format(count=2 * size)


def _box(viewing: Viewing, series: Series) -> Box:
    outcomes = [line.outcome for line in series.lines]
    places = []
    for seed, wins in zip(series.entrants, series.wins, strict=True):
        has_won, score = bool(seed) and seed == series.winner, str(wins) if any(outcomes) else ""
        if outcomes and outcomes[-1] in FORFEITS:
            score = "" if has_won else _("forfeit")
        entrant = viewing.board.field[seed - 1] if seed else None
        places.append(Place(entrant, seed == NOBODY, score, has_won))
    return Box(places, series.slot.table if None in outcomes else None, NOBODY in series.entrants)
