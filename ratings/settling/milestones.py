"""The events that a game rewards: a placement finished, and a tier gained or lost."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from ratings import db
from ratings.engine.moments import to_moment
from ratings.engine.rules import Rules
from ratings.engine.tiers import Badges
from ratings.models import Event, Scope

_EVENTS = db.Bulk(Event, "type game_id format_id player_id data created_at")


class StandingChange(NamedTuple):
    """How a standing changed. One that does not exist has played nothing."""

    scope_id: int
    player_id: int
    rating_before: int
    played_before: int
    rating: int
    played: int


def announce_milestones(
    format_id: int, rules: Rules, changes: Iterable[StandingChange], now: datetime
) -> None:
    if not (reached := list(_milestones(Badges(rules), changes))):
        return
    rows = list(Scope.objects.filter(format=format_id).values_list("pk", "slug", "format__game"))
    scopes = {pk: (slug or None, game_id) for pk, slug, game_id in rows}
    events, created_at = [], to_moment(now)
    for type, change, details in reached:
        season, game_id = scopes[change.scope_id]
        data = orjson.dumps(
            {"season": season, "rating": change.rating if change.played else None, **details}
        )
        events.append((type.value, game_id, format_id, change.player_id, data.decode(), created_at))
    _EVENTS.insert(events)


def _milestones(
    badges: Badges, changes: Iterable[StandingChange]
) -> Iterator[tuple[Event.Type, StandingChange, dict[str, Any]]]:
    for change in changes:
        _, _, rating_before, played_before, rating, played = change
        before = badges.earned(rating_before, played_before) if played_before else None
        after = badges.earned(rating, played) if played else None
        if played_before < badges.placement_matches <= played:
            yield Event.Type.PLACEMENT_FINISHED, change, {"tier": str(after) if after else None}
        was, level = before.level if before else -1, after.level if after else -1
        if was != level:
            yield (
                Event.Type.TIER_CHANGED,
                change,
                {
                    "tier_before": str(before) if before else None,
                    "tier": str(after) if after else None,
                    "promoted": level > was,
                },
            )
