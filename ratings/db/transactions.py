"""Transactions that are retried after a collision, and consistent reads that lock nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import psycopg
from django.db import IntegrityError, OperationalError, transaction

from ratings.db.sql import IS_POSTGRES, execute

T = TypeVar("T")

_ATTEMPTS = 8


class LostRace(Exception):  # noqa: N818
    """Another transaction got there first, so look again."""


def is_deadlock(error: OperationalError) -> bool:
    return isinstance(error.__cause__, psycopg.errors.DeadlockDetected)


def atomic_with_retry(work: Callable[[], T]) -> T:
    """Run `work` in a transaction, and run it afresh if it collides with another."""
    for _ in range(_ATTEMPTS - 1):
        try:
            with transaction.atomic():
                return work()
        except (IntegrityError, LostRace):
            continue
        except OperationalError as error:
            if not is_deadlock(error):
                raise
    with transaction.atomic():
        return work()


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at the first, and no writer has to wait.

    Inside a transaction it adds nothing to that transaction's own isolation.
    """
    if transaction.get_connection().in_atomic_block:
        yield
    elif IS_POSTGRES:
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        execute("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            execute("ROLLBACK")
