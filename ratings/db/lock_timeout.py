"""An update that is skipped if it would have to wait for a lock."""

import sqlite3
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet

from ratings.db.sql import IS_POSTGRES


def update_unless_busy(rows: QuerySet, **values: Any) -> None:
    """Does nothing where another transaction is in the way."""
    if IS_POSTGRES:
        free = rows.select_for_update(skip_locked=True, no_key=True)
        with transaction.atomic(savepoint=False):
            rows.filter(pk__in=free.values("pk")).update(**values)
        return
    connection.ensure_connection()
    link = connection.connection
    [(usual_ms,)] = link.execute("PRAGMA busy_timeout")
    link.execute("PRAGMA busy_timeout = 0")
    try:
        rows.update(**values)
    except OperationalError as error:
        # The low byte is the kind, whatever the detail.
        if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
            raise
    finally:
        link.execute(f"PRAGMA busy_timeout = {usual_ms:d}")
