"""Named locks that hold across processes."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import filelock
import psycopg
from django.db import OperationalError, connection

from ratings.db.sql import IS_POSTGRES, query


@contextmanager
def lock(name: str, wait_seconds: float | None = None) -> Iterator[bool]:
    """Hold a named lock across transactions and processes, and yield whether it was won.

    It waits without limit by default, dies with its holder, and is not re-entrant.
    """
    hold = _advisory_lock if IS_POSTGRES else _file_lock
    with hold(name, wait_seconds) as won:
        yield won


@contextmanager
def _advisory_lock(name: str, wait_seconds: float | None) -> Iterator[bool]:
    key = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
    if wait_seconds == 0:
        [(won,)] = query("SELECT pg_try_advisory_lock(%s)", key)
    else:
        try:
            timeout = f"{round((wait_seconds or 0) * 1000)}ms"
            query("SELECT set_config('lock_timeout', %s, true), pg_advisory_lock(%s)", timeout, key)
            won = True
        except OperationalError as error:
            if not isinstance(error.__cause__, psycopg.errors.LockNotAvailable):
                raise
            # The lock can be granted in the very instant that the wait times out.
            query("SELECT pg_advisory_unlock(%s)", key)
            won = False
    try:
        yield won
    finally:
        if won:
            with suppress(OperationalError):  # a lost connection has released it already
                query("SELECT pg_advisory_unlock(%s)", key)


@contextmanager
def _file_lock(name: str, wait_seconds: float | None) -> Iterator[bool]:
    file = filelock.FileLock(f"{connection.settings_dict['NAME']}.locks/{name}")
    with ExitStack() as stack:
        try:
            timeout = -1 if wait_seconds is None else wait_seconds
            stack.enter_context(file.acquire(timeout, poll_interval=0.002))
        except filelock.Timeout:
            won = False
        else:
            won = True
        yield won
