"""How each new connection is set up."""

from typing import Any

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from ratings.db.nul import guard_against_nul
from ratings.db.poolers import check_own_session
from ratings.db.sql import IS_POSTGRES, execute

# Our queries are written to walk indexes. Left to its statistics, PostgreSQL would not always:
# they say nothing of a new season or a freshly loaded table, and a plan that scans a small table
# stays cached, for foreign-key checks too, while the table grows. If a random page cost more than
# the next one, it would also read and sort a whole scope that it takes for small, to find 50 rows.
_POSTGRES = """
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET random_page_cost = 1; SET jit = off
"""

# Reads share the system's page cache. The connection's own fills only under a bulk write.
_SQLITE = "PRAGMA mmap_size = 134217728; PRAGMA cache_size = -131072; PRAGMA temp_store = MEMORY"

_PREPARED_STATEMENTS = 500


def tune_connection(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if guard_against_nul not in connection.execute_wrappers:  # They outlive a reconnection.
        # It goes first, because a temporary wrapper removes the last one when it ends.
        connection.execute_wrappers.insert(0, guard_against_nul)
    link = connection.connection
    with connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            check_own_session(connection)
            link.execute(_POSTGRES)
            link.prepare_threshold, link.prepared_max = 1, _PREPARED_STATEMENTS
        else:
            link.executescript(_SQLITE)


def free_the_planner(using: str, **_: Any) -> None:
    """Allow table scans again before migrations, which read whole tables."""
    if (connection := connections[using]).vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("RESET enable_seqscan; RESET enable_hashjoin; RESET enable_mergejoin")


def allow_table_scans() -> None:
    """For the rest of a transaction that has to read whole tables."""
    if IS_POSTGRES:
        execute("SET LOCAL enable_seqscan = on")
        execute("SET LOCAL enable_hashjoin = on")


def hold_the_planner(using: str, **_: Any) -> None:
    if (connection := connections[using]).vendor == "postgresql":
        tune_connection(connection)
