"""Plain SQL for the hot paths, where building a queryset would cost more than running it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import orjson
import psycopg
from django.conf import settings
from django.db import connections
from django.db.backends.utils import CursorWrapper

from ratings.db.nul import with_null_for_nul

Row = tuple[Any, ...]
_UNION_TERMS = 400  # SQLite takes at most 500

IS_POSTGRES = settings.DATABASES["default"]["ENGINE"] == "django.db.backends.postgresql"

# `column {IN_NUMBERS}` with `listed(values)` tests any number of values with one parameter.
# `PAIRS` with `listed_pairs(pairs)` is a table of them, whose columns are `one` and `other`.
if IS_POSTGRES:
    IN_NUMBERS = "= ANY(ARRAY(SELECT json_array_elements_text(%s::json)::bigint))"
    IN_TEXTS = "= ANY(ARRAY(SELECT json_array_elements_text(%s::json)))"
    PAIRS = """(SELECT (value->>0)::bigint AS one, (value->>1)::bigint AS other
                FROM jsonb_array_elements(%s::jsonb) OFFSET 0)"""
else:
    PAIRS = """(SELECT json_extract(value, '$[0]') AS one, json_extract(value, '$[1]') AS other
                FROM json_each(%s))"""
    IN_NUMBERS = IN_TEXTS = "IN (SELECT value FROM json_each(%s))"

#: Waits for a writer that holds the rows `FOR UPDATE`. SQLite has one writer anyway.
FOR_KEY_SHARE = "FOR KEY SHARE" if IS_POSTGRES else ""


def listed(values: Iterable[int] | Iterable[str]) -> str:
    items = list(values)
    text = orjson.dumps(items).decode()
    # JSON escapes NUL, which would hide it from `guard_against_nul`.
    return orjson.dumps(with_null_for_nul(items)).decode() if r"\u0000" in text else text


def listed_pairs(pairs: Iterable[tuple[int, int]]) -> str:
    return orjson.dumps(list(pairs)).decode()


def _cursor() -> CursorWrapper:
    connection = connections["default"]
    if not IS_POSTGRES:
        return connection.cursor()
    # Django's own cursors write parameters into the text. This kind sends them apart, so a
    # statement that recurs is prepared, and planned just once.
    connection.ensure_connection()
    wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
    with connection.wrap_database_errors:
        cursor = psycopg.Cursor(connection.connection)
    cursor.format = psycopg.pq.Format.BINARY  # numbers are then neither printed nor parsed
    return wrap(cursor)  # type: ignore[arg-type]


def query(sql: str, *params: Any) -> list[Row]:
    with _cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def stream(sql: str, *params: Any) -> Iterator[Row]:
    """The rows of one consistent query, without holding them all in memory."""
    with connections["default"].chunked_cursor() as cursor:
        cursor.execute(sql, params)
        while rows := cursor.fetchmany(5000):
            yield from rows


def execute(sql: str, *params: Any) -> int:
    """Run a statement and return how many rows it changed."""
    with _cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.rowcount


def query_each(sql: str, parameters: Sequence[Sequence[Any]]) -> list[Row]:
    """Run a query once for each set of parameters, in one statement. Each seeks on its own."""
    rows = []
    for start in range(0, len(parameters), _UNION_TERMS):
        some = parameters[start : start + _UNION_TERMS]
        union = " UNION ALL ".join([f"SELECT * FROM ({sql}) part"] * len(some))
        rows += query(union, *chain.from_iterable(some))
    return rows
