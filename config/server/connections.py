"""Long-lived database connections that outlast a restart of the database."""

from typing import Any

import psycopg
from django.db import connection


def drop_connection_if_hung_up(**_: Any) -> None:
    """Call it before a piece of work, which then connects afresh instead of failing once.

    It only reads what has already arrived, so it costs no round trip, as Django's own check would.
    """
    link = connection.connection
    if isinstance(link, psycopg.Connection):
        try:
            link.pgconn.consume_input()  # the server's farewell, if it sent one
            link.pgconn.consume_input()  # the end of the stream
        except psycopg.OperationalError:
            connection.close()
