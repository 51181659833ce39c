"""Events as the feed and the webhooks show them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from typing_extensions import TypedDict

from ratings.events.standings import StandingView, standings_for
from ratings.matches.reading import describe_by_id
from ratings.matches.shapes import MatchView
from ratings.models import Event, Format, Player


class EventView(TypedDict):
    """An event. `match` and `player` are as they stand now, and null where they do not apply.

    `standings` are today's, of the players in a rated match, or of an erased player.
    """

    id: int
    type: Event.Type
    timestamp: datetime
    format: str | None
    match: MatchView | None
    player: str | None
    standings: list[StandingView]
    data: dict[str, Any]


def describe_events(events: Sequence[Event]) -> list[EventView]:
    """In a few queries for each format, however many events there are."""
    formats = Format.objects.in_bulk({event.format_id for event in events} - {None})
    players = Player.objects.in_bulk({event.player_id for event in events} - {None})
    wanted = defaultdict(set)
    for event in events:
        if event.match and event.format_id in formats:
            wanted[event.format_id].add(event.match)
    matches = {
        pk: describe_by_id(formats[pk], ids, with_metadata=True) for pk, ids in wanted.items()
    }
    rated = {
        event: match
        for event in events
        if event.type == Event.Type.MATCH_RATED
        and (match := matches.get(event.format_id or 0, {}).get(event.match))
    }
    standings = standings_for(events, rated)
    return [
        {
            "id": event.position or 0,
            "type": Event.Type(event.type),
            "timestamp": event.created_at,
            "format": formats[event.format_id].slug if event.format_id in formats else None,
            "match": matches.get(event.format_id or 0, {}).get(event.match),
            "player": players[event.player_id].external_id if event.player_id in players else None,
            "standings": standings.get(event, []),
            "data": event.data or {},
        }
        for event in events
    ]
