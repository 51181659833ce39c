from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from config.operations.backups import write_backup
from ratings.management import base
from ratings.messages.refusals import Refusal


class Command(base.Command):
    help = "Save the whole database to a new file. The site can go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path, help="such as ladderhouse.zip")

    def handle(self, path: Path, **_: Any) -> None:
        try:
            with self.progress("Backing up") as progress:
                rows = write_backup(path=path, progress=progress)
        except OSError as error:
            raise Refusal(
                "cannot_write_backup",
                "Cannot write {path}: {cause}.",
                path=path,
                cause=error.strerror,
            ) from None
        self.say(f"Saved {rows:,} rows to {path}.")
