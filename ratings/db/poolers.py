"""Refusing a pooler that lends one PostgreSQL session to several connections.

Our locks belong to a session, so behind such a pooler two workers could both hold one.
"""

from functools import cache
from threading import Lock

import psycopg
from django.core.management import CommandError
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

_ROUNDS = 5  # A busy pooler may give a connection the same session twice by chance.
_checking = Lock()


def check_own_session(connection: BaseDatabaseWrapper) -> None:
    """Call it before a new connection is used. One that fails is closed."""
    link = connection.connection
    if _session_of(link) == link.info.backend_pid:
        return  # No pooler is in the way: one would have announced a process ID of its own.
    try:
        with _checking:
            _check_pooler(connection.alias)
    except Exception:
        connection.close()
        raise


@cache
def _check_pooler(alias: str) -> None:
    """A process passes once, since the check takes a second connection from the pool."""
    ours = connections[alias].connection
    with psycopg.connect(**connections[alias].get_connection_params(), autocommit=True) as other:
        # Asking twice in a row also catches a pooler that takes its sessions in turn.
        asked = [(link, _session_of(link)) for link in (ours, ours, other, other) * _ROUNDS]
    if not len(set(asked)) == len({session for _, session in asked}) == 2:
        raise CommandError(
            "DATABASE_URL leads to a pooler in transaction or statement mode, where Ladderhouse's "
            "locks would not hold. Put it in session mode (for PgBouncer, pool_mode = session), "
            "or connect to PostgreSQL directly."
        )


def _session_of(link: psycopg.Connection) -> int:
    [(process_id,)] = link.execute("SELECT pg_backend_pid()").fetchall()
    return process_id
