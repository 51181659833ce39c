from argparse import ArgumentParser
from typing import Any

from django.utils import timezone
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ratings.exporting.tables import table_csv
from ratings.exporting.text import json_array
from ratings.management import base
from ratings.tables.base import PAGE_SIZE
from seasons.tables import Choice, choose_table


class Command(base.Command):
    help = f"Print a format's table: its top {PAGE_SIZE}, or every row as CSV or JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("--season", metavar="SLUG", help="or `current`; default: all time")
        parser.add_argument("--revision", type=int, help="of a closed season's snapshots")
        parser.add_argument("--ai", action="store_true", help="list the AIs")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--csv", action="store_true")
        shape.add_argument("--json", action="store_true")

    def handle(self, path: str, csv: bool, json: bool, **options: Any) -> None:
        format = base.format_at(path)
        self.settle(format)
        scope = {name: options[name] for name in ("season", "revision", "ai")}
        choice = choose_table(format, now=timezone.now(), **scope)
        if not csv and not json:
            self._show(f"{format} · {choice.scope.name}", choice)
            return
        for piece in table_csv(choice.table) if csv else json_array(choice.table):
            self.stdout.write(piece, ending="")

    def _show(self, title: str, choice: Choice) -> None:
        numbers = [Column(name, justify="right") for name in ("Rating", "Change", "W", "L", "D")]
        table = Table(Column("#", justify="right"), "Player", *numbers, "Tier", title=Text(title))
        for row in choice.table.page(1):
            badge = f"placement {row['placement']}" if row["placement"] else row["tier"] or ""
            unsure = f" ±{row['deviation']:.0f}" if row["deviation"] else ""
            cells = [
                row["rank"] or "",
                row["name"],
                f"{row['rating']}{unsure}",
                f"{row['change']:+}",
            ]
            cells += [row["wins"], row["losses"], row["draws"], badge]
            table.add_row(*(Text(str(cell)) for cell in cells))
        console = Console()
        with console.capture() as drawn:
            console.print(table)
        self.stdout.write(drawn.get(), ending="")
        if (count := choice.table.count()) > PAGE_SIZE:
            self.say(f"The top {PAGE_SIZE} of {count:,}. Use --csv or --json for them all.")
