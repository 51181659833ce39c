from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.utils import timezone

from ratings.engine.moments import BEGINNING
from ratings.engine.presets import PRESETS
from ratings.engine.rulebook import Rulebook
from ratings.errors import NotFound, Refusal
from ratings.formats import check_slug, split_path
from ratings.importing import report
from ratings.importing.columns import ROLES
from ratings.importing.entries import OnStage
from ratings.importing.options import DATE_ORDERS, Options
from ratings.importing.plan import Plan, make_plan
from ratings.importing.preview import preview_plan
from ratings.importing.reading import FileReader
from ratings.importing.storing import import_lock, store_import
from ratings.management import base
from ratings.models import Format, Game
from ratings.rule_settings import get_preset


class Command(base.Command):
    help = "Import results from CSV, TSV, xlsx, ods, JSON or JSON Lines: all of them or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("path", metavar="GAME/FORMAT")
        add("file", type=Path)
        add("--preset", help=f"creates the format if it is missing: {', '.join(PRESETS)}")
        add("--dry-run", action="store_true", help="show what would happen, and store nothing")
        add(
            "--column",
            dest="columns",
            metavar="ROLE=COLUMN",
            type=_role_and_column,
            action="append",
            default=[],
            help=f"a column's header, number or `none`, for one of: {', '.join(ROLES)}",
        )
        add("--no-header", action="store_true", help="the first row is a match")
        add("--sheet", default="", help="a workbook's sheet; default: the first with results")
        add("--encoding", default="", help="such as cp1252; default: detected")
        add("--date-order", default="", choices=DATE_ORDERS, help="for dates such as 01/02/2024")
        add("--date", default="", help="the date of every row, in a file that has none")
        add("--skip-bad-rows", action="store_true", help="import the other rows")
        changed = parser.add_mutually_exclusive_group().add_argument
        changed("--sync", action="store_true", help="void rows since edited or removed")
        changed("--keep-missing", action="store_true", help="keep rows that this file lacks")

    def handle(
        self, path: str, file: Path, preset: str | None, dry_run: bool, **given: Any
    ) -> None:
        given["columns"] = dict(given["columns"])
        options = Options(**{option.name: given[option.name] for option in fields(Options)})
        if dry_run:
            plan = self._plan(self._format(path, preset), file, options)
            with self.progress("Rating"):
                preview = preview_plan(plan, timezone.now())
            self._show(report.foreseen(plan, preview))
            self._show([report.Section("This was a dry run: nothing was stored")])
            return

        with import_lock():
            plan = self._plan(self._format(path, preset), file, options)
            with self._stages() as progress:
                record = store_import(
                    plan=plan, actor=self.actor, now=timezone.now(), progress=progress
                )
        totals, format = report.totals(plan, is_done=True), record.format if record else plan.format
        del plan  # rating a large file needs the memory
        self._show([totals])
        if record:
            self.say(f"To take it back: undo_import {format.path} {record.pk}")
        if format.pk:
            self.rate_what_is_stored(format)
        self._show(report.exclusions_of(record) if record else ())

    def _format(self, path: str, preset: str | None) -> Format:
        """The format, or a draft of the one that `--preset` is to create."""
        rules = get_preset(preset) if preset else None
        try:
            format = base.format_at(path)
        except NotFound as missing:
            if not rules:
                presets = ", ".join(PRESETS)
                raise Refusal(f"{missing} Create it with --preset and one of {presets}.") from None
            game, slug = split_path(path)
            check_slug(game, "game")
            check_slug(slug, "format")
            format = Format(
                game=Game.objects.filter(slug=game).first() or Game(slug=game), slug=slug
            )
            format.set_rulebook(Rulebook([(BEGINNING, rules)]))
        if rules and format.rules != rules:
            self.say(f"{path} exists, and keeps its own rules rather than those of {preset}.")
        return format

    def _plan(self, format: Format, file: Path, options: Options) -> Plan:
        name, now = file.name.encode(errors="replace").decode(), timezone.now()
        with self._stages() as progress:
            reading = FileReader(file, options, now, progress).read()
            progress("Checking", 0, 0)
            plan = make_plan(
                format=format, file_name=name, reading=reading, options=options, now=now
            )
        self._show([report.how_it_was_read(plan), *report.problems(plan)])
        if plan.is_stopped:
            raise Refusal(f"Nothing was imported: {report.why_stopped(plan)}.")
        self._show(report.players(plan))
        return plan

    @contextmanager
    def _stages(self) -> Iterator[OnStage]:
        """One progress bar after another."""
        bars = {}
        with ExitStack() as shown:

            def progress(stage: str, done: int, total: int) -> None:
                if stage not in bars:
                    shown.close()
                    bars[stage] = shown.enter_context(self.progress(stage))
                if total:
                    bars[stage](done, total)

            yield progress

    def _show(self, sections: Iterable[report.Section]) -> None:
        for section in sections:
            self.say(f"{section.title}{':' if section.lines else '.'}")
            for line in section.lines:
                self.say(f"  {line}")


def _role_and_column(text: str) -> tuple[str, str]:
    role, equals, column = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"write ROLE=COLUMN, such as winner=2, not {text!r}")
    return role.strip().lower(), column.strip()
