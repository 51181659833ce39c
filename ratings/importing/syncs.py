"""A sync changes an earlier import's matches, so it must be undone before that import is."""

from typing import Any

from django.db.models import QuerySet

from ratings.models import Import


def later_syncs(original_id: Any, import_id: Any) -> QuerySet[Import]:
    """The standing imports that changed this one's rows, the latest first."""
    later = Import.objects.filter(original=original_id, pk__gt=import_id, undone_at=None)
    return later.exclude(replaced=[]).order_by("-pk")
