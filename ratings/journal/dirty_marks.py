"""Dirty marks: how every change to the log or the rules asks for a replay."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

import orjson
from django.db.models import Q

from ratings import db
from ratings.engine.moments import FOREVER, Moment, to_moment
from ratings.models import Cause, DirtyMark, Format, Settlement

# A live result is rated well within this time, and is not worth a banner.
_NOTICEABLE_DELAY = timedelta(seconds=2)


#: The `since` of a mark that needs no match replayed.
NO_MATCHES = FOREVER - 1


#: A mark lists at most this many matches.
_MOST_LISTED = 20_000

_INSERT = """INSERT INTO ratings_dirtymark (format_id, since, cause, created_at, player_id, matches)
             VALUES (%s, %s, %s, %s, %s, %s)"""


class Mark(NamedTuple):
    id: int
    since: Moment
    cause: str
    player_id: int | None
    matches: str | None


def mark_dirty(
    format_id: int,
    since: Moment,
    cause: Cause,
    now: datetime,
    player_id: int | None = None,
    match_ids: Collection[int] | None = None,
) -> int:
    """Call it in the transaction that makes the change.

    Give `match_ids` if nothing changed but those matches, which still exist under those keys.
    A match that moves needs a mark of its own at each end: see `former_positions`.
    """
    values = _values(format_id, since, cause, now, player_id, match_ids)
    [(mark_id,)] = db.query(f"{_INSERT} RETURNING id", *values)
    return mark_id


def mark_results(
    format_id: int,
    since: Moment,
    cause: Cause,
    now: datetime,
    match_ids: Collection[int] | None,
    external_ids: Collection[str],
) -> int:
    """`mark_dirty` for new matches. Call it after they are inserted and linked to their fixtures.

    A fixture may have been opened under one of their IDs since we looked. The insert has waited
    for that, so this statement sees it and raises `LostRace`, with no query of its own.
    """
    [(mark_id, missed_fixtures)] = db.query(
        f"""{_INSERT} RETURNING id, (
                SELECT count(*) - count(match_id) FROM ratings_fixture x
                WHERE x.format_id = %s AND x.external_id {db.IN_TEXTS})""",
        *_values(format_id, since, cause, now, None, match_ids),
        format_id,
        db.listed(external_ids),
    )
    if missed_fixtures:
        raise db.LostRace
    return mark_id


def _values(
    format_id: int,
    since: Moment,
    cause: Cause,
    now: datetime,
    player_id: int | None,
    match_ids: Collection[int] | None,
) -> db.Row:
    is_listed = match_ids is not None and len(match_ids) <= _MOST_LISTED
    matches = db.listed(match_ids or ()) if is_listed else None
    return format_id, since, cause.value, to_moment(now), player_id, matches


def read_marks(format_id: int) -> list[Mark]:
    sql = f"SELECT {', '.join(Mark._fields)} FROM ratings_dirtymark WHERE format_id = %s"
    return list(map(Mark._make, db.query(sql, format_id)))


def marked_formats(format_ids: Collection[int]) -> set[int]:
    sql = f"SELECT DISTINCT format_id FROM ratings_dirtymark WHERE format_id {db.IN_NUMBERS}"
    return {format_id for (format_id,) in db.query(sql, db.listed(format_ids))}


def earliest(marks: Iterable[Mark]) -> Moment:
    return min((mark.since for mark in marks), default=NO_MATCHES)


def changed_matches(marks: Iterable[Mark]) -> set[int] | None:
    """The keys of the only matches that changed, or None if more may have."""
    lists = [mark.matches for mark in marks if mark.since != NO_MATCHES]
    return None if None in lists else {key for keys in lists for key in orjson.loads(keys or "")}


def fixed_matches(marks: Iterable[Mark]) -> set[int]:
    """The keys of matches that were fixed after they had been rated."""
    return changed_matches(m for m in marks if m.cause == Cause.FIX and m.matches) or set()


def former_positions(marks: Iterable[Mark]) -> list[tuple[Moment, int]]:
    """The end and key of each match that a mark names alone. Its verdicts may be stored there."""
    named = ((mark.since, orjson.loads(mark.matches or "[]")) for mark in marks)
    return [(since, keys[0]) for since, keys in named if len(keys) == 1]


def clear_marks(mark_ids: list[int]) -> None:
    if mark_ids:
        db.execute(f"DELETE FROM ratings_dirtymark WHERE id {db.IN_NUMBERS}", db.listed(mark_ids))


def recalculation_percent(format: Format, now: datetime) -> int | None:
    """How far along a recalculation is, or None if the format's ratings are up to date."""
    overdue = Q(created_at__lt=now - _NOTICEABLE_DELAY) | ~Q(cause=Cause.RESULT)
    if not DirtyMark.objects.filter(overdue, format=format).exists():
        return None
    progress = Settlement.objects.get(format=format)
    return min(99, 100 * progress.replayed // progress.to_replay) if progress.to_replay else 0
