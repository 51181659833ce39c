"""Saves a busy server from running the same lookup once for every request.

A request may reuse the rows of a query that began after the request arrived. Those rows are as
fresh as its own query's would have to be: a key revoked, or a result answered, before the request
was sent is always seen.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ratings.db.sql import Row, query

_MAX_KEPT = 1000

_arrived_ns: ContextVar[int | None] = ContextVar("arrived_ns", default=None)
_latest: dict[Hashable, tuple[int, list[Row]]] = {}


@contextmanager
def sharing_queries(arrived_ns: int | None) -> Iterator[None]:
    """For a request that came at this `time.monotonic_ns`, and reads back no write of its own."""
    token = _arrived_ns.set(arrived_ns)
    try:
        yield
    finally:
        _arrived_ns.reset(token)


def shared_query(sql: str, *params: Hashable) -> list[Row]:
    """Outside `sharing_queries` it is a plain query. Leave its rows unchanged."""
    if (arrived_ns := _arrived_ns.get()) is None:
        return query(sql, *params)
    began_ns, rows = _latest.get((sql, params), (arrived_ns, []))
    if began_ns <= arrived_ns:
        began_ns = time.monotonic_ns()
        rows = query(sql, *params)
        if len(_latest) >= _MAX_KEPT:
            _latest.clear()
        _latest[sql, params] = began_ns, rows
    return rows
