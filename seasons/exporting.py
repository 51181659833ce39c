"""A player's final standings, in the export of their own data."""

from typing import Any

from django.dispatch import receiver

from ratings.exporting.player import Sections, in_scope, listed, player_exported
from ratings.models import Format
from seasons.hiding import rows_in
from seasons.models import Snapshot


@receiver(player_exported)
def export_finishes(identities: list[int], formats: list[Format], **_: Any) -> Sections:
    snapshots = Snapshot.objects.filter(scope__format__in=formats).values_list("pk", flat=True)
    rows = rows_in(list(snapshots)).filter(player__in=identities)
    where = {**in_scope("snapshot__scope"), "revision": "snapshot__revision"}
    return {"finishes": listed(rows, "rank rating strength wins losses draws", **where)}
