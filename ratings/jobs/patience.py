"""Giving up on work that is taking too long for a request, without its having to know."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction

PATIENCE_SECONDS = 2.0

# Work is stopped only at these, so never while it ends a transaction or lets go of a lock.
_READS_A_TABLE = re.compile(r"\s*SELECT\b.*\bFROM\b", re.DOTALL)
_WRITES = re.compile(r"\s*(INSERT|UPDATE|DELETE|WITH)\b")


class OutOfPatience(BaseException):  # so that no handler of the work's own failures takes it
    pass


@contextmanager
def patience(*, is_change: bool) -> Iterator[None]:
    """Raise `OutOfPatience` from the first query after the time is up.

    A change is stopped only while that undoes all of it. Once any of it commits, it runs on.
    """
    deadline, depth = time.monotonic() + PATIENCE_SECONDS, len(connection.atomic_blocks)
    may_stop, has_written = True, False

    def run_on() -> None:
        nonlocal may_stop
        may_stop = False

    def watch(execute: Callable[..., Any], sql: str, *more: Any) -> Any:
        nonlocal has_written
        if has_written and len(connection.atomic_blocks) <= depth:
            run_on()
        if may_stop and is_change and _WRITES.match(sql):
            has_written = True
            transaction.on_commit(run_on)
        elif may_stop and time.monotonic() > deadline and _READS_A_TABLE.match(sql):
            run_on()  # whatever tidies up on the way out must be left to
            raise OutOfPatience
        return execute(sql, *more)

    with connection.execute_wrapper(watch):
        yield
