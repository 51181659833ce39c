"""The matches that a change to some players reaches."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Min, QuerySet

from ratings.engine.moments import Moment, to_moment
from ratings.journal.dirty_marks import NO_MATCHES, mark_dirty
from ratings.models import Cause, Format, Participant


def matches_of_all(format: Format, player_ids: Collection[int]) -> set[int]:
    return set(_played(format, player_ids).values_list("match", flat=True))


def first_match_of(format: Format, player_ids: Collection[int]) -> Moment:
    first = _played(format, player_ids).aggregate(first=Min("ended_at"))["first"]
    return to_moment(first) if first else NO_MATCHES


def mark_matches_of(
    format: Format, player_ids: Collection[int], cause: Cause, now: datetime
) -> None:
    only = next(iter(player_ids)) if len(player_ids) == 1 else None
    since, keys = first_match_of(format, player_ids), matches_of_all(format, player_ids)
    mark_dirty(format.pk, since, cause, now, player_id=only, match_ids=keys)


def _played(format: Format, player_ids: Collection[int]) -> QuerySet[Participant]:
    return Participant.objects.filter(player__among=list(player_ids), format=format)
