"""Keeping Python and PostgreSQL busy at once."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connection, connections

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
    # The lambda finds that thread's connection.
    yield from _on_a_thread(items, begin=lambda: None, end=lambda: connection.close())


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """Read each item on another thread, while the caller works on the one before it.

    Both use the caller's connection, and so its snapshot. Neither may write.
    """
    if not IS_POSTGRES:
        yield from items
        return
    own = connections["default"]
    own.inc_thread_sharing()
    yield from _on_a_thread(
        items, begin=lambda: connections.__setitem__("default", own), end=own.dec_thread_sharing
    )


def _on_a_thread(items: Iterator[T], begin: Callable, end: Callable) -> Iterator[T]:
    with ThreadPoolExecutor(1, "ahead", initializer=begin) as thread:
        try:
            coming = thread.submit(next, items, None)
            while (item := coming.result()) is not None:
                coming = thread.submit(next, items, None)
                yield item
        finally:
            thread.submit(end)
