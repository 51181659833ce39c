"""The backups that the site keeps: one a day, one before each upgrade, and any asked for."""

import logging
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.cache import cache
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from config.operations.backups import DRAFT_PREFIX, is_in_use, write_backup
from ratings import db

logger = logging.getLogger(__name__)

EVERY = timedelta(days=1)
ALL_KEPT_FOR = timedelta(days=7)
MONTHLY_KEPT_FOR = timedelta(days=100)
#: A backup gives up rather than leave less room than this for results.
SPARE_BYTES = 200 * 2**20

_STAMP, _STAMP_LENGTH = "%Y-%m-%d-%H%M%S", len("2025-07-01-000000")
_KINDS = ("daily", "upgrade", "manual")
_FAILURE_KEY = "backup-failure"


class Backup(NamedTuple):
    made_at: datetime
    path: Path


def folder() -> Path:
    return settings.DATA_DIR / "backups"


def kept_backups() -> list[Backup]:
    """The newest first. Files that the operator has put beside them are left alone."""
    stamp = "[0-9]" * 4 + "-[01][0-9]-[0-3][0-9]-" + "[0-9]" * 6
    paths = [path for kind in _KINDS for path in folder().glob(f"{stamp}-{kind}.zip")]
    return sorted((Backup(_time_of(path), path) for path in paths), reverse=True)


def backup_fault(now: datetime) -> str | None:
    """What staff should be told, if automatic backups are on and not working."""
    if not settings.AUTOMATIC_BACKUPS:
        return None
    if cause := cache.get(_FAILURE_KEY):
        return f"The last backup failed. {cause}"
    if (kept := kept_backups()) and now - kept[0].made_at > 2 * EVERY:
        return "No backup has been made for two days. Check that a worker is running."
    return None


def back_up_if_due(now: datetime) -> None:
    is_fresh = any(now - EVERY < backup.made_at <= now for backup in kept_backups())
    if not settings.AUTOMATIC_BACKUPS or is_fresh or not is_in_use():
        return
    back_up_now("daily", now)


def back_up_now(kind: str, now: datetime) -> str | None:
    """Return the cause if it fails. Admin's first page shows that too, until one succeeds."""
    try:
        _back_up(kind, current_apps, now)
    except Exception as error:
        logger.exception("The %s backup failed", kind)
        cache.set(_FAILURE_KEY, _cause(error), timeout=None)
        return _cause(error)
    cache.delete(_FAILURE_KEY)
    _prune(now)
    return None


def back_up_before_migrating(plan: list, apps: Apps, **_: Any) -> None:
    """`apps` holds the models as the tables have them now, before the `plan` is carried out."""
    is_restoring = connection.in_atomic_block
    is_new = not MigrationRecorder(connection).applied_migrations()
    if not (settings.AUTOMATIC_BACKUPS and plan) or is_new or is_restoring:
        return
    # An upgrade that was interrupted has its backup, and its tables are half converted.
    under_way, now = folder() / ".upgrading", timezone.now()
    if under_way.exists() and now.timestamp() - under_way.stat().st_mtime < EVERY.total_seconds():
        return
    try:
        _back_up("upgrade", apps, now)
    except Exception as error:
        raise CommandError(
            f"The database was not upgraded, as it could not be backed up first. {_cause(error)} "
            "To upgrade without a backup, set LADDERHOUSE_BACKUPS=false."
        ) from error
    under_way.touch()


def note_upgrade_finished(**_: Any) -> None:
    (folder() / ".upgrading").unlink(missing_ok=True)


def _back_up(kind: str, registry: Apps, now: datetime) -> None:
    folder().mkdir(mode=0o700, exist_ok=True)
    with db.lock("backup"):
        for left_by_a_kill in folder().glob(f"{DRAFT_PREFIX}*"):
            shutil.rmtree(left_by_a_kill)
        _check_room(max((one.path.stat().st_size for one in kept_backups()[:1]), default=0))
        path = folder() / f"{now.astimezone(UTC):{_STAMP}}-{kind}.zip"
        if not path.exists():  # A double click asks twice in one second.
            write_backup(path=path, registry=registry, progress=lambda *_: _check_room())


def _check_room(expected_bytes: int = 0) -> None:
    if shutil.disk_usage(folder()).free < expected_bytes + SPARE_BYTES:
        raise OSError(0, "The disk is nearly full")


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"Cannot write to {folder()}: {error.strerror}."
    return f"The cause was: {error}"


def _prune(now: datetime) -> None:
    """Keep the last week's, and the first of each month for a few months."""
    kept = kept_backups()
    first_of_month = {f"{backup.made_at:%Y-%m}": backup for backup in kept}.values()
    for backup in kept:
        kept_for = MONTHLY_KEPT_FOR if backup in first_of_month else ALL_KEPT_FOR
        if now - backup.made_at > kept_for:
            backup.path.unlink(missing_ok=True)


def _time_of(path: Path) -> datetime:
    return datetime.strptime(path.name[:_STAMP_LENGTH], _STAMP).replace(tzinfo=UTC)
