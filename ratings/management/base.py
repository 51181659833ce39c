"""What all of our commands share."""

import getpass
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from ratings import db
from ratings.formats.registry import get_format, split_path
from ratings.matches.schema import read_time
from ratings.messages.doors import CommandDoor
from ratings.messages.refusals import Refusal
from ratings.models import Format, SiteSettings
from ratings.settling.settle import settle


class Command(BaseCommand):
    """Data goes to `self.stdout`, and messages to `self.say`. A refusal shows no traceback."""

    requires_system_checks = []  # They would load every URL, view and form first.

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            prepare_database()
            with timezone.override(SiteSettings.load().zone):
                times = {k: v.read() for k, v in options.items() if isinstance(v, _TypedTime)}
                return super().execute(*args, **options | times)
        except Refusal as refusal:
            door = CommandDoor(self.create_parser("ladderhouse", ""))
            raise CommandError(door.word(refusal.message)) from None
        except OperationalError as error:
            raise CommandError(f"The database did not answer: {error}") from None
        except BrokenPipeError:  # The reader has left, as `| head` does.
            sys.stdout = None
            sys.exit(1)

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def draw(self, table: Table) -> None:
        for column in table.columns:
            column.overflow = "fold"  # Long names may differ only at their ends.
        console = Console()
        with console.capture() as drawn:
            console.print(table)
        self.stdout.write(drawn.get(), ending="")

    @property
    def actor(self) -> str:
        return f"{getpass.getuser()} (command line)"

    @contextmanager
    def progress(self, label: str) -> Iterator[Callable[[int, int], None]]:
        """A bar on a terminal, and nothing elsewhere. Call what it yields with done and total."""
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
            bar = bars.add_task(label, total=None)
            yield lambda done, total: bars.update(bar, completed=done, total=total)

    def settle(self, format: Format) -> None:
        with self.progress(f"Rating {format.path}") as progress:
            settle(format, timezone.now(), progress)

    def rate_what_is_stored(self, format: Format) -> None:
        """Settle after a change that has committed, and that a failure must not seem to undo."""
        try:
            self.settle(format)
        except (Exception, KeyboardInterrupt) as error:
            raise CommandError(
                f"The change is stored, but rating it stopped: {error!r}. Do not repeat it. "
                f"A running site finishes the work, and so does: verify_ratings {format.path}"
            ) from error
        self.say("The ratings are up to date.")


def format_at(path: str) -> Format:
    return get_format(*split_path(path))


class _TypedTime(NamedTuple):
    """An argument that reaches `handle` as a time. It is read once the site's zone is known."""

    text: str

    def read(self) -> datetime:
        try:
            return read_time(self.text)
        except ValueError as error:
            raise Refusal(
                "bad_time_argument", "{text!r} {fault}", text=self.text, fault=error
            ) from None


def time_argument(text: str) -> _TypedTime:
    return _TypedTime(text)


def prepare_database() -> None:
    """Create or upgrade the embedded database. PostgreSQL's operator runs `migrate` instead."""
    if not _is_migrated():
        if db.IS_POSTGRES:
            raise Refusal(
                "not_migrated", "The database is not up to date. Run the `migrate` command first."
            )
        with db.lock("migrate"):
            call_command("migrate", verbosity=0, skip_checks=True)


def _is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
