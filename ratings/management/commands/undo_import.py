from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.importing.undoing import undo_import
from ratings.management import base
from ratings.messages.message import Joined
from ratings.messages.refusals import Refusal
from ratings.models import Import

_LISTED = 20


class Command(base.Command):
    help = "Take back a whole import: delete its matches, and restore any that it voided."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("number", nargs="?", type=int, help="leave it out to list the imports")
        parser.add_argument("--reason", default="Undone from the command line")

    def handle(self, path: str, number: int | None, reason: str, **_: Any) -> None:
        format = base.format_at(path)
        import_ = format.imports.filter(pk=number or 0).first()
        if not import_:
            standing = format.imports.filter(undone_at=None).order_by("-pk")[:_LISTED]
            if not standing:
                raise Refusal("no_import_to_undo", "{format} has no import to undo.", format=path)
            raise Refusal(
                "import_number_needed",
                "Give the number of an import:\n{imports}",
                imports=Joined([_line(each) for each in standing], "\n"),
            )
        with self.progress(f"Rating {path}") as progress:
            undone = undo_import(
                import_=import_,
                actor=self.actor,
                reason=reason,
                now=timezone.now(),
                progress=progress,
            )
        self.say(f"Undid {import_.file_name}. {undone}")


def _line(import_: Import) -> str:
    when = timezone.localtime(import_.created_at)
    return f"  {import_.pk}  {when:%Y-%m-%d %H:%M}  {import_.file_name}  ({import_.added:,} added)"
