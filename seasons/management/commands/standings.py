from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.utils import timezone
from rich.table import Column, Table
from rich.text import Text

from ratings.exporting.tables import table_csv
from ratings.exporting.text import json_array
from ratings.management import base
from ratings.strengths.publishing import refit
from ratings.strengths.showing import too_large
from ratings.tables.base import PAGE_SIZE, TableRow
from seasons.tables import Choice, choose_table, lists_only_ais


class Command(base.Command):
    help = f"Print a format's table: its top {PAGE_SIZE}, or every row as CSV or JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("--season", metavar="SLUG", help="or `current`; default: all time")
        parser.add_argument("--revision", type=int, help="of a closed season's snapshots")
        parser.add_argument(
            "--ai", action="store_true", help="list the AIs, even if there are humans"
        )
        parser.add_argument("--tag", metavar="NAME:VALUE", help="only those who have this tag")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--csv", action="store_true")
        shape.add_argument("--json", action="store_true")

    def handle(self, path: str, csv: bool, json: bool, **options: Any) -> None:
        format = base.format_at(path)
        self.settle(format)
        now, season, revision = timezone.now(), options["season"], options["revision"]
        choose = partial(
            choose_table, now=now, season=season, revision=revision, tag=options["tag"]
        )
        choice = choose(format, ai=options["ai"])
        is_fitted = format.rules.rank_by == "strength" and not choice.snapshot
        if is_fitted:
            refit(choice.scope.pk, now)
            format = base.format_at(path)  # with the tables' new version
        is_ai = options["ai"] or lists_only_ais(format, choice.table, partial(choose, format))
        choice = choose(format, ai=is_ai)
        if is_fitted and not choice.table.is_by_strength:
            self.say(str(too_large()))
        if not csv and not json:
            self._show(f"{format} · {choice.scope.name}", choice)
            return
        for piece in table_csv(choice.table) if csv else json_array(choice.table):
            self.stdout.write(piece, ending="")

    def _show(self, title: str, choice: Choice) -> None:
        names = [*["Strength"] * choice.table.is_by_strength, "Rating", "Change", "W", "L", "D"]
        numbers = [Column(name, justify="right") for name in names]
        table = Table(Column("#", justify="right"), "Player", *numbers, "Tier", title=Text(title))
        for row in choice.table.page(1):
            badge = f"placement {row['placement']}" if row["placement"] else row["tier"] or ""
            unsure = f" ±{row['deviation']:.0f}" if row["deviation"] else ""
            cells = [
                row["rank"] or "",
                row["name"],
                *([_strength(row)] if choice.table.is_by_strength else []),
                f"{row['rating']}{unsure}",
                f"{row['change']:+}",
            ]
            cells += [row["wins"], row["losses"], row["draws"], badge]
            table.add_row(*(Text(str(cell)) for cell in cells))
        self.draw(table)
        if (count := choice.table.count()) > PAGE_SIZE:
            self.say(f"The top {PAGE_SIZE} of {count:,}. Use --csv or --json for them all.")


def _strength(row: TableRow) -> str:
    return "" if row["strength"] is None else f"{row['strength']} ±{row['margin']}"
