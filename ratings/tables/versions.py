"""A number that changes whenever a format's tables do, so that caches know they are stale."""

import random

from django.dispatch import Signal

from ratings import db

_DICE = random.SystemRandom()

#: Sent with a `format_id` inside the transaction, while the dirty marks behind it still stand.
tables_changed = Signal()


def new_version(format_id: int) -> int:
    """Call it in any transaction that changes what the format's tables show."""
    sql = "UPDATE ratings_settlement SET version = %s WHERE format_id = %s"
    db.execute(sql, version := _DICE.getrandbits(63), format_id)
    tables_changed.send(None, format_id=format_id)
    return version
