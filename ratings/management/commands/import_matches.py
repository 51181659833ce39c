from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from ratings.management import base
from ratings.matches.reports import MatchReport
from ratings.matches.storing import store_results


class Command(base.Command):
    help = "Import matches from a JSON Lines file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("file", type=Path)

    def handle(self, path: str, file: Path, **_: Any) -> None:
        format = base.format_at(path)
        reports = list(map(MatchReport.model_validate_json, file.read_bytes().splitlines()))
        store_results(format=format, reports=reports, now=timezone.now())
        self.settle(format)
