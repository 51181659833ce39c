"""Writing many rows at once."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal, TypeVar

from django.db import connection, models

from ratings.db.sql import IS_POSTGRES, Row, execute, listed, query

T = TypeVar("T")

_GROUP = 50
#: `COPY` takes PostgreSQL a third less work for each row, but a round trip of its own.
_FEWEST_COPIED = 400


class Bulk:
    """Writes plain tuples to some columns of a model's table, many rows to a statement.

    Values are numbers or text, as the database stores them: a `MomentField` takes a moment, and a
    `JSONField` its text. The first `key_length` columns identify a row.
    """

    def __init__(
        self, model: type[models.Model], columns: str | Sequence[str], key_length: int = 1
    ) -> None:
        self.model = model
        self.table = model._meta.db_table
        self.columns = tuple(columns.split() if isinstance(columns, str) else columns)
        self.key, self.values = self.columns[:key_length], self.columns[key_length:]

    def insert(
        self,
        rows: Sequence[Row],
        on_conflict: Literal["fail", "skip", "replace"] = "fail",
        summing: Collection[str] = (),
    ) -> int:
        """Returns how many rows were written. A replacement adds to the `summing` columns."""
        if not rows:
            return 0
        if IS_POSTGRES and on_conflict == "fail" and len(rows) >= _FEWEST_COPIED:
            return self._copy(rows)
        clause = "ON CONFLICT DO NOTHING" if on_conflict == "skip" else ""
        if on_conflict == "replace":
            updates = ", ".join(
                f"{c} = excluded.{c}{f' + {self.table}.{c}' if c in summing else ''}"
                for c in self.values
            )
            clause = f"ON CONFLICT ({', '.join(self.key)}) DO UPDATE SET {updates}"
        insert = f"INSERT INTO {self.table} ({', '.join(self.columns)})"
        if IS_POSTGRES:
            source, arrays = self._unnest(rows)
            return execute(f"{insert} SELECT * FROM {source} {clause}", *arrays)
        # Each statement opens every index anew, so many rows to one are far quicker.
        slots = f"({', '.join(['%s'] * len(self.columns))})"
        groups = [
            tuple(chain.from_iterable(rows[end - _GROUP : end]))
            for end in range(_GROUP, len(rows) + 1, _GROUP)
        ]
        written = self._each(f"{insert} VALUES {', '.join([slots] * _GROUP)} {clause}", groups)
        return written + self._each(
            f"{insert} VALUES {slots} {clause}", rows[len(groups) * _GROUP :]
        )

    def update(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        if IS_POSTGRES:
            source, arrays = self._unnest(rows)
            updates = ", ".join(f"{c} = given.{c}" for c in self.values)
            execute(f"UPDATE {self.table} SET {updates} FROM {source} {self._join}", *arrays)
        else:
            updates = ", ".join(f"{c} = %s" for c in self.values)
            split = len(self.key)
            self._each(
                f"UPDATE {self.table} SET {updates} {self._where}",
                [row[split:] + row[:split] for row in rows],
            )

    def delete(self, rows: Sequence[Row]) -> None:
        """Delete by key. Anything in a row after its key is ignored."""
        keys = [row[: len(self.key)] for row in rows]
        if not keys:
            return
        if IS_POSTGRES:
            source, arrays = self._unnest(keys)
            execute(f"DELETE FROM {self.table} USING {source} {self._join}", *arrays)
        else:
            self._each(f"DELETE FROM {self.table} {self._where}", keys)

    def new_ids(self, count: int) -> Sequence[int]:
        """Reserve ascending primary keys. Call it inside a transaction."""
        if IS_POSTGRES:
            sql = f"SELECT nextval('{self.table}_id_seq') FROM generate_series(1, %s)"
            return [new_id for (new_id,) in query(sql, count)]
        bump = "UPDATE sqlite_sequence SET seq = seq + %s WHERE name = %s RETURNING seq"
        start = "INSERT INTO sqlite_sequence (seq, name) VALUES (%s, %s) RETURNING seq"
        [(last,)] = query(bump, count, self.table) or query(start, count, self.table)
        return range(last - count + 1, last + 1)

    @cached_property
    def _types(self) -> list[str]:
        types = {f.column: str(f.db_type(connection)) for f in self.model._meta.concrete_fields}
        return [types[column].partition("(")[0] for column in self.columns]

    @cached_property
    def _where(self) -> str:
        return "WHERE " + " AND ".join(f"{c} = %s" for c in self.key)

    @cached_property
    def _join(self) -> str:
        return "WHERE " + " AND ".join(f"{self.table}.{c} = given.{c}" for c in self.key)

    def _copy(self, rows: Sequence[Row]) -> int:
        # psycopg would encode the text for a JSON column once more, so such rows go as text.
        is_binary = "jsonb" not in self._types
        sql = f"COPY {self.table} ({', '.join(self.columns)}) FROM STDIN"
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.copy(f"{sql} (FORMAT BINARY)" if is_binary else sql) as copy,
        ):
            if is_binary:
                copy.set_types(self._types)
            for row in rows:
                copy.write_row(row)
        return len(rows)

    def _unnest(self, rows: Sequence[Row]) -> tuple[str, list[Any]]:
        """The rows as one array parameter per column."""
        types = self._types[: len(rows[0])]
        slots, arrays = [], []
        for name, column in zip(types, zip(*rows, strict=True), strict=True):
            # JSON is far quicker to write than psycopg's arrays, and but for its brackets a list
            # of numbers is an array literal.
            is_text = name in ("text", "varchar", "jsonb")
            slot = "ARRAY(SELECT json_array_elements_text(%s::json))" if is_text else "%s"
            slots.append(f"{slot}::{name}[]")
            arrays.append(listed(column) if is_text else f"{{{listed(column)[1:-1]}}}")
        return (
            f"unnest({', '.join(slots)}) AS given({', '.join(self.columns[: len(types)])})",
            arrays,
        )

    @staticmethod
    def _each(sql: str, rows: Sequence[Row]) -> int:
        if not rows:
            return 0
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)
            return cursor.rowcount


def fill(table: str, columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    """Insert any number of rows, of any column types, by the database's quickest way."""
    target = f"{table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if IS_POSTGRES:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            slots = ", ".join(["%s"] * len(columns))
            # In pieces, because Django's cursor would keep every row that an iterator gives.
            while piece := list(islice(rows, 5000)):
                cursor.executemany(f"INSERT INTO {target} VALUES ({slots})", piece)


def let_others_write() -> None:
    """Pause between the chunks of long work: SQLite's waiting writers poll, and do not queue."""
    if not IS_POSTGRES:
        time.sleep(0.01)


def paced(pieces: Iterable[T]) -> Iterator[T]:
    """Yield the pieces of a long write, with pauses in which others can write to SQLite.

    Its waiting writers try ten times a second, so each pause is just over a tenth of a second."""
    began = time.monotonic()
    for piece in pieces:
        if not IS_POSTGRES and time.monotonic() - began > 0.35:
            time.sleep(0.11)
            began = time.monotonic()
        yield piece


def refresh_statistics(*changed: type[models.Model]) -> None:
    """Tell PostgreSQL's planner about a bulk load.

    Call it before the load commits. The deferred foreign-key checks would otherwise keep a
    plan made for an empty table, and scan all of it for every row.
    """
    if IS_POSTGRES:
        execute(f"ANALYZE {', '.join(model._meta.db_table for model in changed)}")
