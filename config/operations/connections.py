"""Long-lived database connections that outlast a restart of the database."""

import psycopg
from django.db import connections


def renew_broken_connection() -> None:
    """Call it before a piece of work, which then connects afresh instead of failing once.

    It only reads what has already arrived, so it costs no round trip, as Django's own check would.
    """
    connection = connections["default"]
    link = connection.connection
    if isinstance(link, psycopg.Connection):
        try:
            link.pgconn.consume_input()  # This reads the server's last message, if it sent one.
            link.pgconn.consume_input()  # This fails if the stream has ended.
        except psycopg.OperationalError:
            connection.close()
    connection.close_if_unusable_or_obsolete()
