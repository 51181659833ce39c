"""Deviations as they are today.

A deviation grows while its player is idle, but the stored one dates from their last match. So pages
work out the growth when they show it.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from ratings.engine.moments import to_moment
from ratings.engine.records import Record
from ratings.engine.systems.glicko import Glicko, as_stored
from ratings.models import Player, Scope
from ratings.settling.stored import records_now
from ratings.tables.base import TableRow


def deviation_today(record: Record, scope: Scope, now: datetime) -> int | None:
    """In hundredths, as a match now would use it. It stops growing when its season is over."""
    if record.deviation is None or _is_over(scope, now):
        return record.deviation
    [variance] = Glicko(scope.format.rules).variances([record], to_moment(now))
    return as_stored(variance)


def grow_deviations(tables: Mapping[Scope, Sequence[TableRow]], now: datetime) -> None:
    """Brings these rows up to today, in two queries however many tables they are from."""
    live = {scope.pk: scope for scope in tables if not _is_over(scope, now)}
    rows = {
        (scope.pk, row["player"]): row
        for scope in live.values()
        for row in tables[scope]
        if row["deviation"]
    }
    if not rows:
        return
    players = Player.objects.filter(external_id__among={player for _, player in rows})
    ids = dict(players.values_list("pk", "external_id"))
    for scope_id, pk, record in records_now(live, ids):
        if row := rows.get((scope_id, ids[pk])):
            today = deviation_today(record, live[scope_id], now)
            row["deviation"] = today and today / 100


def _is_over(scope: Scope, now: datetime) -> bool:
    return scope.ends_at is not None and scope.ends_at <= now
