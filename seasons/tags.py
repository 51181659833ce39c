"""Snapshots in tags' tables. They go by today's tags, as they go by today's names."""

from collections.abc import Collection, Iterator
from typing import Any

from django.dispatch import receiver

from ratings.models.tags import Ordering
from ratings.tables.tag_lines import Listed, level_of, scopes_with_snapshots_of, snapshots_listed
from seasons.hiding import rows_in
from seasons.models import Snapshot, SnapshotRow

_COLUMNS = ("snapshot", "board", "player", "rank", "rating", "strength", "player__tags")


@receiver(snapshots_listed)
def list_tagged(scope_id: int, player_ids: Collection[int] | None, **_: Any) -> Iterator[Listed]:
    revisions = dict(Snapshot.objects.filter(scope=scope_id).values_list("pk", "revision"))
    if player_ids is None:
        rows = SnapshotRow.objects.filter(snapshot__in=revisions)
    else:
        rows = rows_in(revisions).filter(player__among=player_ids)
    tagged = rows.filter(player__hidden=False, player__tags__isnull=False).values_list(*_COLUMNS)
    for snapshot_id, board, player_id, rank, rating, strength, tags in tagged:
        for ordering, figure in (Ordering.BY_RATING, rating), (Ordering.BY_STRENGTH, strength):
            if figure is not None:
                level = level_of(figure, is_ranked=rank is not None)
                yield Listed(revisions[snapshot_id], ordering.value, board, player_id, level, tags)


@receiver(scopes_with_snapshots_of)
def find_scopes(player_ids: Collection[int], **_: Any) -> list[int]:
    rows = SnapshotRow.objects.filter(player__among=player_ids)
    return list(rows.values_list("snapshot__scope", flat=True))
