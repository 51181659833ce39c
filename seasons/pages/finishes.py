"""How a player finished past seasons, by their snapshots."""

from collections import defaultdict
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from ratings.engine.rules import Rules
from ratings.engine.tiers import Badges
from ratings.models import Player, Scope
from ratings.pages.places import Progress, progress_of
from seasons.models import Snapshot, SnapshotRow


class Finish(NamedTuple):
    scope: Scope
    row: SnapshotRow | None  # in the latest snapshot, which may have dropped the player
    progress: Progress | None
    original: SnapshotRow | None
    is_amended: bool


def finishes_of(player: Player, scope: Scope | None = None) -> dict[int, list[Finish]]:
    """By the format's ID, the latest season first."""
    revisions = Snapshot.objects.filter(scope=OuterRef("snapshot__scope")).order_by("-revision")
    rows = (
        SnapshotRow.objects.filter(player=player, player__hidden=False)
        .filter(**{"snapshot__scope": scope} if scope else {})
        .select_related("snapshot__scope")
        .defer("snapshot__distributions")
        .annotate(latest=Subquery(revisions.values("revision")[:1]))
        .order_by("-snapshot__scope__starts_at", "snapshot__scope_id")
    )
    finishes = defaultdict(list)
    for season, found in groupby(rows, attrgetter("snapshot.scope")):
        by_revision = {row.snapshot.revision: row for row in found}
        latest = next(iter(by_revision.values())).latest
        row, original, progress = by_revision.get(latest), by_revision.get(1), None
        if row:
            badges = Badges(Rules.model_validate(row.snapshot.rules))
            progress = progress_of(badges, row.rating, row.played)
        finishes[season.format_id].append(Finish(season, row, progress, original, latest > 1))
    return finishes
