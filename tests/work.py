"""How much a database does for a piece of code. Unlike time, it is the same on every run."""

from django.db import connection

from ratings import db


def work_done_by(call):
    """Rows and index entries read on PostgreSQL; tens of virtual-machine steps on SQLite."""
    if db.IS_POSTGRES:
        read = """SELECT SUM(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
                  WHERE relnamespace = 'public'::regnamespace"""
        [(before,)] = db.query(read)
        call()
        return int(db.query(read)[0][0] - before)
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 10)
    try:
        call()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(steps)
