"""A number that changes whenever a format's tables do, so that caches know they are stale."""

import random
from typing import NamedTuple

from django.dispatch import Signal

from ratings import db
from ratings.models import Fit, Settlement

_DICE = random.SystemRandom()

#: Sent with a `format_id` inside the transaction, while the dirty marks behind it still stand.
tables_changed = Signal()


class Renewed(NamedTuple):
    """The format's `Settlement`, which the transaction holds from then on."""

    version: int
    has_tags: bool
    has_stats: bool


def new_version(format_id: int) -> Renewed:
    """Call it in any transaction that changes what the format's tables show."""
    sql = f"""UPDATE ratings_settlement SET version = %s WHERE format_id = %s
              RETURNING {", ".join(Renewed._fields)}"""
    [row] = db.query(sql, _DICE.getrandbits(63), format_id)
    tables_changed.send(None, format_id=format_id)
    return Renewed._make(row)


def new_version_with_same_fits(format_id: int) -> None:
    """For a change that no fit of strengths depends on, and that must leave fresh fits fresh."""
    before = Settlement.objects.select_for_update(no_key=True).get(format=format_id).version
    fresh = Fit.objects.filter(scope__format=format_id, version=before)
    fresh.update(version=new_version(format_id).version)
