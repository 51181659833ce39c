"""What the commands that import a file share."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from ratings.engine.presets import PRESETS
from ratings.formats.typed_rules import get_preset
from ratings.importing import summary
from ratings.importing.answers import remembered_answers
from ratings.importing.drafts import format_or_draft
from ratings.importing.entries import OnStage, Reading, no_progress
from ratings.importing.guessing import best_guess
from ratings.importing.headers import ROLES
from ratings.importing.options import Options, column_field
from ratings.importing.plan import Plan, make_plan
from ratings.importing.preview import preview_plan
from ratings.importing.reading import FileReader
from ratings.importing.storing import import_lock, store_import
from ratings.management import base
from ratings.messages.doors import CommandDoor
from ratings.messages.refusals import Refusal
from ratings.models import Format

_ROLES_BY_FIELD = {column_field(role): role for role in ROLES}


class ImportCommandDoor(CommandDoor):
    """One flag, `--column`, chooses the columns of all the roles."""

    def name(self, field: str) -> str:
        return _ROLES_BY_FIELD.get(field) or super().name(field)

    def setting(self, field: str, value: Any) -> str:
        if role := _ROLES_BY_FIELD.get(field):
            return super().setting("columns", f"{role}={value}")
        is_mark = field == "split" and value != "none"  # A shell would act on a bare & or ;.
        if field in ("sheet", "words"):
            value = shlex.quote(value)
        return super().setting(field, repr(value) if is_mark else value)

    def arguments(self, options: Options) -> Iterator[str]:
        """What to type for these options."""
        for role in options.columns:
            for column in options.columns_of(role):
                yield from ("--column", f"{role}={column}")
        for word, meaning in options.words.items():
            yield from _with_value("--word", f"{word}={meaning}")
        for name, value in vars(options).items():
            if (
                name in self.flags
                and not isinstance(value, dict)
                and value != getattr(Options, name)
            ):
                flag = self.flags[name]
                yield from [flag] if value is True else _with_value(flag, str(value))


class ImportCommand(base.Command):
    roles: Sequence[str]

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
            help="a header, a number, a range or `none`, which may be repeated, "
            f"for one of: {', '.join(self.roles)}",
        )
        add("--afresh", action="store_true", help="do not use the answers given for earlier files")
        add("--no-header", action="store_true", help="the first row is no header")
        add("--sheet", default="", help="a workbook's sheet, if several have results")
        add("--encoding", default="", help="such as cp1252, for a file that is not Unicode")
        add("--ai-level", type=_level, metavar="N", help="makes a table's players AIs")
        add(
            "--members",
            default="",
            choices=["same", "different"],
            help="whom a member's name means",
        )
        add("--skip-bad-rows", action="store_true", help="import the other rows")

    def handle(
        self, path: str, file: Path, preset: str | None, dry_run: bool, **given: Any
    ) -> None:
        named = given["columns"]
        given["columns"] = {role: [c for r, c in named if r == role] for role, _ in named}
        given["words"] = dict(given.get("words", ()))
        options = Options(**{f.name: given[f.name] for f in fields(Options) if f.name in given})
        self._door = ImportCommandDoor(self.create_parser("", ""))
        self._guess: Options | None = None
        try:
            self._import(path, file, preset, dry_run, options)
        except Refusal as refusal:
            said = self._door.word(refusal.message)
            if self._guess:
                line = ["ladderhouse", self.__module__.rpartition(".")[2], path, str(file)]
                line += ["--preset", preset] if preset else []
                line += [*self._door.arguments(self._guess), "--dry-run"]
                said += f"\nTo see the best guess, run:\n  {shlex.join(line)}"
            raise CommandError(said) from None

    def _import(
        self, path: str, file: Path, preset: str | None, dry_run: bool, options: Options
    ) -> None:
        if dry_run:
            plan = self._plan(self._format(path, preset), file, options)
            with self.progress("Rating"):
                preview = preview_plan(plan, timezone.now())
            self._show(summary.foreseen(plan, preview))
            self._show([summary.Section("This was a dry run: nothing was stored")])
            return

        with import_lock():
            plan = self._plan(self._format(path, preset), file, options)
            with self._stages() as progress:
                import_ = store_import(
                    plan=plan, actor=self.actor, now=timezone.now(), progress=progress
                )
        totals, format = (
            summary.totals(plan, is_done=True),
            import_.format if import_ else plan.format,
        )
        del plan  # rating a large file needs the memory
        self._show([totals])
        if import_:
            self.say(f"To take it back: undo_import {format.path} {import_.pk}")
        if format.pk:
            self.rate_what_is_stored(format)
        self._show(summary.exclusions_of(import_) if import_ else ())

    def _format(self, path: str, preset: str | None) -> Format:
        format = format_or_draft(path, preset)
        if preset and format.rules != get_preset(preset):
            self.say(f"{path} exists, and keeps its own rules rather than those of {preset}.")
        return format

    def _plan(self, format: Format, file: Path, options: Options) -> Plan:
        name, now = file.name.encode(errors="replace").decode(), timezone.now()
        with self._stages() as progress:
            reading = self._read(format, file, options, progress)
            progress("Checking", 0, 0)
            plan = make_plan(
                format=format,
                file_name=name,
                reading=reading,
                read_again=lambda: self._read(format, file, options, no_progress),
                options=options,
                now=now,
            )
        self._show([summary.how_it_was_read(plan, self._door), *summary.problems(plan, self._door)])
        if plan.is_stopped:
            raise summary.nothing_imported(plan)
        self._show(summary.players(plan))
        return plan

    def _read(self, format: Format, file: Path, options: Options, progress: OnStage) -> Reading:
        remembered, now = remembered_answers(format), timezone.now()

        def try_out(guess: Options) -> Reading:
            return FileReader(file, guess, now, no_progress, remembered).read()

        try:
            return FileReader(file, options, now, progress, remembered).read()
        except Refusal as refusal:
            self._guess = best_guess(refusal.with_traceback(None), options, try_out)
            raise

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

    def _show(self, sections: Iterable[summary.Section]) -> None:
        for section in sections:
            self.say(f"{section.title}{':' if section.lines else '.'}")
            lines = iter(section.lines)
            while some := list(islice(lines, 1000)):  # There may be a million bad rows.
                self.say("  " + "\n  ".join(some))


def _with_value(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _level(text: str) -> int:
    if not text.isdecimal() or int(text) > 1000:
        raise ArgumentTypeError("must be a whole number from 0 to 1000")
    return int(text)


def _role_and_column(text: str) -> tuple[str, str]:
    role, equals, column = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"write ROLE=COLUMN, such as winner=2, not {text!r}")
    return role.strip().lower(), column.strip()
