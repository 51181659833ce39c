import random

from ratings import db

_DICE = random.SystemRandom()


def new_version(format_id: int) -> None:
    """Call it in any transaction that changes what the format's tables show."""
    sql = "UPDATE ratings_settlement SET version = %s WHERE format_id = %s"
    db.execute(sql, _DICE.getrandbits(63), format_id)
