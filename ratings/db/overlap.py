"""Keeping Python and PostgreSQL busy at once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connection

from ratings.db.sql import IS_POSTGRES

T = TypeVar("T")


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    """Work out each item on another thread, while the caller writes the one before it.

    That thread has a connection of its own, so it must only read, and must not need those writes.
    The caller does the writing since its connection holds the locks, and loses them only with it.
    """
    if not IS_POSTGRES or connection.in_atomic_block:
        yield from items
        return
    with ThreadPoolExecutor(1, "ahead") as thread:
        try:
            coming = thread.submit(next, items, None)
            while (item := coming.result()) is not None:
                coming = thread.submit(next, items, None)
                yield item
        finally:
            thread.submit(lambda: connection.close())  # the lambda finds that thread's connection
