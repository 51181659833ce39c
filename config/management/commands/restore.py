from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from config.operations.backups import restore_backup
from ratings.management import base
from ratings.messages.refusals import Refusal


class Command(base.Command):
    help = "Load a backup, made on SQLite or PostgreSQL, into either. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="discard all that the database holds now"
        )

    def handle(self, path: Path, replace: bool, **_: Any) -> None:
        try:
            with self.progress("Restoring") as progress:
                rows = restore_backup(path=path, replace=replace, progress=progress)
        except OSError as error:
            raise Refusal(
                "cannot_read_backup",
                "Cannot read {path}: {cause}.",
                path=path,
                cause=error.strerror,
            ) from None
        self.say(f"Restored {rows:,} rows from {path}.")
