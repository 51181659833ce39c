from argparse import ArgumentParser
from typing import Any

from ratings.exporting.matches import matches_csv, matches_jsonl
from ratings.exporting.text import in_blocks
from ratings.management import base


class Command(base.Command):
    help = "Print a format's matches as JSON Lines or CSV, either of which import_matches reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("--csv", action="store_true")

    def handle(self, path: str, csv: bool, **_: Any) -> None:
        export = matches_csv if csv else matches_jsonl
        for block in in_blocks(export(base.format_at(path))):
            self.stdout.write(block, ending="")
