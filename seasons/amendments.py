"""What an amended snapshot would change, for staff to see before they publish it."""

import hashlib
from heapq import nlargest
from typing import NamedTuple

from ratings.models import Board, Player, Scope, Standing
from seasons.hiding import rows_in
from seasons.models import SnapshotRow
from seasons.snapshots import differences, live_lines

_EXAMPLES = 10


class Revised(NamedTuple):
    player: Player
    before: str
    after: str


class Amendment(NamedTuple):
    scope: Scope
    players: int  # whose line would change
    highest: list[Revised]
    digest: str  # of every change, and not just those shown

    def __str__(self) -> str:
        lines = "1 line" if self.players == 1 else f"{self.players:,} lines"
        return f"{self.scope.format}: {lines} of the final standings would change"


def amendment_of(scope: Scope) -> Amendment | None:
    """None if the latest snapshot agrees with the ratings."""
    digest = hashlib.sha256()
    ratings: dict[int, int] = {}
    for line in differences(scope):
        digest.update(repr(tuple(line)).encode())
        ratings[line.player_id] = max(line.rating, ratings.get(line.player_id, line.rating))
    if not ratings:
        return None
    latest = list(scope.snapshots.values_list("pk", flat=True))[-1:]
    hidden = sorted(map(tuple, live_lines(scope, Board.HIDDEN)))
    digest.update(repr((latest, hidden)).encode())

    highest = nlargest(_EXAMPLES, ratings, key=lambda pk: (ratings[pk], pk))
    players = Player.objects.in_bulk(highest)
    before = {row.player_id: row for row in rows_in(latest).filter(player__in=highest)}
    after = {row.player_id: row for row in Standing.objects.filter(scope=scope, player__in=highest)}
    examples = [_revised(players[pk], before.get(pk), after.get(pk)) for pk in highest]
    return Amendment(scope, len(ratings), examples, digest.hexdigest())


def _revised(player: Player, published: SnapshotRow | None, live: Standing | None) -> Revised:
    before, after = _summary(published), _summary(live)
    if before == after:
        after += ", with other details, such as the average opponent"
    return Revised(player, before, after)


def _summary(row: SnapshotRow | Standing | None) -> str:
    return f"{row.rating} ({row.wins}-{row.losses}-{row.draws})" if row else "unlisted"
