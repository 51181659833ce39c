"""Tables as CSV files in the data folder, each written once for all who ask for that version."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Max

from ratings import db
from ratings.exporting.tables import table_csv
from ratings.models import AuditEntry
from ratings.tables.base import Table

#: A result in another format can rename a player with no new version here, so files expire.
KEPT_FOR = timedelta(minutes=10)


@contextmanager
def table_file(table: Table, *, key: str, version: int) -> Iterator[Path]:
    """Open the file inside the block. After it, a newer version may remove the file."""
    # Staff can rename or erase a player and move no rating, but never without an audit entry.
    audited = AuditEntry.objects.aggregate(last=Max("pk", default=0))["last"]
    path = _folder() / f"{key}.{version}.{audited}.csv"
    with db.lock(f"table-file-{key}"):
        if not path.exists():
            for older in _folder().glob(f"{key}.*"):
                _remove(older)
            draft = path.with_suffix(".part")
            # Without the byte-order mark, Excel garbles every name that is not ASCII.
            with db.snapshot(), draft.open("w", encoding="utf-8-sig", newline="") as file:
                file.writelines(table_csv(table))
            draft.replace(path)
        yield path


def forget_table_files(now: datetime) -> None:
    for path in _folder().iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < (now - KEPT_FOR).timestamp():
                _remove(path)


def _folder() -> Path:
    folder = settings.DATA_DIR / "tables"
    folder.mkdir(exist_ok=True)
    return folder


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that is being read
        path.unlink()
