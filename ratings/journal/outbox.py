"""Writing events. Call these in the transaction that holds the cause."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from ratings import db
from ratings.engine.moments import to_moment
from ratings.models import Event

_EVENTS = db.Bulk(Event, "type created_at game_id format_id player_id match data")


class PlayerEvent(NamedTuple):
    game_id: int
    format_id: int
    player_id: int
    data: dict[str, Any]
    match: str = ""  # its `external_id`


def emit(
    type: Event.Type,
    *,
    game_id: int,
    now: datetime,
    format_id: int | None = None,
    player_id: int | None = None,
    match: Any = "",  # its `external_id`
    **data: Any,
) -> Event:
    return Event.objects.create(
        type=type,
        game_id=game_id,
        format_id=format_id,
        player_id=player_id,
        match=match,
        data=data,
        created_at=now,
    )


def emit_for_players(type: Event.Type, events: Iterable[PlayerEvent], now: datetime) -> None:
    """Any number of events of one type, in one query."""
    alike = type.value, to_moment(now)
    _EVENTS.insert(
        [
            (
                *alike,
                game,
                format,
                player,
                match,
                orjson.dumps(data, option=orjson.OPT_UTC_Z).decode(),
            )
            for game, format, player, data, match in events
        ]
    )


def emit_for_matches(type: Event.Type, match_ids: Collection[int], now: datetime) -> int:
    """An event for each match, but not for imported ones: an import sends one of its own.

    Returns how many it wrote.
    """
    if not match_ids:
        return 0
    return db.execute(
        f"""INSERT INTO ratings_event (game_id, type, format_id, match, created_at)
                SELECT f.game_id, %s, f.id, m.external_id, %s
                FROM ratings_match m CROSS JOIN ratings_format f
                WHERE m.id {db.IN_NUMBERS} AND m.imported_by_id IS NULL AND f.id = m.format_id
                ORDER BY m.id""",
        type.value,
        to_moment(now),
        db.listed(match_ids),
    )


def emit_for_fixtures(type: Event.Type, fixture_ids: Collection[int], now: datetime) -> None:
    db.execute(
        f"""INSERT INTO ratings_event (game_id, type, format_id, match, created_at)
                SELECT f.game_id, %s, f.id, x.external_id, %s
                FROM ratings_fixture x CROSS JOIN ratings_format f
                WHERE x.id {db.IN_NUMBERS} AND f.id = x.format_id ORDER BY x.id""",
        type.value,
        to_moment(now),
        db.listed(fixture_ids),
    )
