from argparse import ArgumentParser
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from django.utils import timezone
from rich.table import Column, Table
from rich.text import Text

from ratings.exporting.text import csv_lines, json_array
from ratings.management import base
from ratings.models import Fit
from ratings.strengths import showing
from ratings.strengths.publishing import refit
from ratings.tables.base import PAGE_SIZE
from seasons.tables import find_scope

_COLUMNS = ("rank", "player", "strength", "margin", "played")
_MATCHUP_COLUMNS = ("player", "opponent", "played", "won", "drawn", "expected", "is_upset")
_MATRIX_SIZE = 8
_PLAYERS_AT_ONCE = 100


class Command(base.Command):
    help = f"Fit a format's strengths, and print the top {PAGE_SIZE}, or them all as CSV or JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("--season", metavar="SLUG", help="or `current`; default: all time")
        parser.add_argument("--matrix", action="store_true", help="who did how against whom")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--csv", action="store_true")
        shape.add_argument("--json", action="store_true")

    def handle(self, path: str, csv: bool, json: bool, matrix: bool, **options: Any) -> None:
        format = base.format_at(path)
        self.settle(format)
        scope = find_scope(format, options["season"], timezone.now())
        refit(scope.pk, timezone.now())
        fit = Fit.objects.get(pk=scope.pk)
        if fit.is_too_large:
            raise showing.too_large()
        if csv or json:
            columns = _MATCHUP_COLUMNS if matrix else _COLUMNS
            rows = _matchups(fit) if matrix else showing.listed_rows(fit).values()
            pieces = (
                csv_lines(columns, map(itemgetter(*columns), rows)) if csv else json_array(rows)
            )
            for piece in pieces:
                self.stdout.write(piece, ending="")
        else:
            title, shown = Text(f"{format} · {scope.name}"), _MATRIX_SIZE if matrix else PAGE_SIZE
            self.draw(_matrix(fit, title) if matrix else _table(fit, title))
            if (count := fit.humans + fit.ais) > shown:
                self.say(f"The top {shown} of {count:,}. Use --csv or --json for them all.")
        if fit.groups > 1:
            self.say(
                f"The players fall into {fit.groups:,} groups that have never met, even "
                "indirectly. Strengths from different groups are not comparable."
            )


def _table(fit: Fit, title: Text) -> Table:
    names = ["Strength", "Margin", "Played", "Could rank", *["Group"] * (fit.groups > 1)]
    numbers = [Column(name, justify="right") for name in names]
    table = Table(Column("#", justify="right"), "Player", *numbers, title=title)
    for row in showing.listed_rows(fit, 0, PAGE_SIZE).values():
        ranks = f"{row['best_rank']}–{row['worst_rank']}" if row["rank"] else ""
        figures = [row["strength"], f"±{row['margin']}", row["played"], ranks, row["group"]]
        cells = [row["rank"] or "", row["name"], *figures[: len(names)]]
        table.add_row(*(Text(str(cell)) for cell in cells))
    return table


def _matrix(fit: Fit, title: Text) -> Table:
    lines = showing.matrix_of(fit, _MATRIX_SIZE)
    numbers = [Column(str(number), justify="right") for number in range(1, len(lines) + 1)]
    caption = "Each row's share of the points, over the expected share. ! marks an upset."
    table = Table("Player", *numbers, title=title, caption=caption, show_lines=True)
    for number, (row, tallies) in enumerate(lines, 1):
        cells = [_shares(tally) if tally else "" for tally in tallies]
        table.add_row(*map(Text, [f"{number} {row['name']}", *cells]))
    return table


def _shares(tally: showing.Tally) -> str:
    won, expected = tally.score / tally.played, tally.expected / tally.played
    return f"{'!' * tally.is_upset}{won:.0%}\n{expected:.0%}"


def _matchups(fit: Fit) -> Iterator[dict[str, Any]]:
    everyone = showing.listed_rows(fit)
    keys = list(everyone)
    for start in range(0, len(keys), _PLAYERS_AT_ONCE):
        some = keys[start : start + _PLAYERS_AT_ONCE]
        tallies = showing.tallies_of(fit, some)
        for key in some:
            for opponent, tally in tallies.get(key, {}).items():
                if opponent in everyone:
                    ids = everyone[key]["player"], everyone[opponent]["player"]
                    yield dict(zip(_MATCHUP_COLUMNS, (*ids, *tally, tally.is_upset), strict=True))
