"""Raw SQL, bulk writes and locks: everything that differs between SQLite and PostgreSQL."""

from ratings.db.bulk import Bulk, fill, let_others_write, paced, refresh_statistics
from ratings.db.lock_timeout import update_unless_busy
from ratings.db.locks import lock
from ratings.db.lookups import Among
from ratings.db.overlap import one_ahead, read_ahead
from ratings.db.rows import delete_rows, instance
from ratings.db.schema import defer_constraints, drop_tables
from ratings.db.shared import shared_query, sharing_queries
from ratings.db.sql import (
    FOR_KEY_SHARE,
    IN_NUMBERS,
    IN_TEXTS,
    IS_POSTGRES,
    PAIRS,
    Row,
    execute,
    listed,
    listed_pairs,
    query,
    query_each,
    stream,
)
from ratings.db.transactions import LostRace, atomic_with_retry, is_deadlock, snapshot

__all__ = [
    "FOR_KEY_SHARE",
    "IN_NUMBERS",
    "IN_TEXTS",
    "IS_POSTGRES",
    "PAIRS",
    "Among",
    "Bulk",
    "LostRace",
    "Row",
    "atomic_with_retry",
    "defer_constraints",
    "delete_rows",
    "drop_tables",
    "execute",
    "fill",
    "instance",
    "is_deadlock",
    "let_others_write",
    "listed",
    "listed_pairs",
    "lock",
    "one_ahead",
    "paced",
    "query",
    "query_each",
    "read_ahead",
    "refresh_statistics",
    "shared_query",
    "sharing_queries",
    "snapshot",
    "stream",
    "update_unless_busy",
]
