"""Every table in one file that either database can load, so a restore is also the way to move.

A backup is a zip. For each table it holds lines of JSON, each a list of some thousands of rows.
One from an earlier version is loaded into that version's tables, which are then migrated.
"""

import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import orjson
from django.apps import apps
from django.apps.registry import Apps
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.files import File
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from ratings import db
from ratings.messages.message import Named
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Game, Player
from ratings.settling.references import broken_references
from ratings.settling.run import OnProgress

DRAFT_PREFIX = ".backup-"
_MANIFEST = "manifest.json"
_ROWS_PER_LINE = 5000
_ENCRYPTED = 0x1  # among a zip member's flags
_UNREADABLE = (BadZipFile, EOFError, NotImplementedError, zlib.error)
# Both databases give and take these as JSON does. Converting only the rest keeps big tables quick.
_PLAIN = ("AutoField", "IntegerField", "FloatField", "BooleanField", "CharField", "TextField")


class _Table:
    def __init__(self, model: type[models.Model]) -> None:
        self.model = model
        self.name = model._meta.db_table
        self.file_name = f"{self.name}.jsonl"
        fields = sorted(model._meta.local_concrete_fields, key=lambda field: str(field.column))
        self.columns = [str(field.column) for field in fields]
        stored_as = [getattr(field, "target_field", field) for field in fields]
        self._special = {
            index: field
            for index, field in enumerate(stored_as)
            if not field.get_internal_type().endswith(_PLAIN)
        }

    def read(self) -> Iterator[Any]:
        columns = ", ".join(map(connection.ops.quote_name, self.columns))
        rows = db.stream(f"SELECT {columns} FROM {self.name}")
        return self._convert(rows, _from_database) if self._special else rows

    def fill(self, rows: Iterator[Any]) -> None:
        prepared = self._convert(rows, _for_database) if self._special else rows
        db.fill(self.name, self.columns, prepared)

    def _convert(self, rows: Iterator[Any], convert: Callable[..., Any]) -> Iterator[list]:
        for row in map(list, rows):
            for index, field in self._special.items():
                if row[index] is not None:
                    row[index] = convert(field, row[index])
            yield row


def _from_database(field: Any, value: Any) -> Any:
    column = field.cached_col
    for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection):
        value = convert(value, column, connection)
    return value


def _for_database(field: Any, value: Any) -> Any:
    return field.get_db_prep_save(field.to_python(value), connection)


def _tables(registry: Apps = apps) -> list[_Table]:
    every_model = registry.get_models(include_auto_created=True)
    return [_Table(model) for model in every_model if not model._meta.proxy]


def _migrations() -> list[str]:
    applied = MigrationRecorder(connection).applied_migrations()
    return sorted(".".join(migration) for migration in applied)


def _schema(tables: list[_Table]) -> dict[str, Any]:
    return {"migrations": _migrations(), "columns": {table.name: table.columns for table in tables}}


def write_backup(*, path: Path, progress: OnProgress, registry: Apps = apps) -> int:
    """Save the database as of one moment, while the site runs. Returns the number of rows."""
    if path.exists():
        raise Conflict("backup_exists", "{path} exists already.", path=path)
    tables, total = _tables(registry), 0
    # The file gets its name only when it is whole.
    with TemporaryDirectory(dir=path.parent, prefix=DRAFT_PREFIX) as folder:
        draft = Path(folder) / path.name
        draft.touch(mode=0o600)  # it holds password hashes and webhook secrets
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive, db.snapshot():
            for done, table in enumerate(tables):
                rows = table.read()
                with archive.open(table.file_name, "w", force_zip64=True) as file:
                    while line := list(islice(rows, _ROWS_PER_LINE)):
                        file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
                        total += len(line)
                        progress(done, len(tables))
                progress(done + 1, len(tables))
            archive.writestr(_MANIFEST, orjson.dumps({"schema": _schema(tables), "rows": total}))
        draft.rename(path)
    return total


def is_in_use() -> bool:
    return any(model.objects.exists() for model in (Game, Player, User))


def restore_backup(*, path: Path | File, replace: bool, progress: OnProgress) -> int:
    """Make the database what the backup holds, or leave it as it was. Returns the row count."""
    if not replace and is_in_use():
        raise Conflict(
            "database_in_use",
            "This database is in use. To discard all that it holds, add {replace}.",
            replace=Named("replace"),
        )
    try:
        with (
            _opened(path) as archive,
            connection.constraint_checks_disabled(),
            transaction.atomic(),
        ):
            manifest = _manifest_of(archive, path)
            theirs, ours = set(manifest["schema"]["migrations"]), set(_migrations())
            if theirs - ours:
                raise Refusal(
                    "backup_too_new",
                    "{path} is from a later version of Ladderhouse. Upgrade first.",
                    path=path,
                )
            tables = _tables() if theirs == ours else _earlier_tables(theirs)
            if manifest["schema"] != _schema(tables):
                raise _damaged(path, "Its columns are not those of its version.")
            _load(archive, tables, manifest["rows"], progress)
            if theirs != ours:
                db.defer_constraints(False)
                call_command("migrate", verbosity=0, skip_checks=True)
            for fault, rows in broken_references().items():
                raise IntegrityError(f"{rows:,} {fault}")
    except (*_UNREADABLE, KeyError, orjson.JSONDecodeError):
        raise _damaged(path, "Part of it is missing or unreadable. Try another copy.") from None
    except (DataError, IntegrityError) as error:
        raise Refusal(
            "backup_row_refused",
            "The database refused a row of {path}: {cause}",
            path=path,
            cause=error,
        ) from None
    return manifest["rows"]


def _opened(path: Path | File) -> ZipFile:
    try:
        return ZipFile(path)
    except (*_UNREADABLE, UnicodeError):
        raise _damaged(path, "It is not a whole zip file, so it may have been cut short.") from None


def _manifest_of(archive: ZipFile, path: Path | File) -> dict[str, Any]:
    is_locked = any(member.flag_bits & _ENCRYPTED for member in archive.infolist())
    if not is_locked and _MANIFEST in archive.namelist():
        match manifest := orjson.loads(archive.read(_MANIFEST)):
            case {"schema": {"migrations": list()}, "rows": int()}:
                return manifest
    raise _damaged(path, "It is another zip file. Use the backup as it was made, not repacked.")


def _damaged(path: Path | File, cause: str) -> Refusal:
    return Refusal(
        "backup_damaged",
        "{path} is damaged, or is not a Ladderhouse backup. {cause}",
        path=path,
        cause=cause,
    )


def _earlier_tables(migrations: set[str]) -> list[_Table]:
    """Replace our tables with empty ones, as these migrations left them."""
    db.drop_tables([MigrationRecorder.Migration._meta.db_table, *(t.name for t in _tables())])
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if str(step[0]) in migrations]
    return _tables(executor.migrate([], plan).apps)


def _load(archive: ZipFile, tables: list[_Table], total: int, progress: OnProgress) -> None:
    done = 0

    def rows_of(table: _Table) -> Iterator[list]:
        nonlocal done
        with archive.open(table.file_name) as file:
            for rows in map(orjson.loads, file):
                yield from rows
                done += len(rows)
                progress(done, total)

    every_model = [table.model for table in tables]
    # Even a new database has rows, such as permissions, under keys of its own.
    for statement in connection.ops.sql_flush(no_style(), [table.name for table in tables]):
        db.execute(statement)
    ContentType.objects.clear_cache()
    db.defer_constraints(True)
    for table in tables:
        table.fill(rows_of(table))
    for statement in connection.ops.sequence_reset_sql(no_style(), every_model):
        db.execute(statement)
    db.refresh_statistics(*every_model)
    connection.check_constraints()
