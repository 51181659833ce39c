"""How a player finished past seasons, by their snapshots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from pages.players.standings import TierProgress, progress_of
from ratings.engine.rules import Rules
from ratings.engine.tiers import Badges
from ratings.models import Player, Scope
from seasons.hiding import gaps_in, shown_identities
from seasons.models import Snapshot, SnapshotRow


class SeasonFinish(NamedTuple):
    """A player's final standing in a season, perhaps under a name that was since merged away."""

    scope: Scope
    row: SnapshotRow | None  # in the latest snapshot, which may have dropped the player
    progress: TierProgress | None
    originals: list[SnapshotRow]  # several, if an amendment has joined merged players' rows
    is_amended: bool


def finishes_of(player: Player, scope: Scope | None = None) -> dict[int, list[SeasonFinish]]:
    """By the format's ID, the latest season first. Merged players may have two in a season."""
    revisions = Snapshot.objects.filter(scope=OuterRef("snapshot__scope")).order_by("-revision")
    rows = (
        SnapshotRow.objects.filter(player__in=shown_identities([player.pk]))
        .select_related("snapshot__scope", "player")
        .defer("snapshot__distributions")
        .annotate(latest=Subquery(revisions.values("revision")[:1]))
        .order_by("-snapshot__scope__starts_at", "snapshot__scope_id", "position")
    )
    wanted = [row for row in rows if scope in (None, row.snapshot.scope)]
    gaps = gaps_in({row.snapshot_id for row in wanted})
    for row in wanted:
        row.rank = gaps[row.snapshot_id, row.board].shown_rank(row.rank)

    finishes: dict[int, list[SeasonFinish]] = defaultdict(list)
    for season, found in groupby(wanted, attrgetter("snapshot.scope")):
        own_first = sorted(found, key=lambda row: row.player_id != player.pk)
        latest = own_first[0].latest
        finishes[season.format_id] += _finishes_in(season, own_first, latest)
    return finishes


def _finishes_in(season: Scope, rows: Sequence[SnapshotRow], latest: int) -> Iterator[SeasonFinish]:
    final = [row for row in rows if row.snapshot.revision == latest]
    first = [row for row in rows if row.snapshot.revision == 1]
    if not final:
        yield SeasonFinish(season, None, None, first, is_amended=True)
    # If the amendment dropped an original row, it is shown beside the first row that remains.
    listed = {row.player_id for row in final}
    dropped = [was for was in first if was.player_id not in listed]
    for row in final:
        originals = [was for was in first if was.player_id == row.player_id] + dropped
        badges = Badges(Rules.model_validate(row.snapshot.rules))
        progress = progress_of(badges, row.rating, row.played)
        yield SeasonFinish(season, row, progress, originals, is_amended=latest > 1)
        dropped = []
