"""The standings with their tie-breaks, and the crosstable."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from matchmaking.tournaments.models import System
from matchmaking.tournaments.scoreboard import Cell, EntrantRow, StandingRow
from matchmaking.tournaments.systems.sheet import Figure, Mark, TieBreak
from pages.layout.markup import number
from pages.tournaments.pairings import MARK_WORDS
from pages.tournaments.viewing import PAGE_SIZE, Viewing, one_page, side_name

_MOST_COLUMNS = 30
_UNPLAYED = (Mark.FORFEIT_WIN, Mark.FORFEIT_LOSS, Mark.BYE, Mark.REQUESTED_BYE)


class Measure(NamedTuple):
    """A figure that orders the standings."""

    short: Any
    name: Any
    meaning: Any


MEASURES: dict[str, Measure] = {
    TieBreak.BUCHHOLZ_CUT_1: Measure(
        pgettext_lazy("short for Buchholz cut 1", "BH-1"),
        gettext_lazy("Buchholz cut 1"),
        gettext_lazy(
            "The points of all your opponents, without the lowest. If you chose to miss a round, "
            "that round is the one left out."
        ),
    ),
    TieBreak.BUCHHOLZ: Measure(
        pgettext_lazy("short for Buchholz", "BH"),
        gettext_lazy("Buchholz"),
        gettext_lazy("The points of all your opponents. It is higher if you met a harder field."),
    ),
    TieBreak.SONNEBORN_BERGER: Measure(
        pgettext_lazy("short for Sonneborn-Berger", "SB"),
        gettext_lazy("Sonneborn-Berger"),
        gettext_lazy("Each opponent's points, times the points that you scored against them."),
    ),
    TieBreak.DIRECT_ENCOUNTER: Measure(
        pgettext_lazy("short for direct encounter", "DE"),
        gettext_lazy("Direct encounter"),
        gettext_lazy(
            "Your place among those you are tied with, by your games against each other. "
            "A dash means that those games separate nobody."
        ),
    ),
    TieBreak.WINS: Measure(
        gettext_lazy("Wins"),
        gettext_lazy("Wins"),
        gettext_lazy("The rounds in which you scored a win's points, played or not."),
    ),
    "share": Measure(
        pgettext_lazy("short for share of points", "Share"),
        gettext_lazy("Share of points"),
        gettext_lazy("Your points, out of all that you played for. Sitting out costs nothing."),
    ),
    "score_difference": Measure(
        "+/−",
        gettext_lazy("Score difference"),
        gettext_lazy("Your side's scores less the other side's, where scores were entered."),
    ),
}


class StandingLine(NamedTuple):
    rank: int
    entrant: EntrantRow
    points: str
    figures: list[str]


class Square(NamedTuple):
    """One pairing in the crosstable."""

    points: str
    opponents: str  # the numbers of their rows
    mark: str
    title: str


def measures_of(viewing: Viewing) -> list[Measure]:
    return [MEASURES[name] for name in viewing.board.figure_names]


def ranked_rows(viewing: Viewing) -> list[StandingRow]:
    return [row for row in viewing.board.standings if row.entrant.id not in viewing.hidden]


def standing_line(viewing: Viewing, row: StandingRow) -> StandingLine:
    figures = list(map(_figure_text, viewing.board.figure_names, row.figures))
    return StandingLine(row.rank, row.entrant, number(float(row.points)), figures)


def show_standings(request: HttpRequest, viewing: Viewing) -> dict[str, Any]:
    page = one_page(request, ranked_rows(viewing), lambda row: [row.entrant])
    lines = [standing_line(viewing, row) for row in page["rows"]]
    return page | {"rows": lines, "measures": measures_of(viewing)}


def show_crosstable(request: HttpRequest, viewing: Viewing) -> dict[str, Any]:
    """A small round robin has a column for each opponent, and any other for each round."""
    board, ranked = viewing.board, ranked_rows(viewing)
    places = {row.entrant.id: place for place, row in enumerate(board.standings, 1)}
    is_grid = viewing.tournament.system == System.ROUND_ROBIN and len(places) <= _MOST_COLUMNS
    columns = list(range(1, 1 + (len(places) if is_grid else board.last_round)))[-_MOST_COLUMNS:]
    page = one_page(request, ranked, lambda row: [row.entrant], PAGE_SIZE)
    worth = {mark: number(float(it)) for mark, it in viewing.tournament.points.by_mark().items()}
    words = {mark: str(word) for mark, word in MARK_WORDS.items()} | {None: _("No result yet")}

    def square(cell: Cell) -> Square:
        opponents = "" if is_grid else "+".join(str(places[one.id]) for one in cell.opponents)
        title = ": ".join(filter(None, [side_name(cell.opponents), words[cell.mark]]))
        points = "…" if not cell.mark else "–" if cell.mark == Mark.REST else worth[cell.mark]
        if cell.mark in _UNPLAYED:
            points = f"({points})"
        return Square(points, opponents, cell.mark or "", title)

    lines = []
    for row in page["rows"]:
        squares: dict[int, list[Square]] = {column: [] for column in columns}
        for cell in board.cells[row.entrant.id]:
            against = places[cell.opponents[0].id] if cell.opponents else 0
            if (column := against if is_grid else cell.pairing.round) in squares:
                squares[column].append(square(cell))
        place = places[row.entrant.id]
        lines.append((place, row.entrant, number(float(row.points)), list(squares.items())))
    return page | {"rows": lines, "columns": columns, "is_grid": is_grid}


def _figure_text(name: str, figure: Figure) -> str:
    if name == "share":
        return f"{figure.value:.0%}"
    if name == TieBreak.DIRECT_ENCOUNTER and not figure.value:
        return "–"
    return number(float(figure.value))
