"""What a restore from an earlier version needs. Call these inside its transaction."""

from collections.abc import Iterable

from django.db import connection

from ratings.db.sql import IS_POSTGRES, execute


def drop_tables(names: Iterable[str]) -> None:
    for name in names:
        execute(f"DROP TABLE {connection.ops.quote_name(name)}{' CASCADE' if IS_POSTGRES else ''}")


def defer_constraints(deferred: bool) -> None:
    """Tables load in any order, but PostgreSQL will not alter one that has checks waiting."""
    if IS_POSTGRES:
        execute(f"SET CONSTRAINTS ALL {'DEFERRED' if deferred else 'IMMEDIATE'}")
