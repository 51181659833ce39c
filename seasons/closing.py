"""Closing a season, and publishing amended snapshots of a closed one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from ratings import db
from ratings.audit import audit
from ratings.engine.moments import to_moment
from ratings.errors import Conflict
from ratings.events.emit import emit
from ratings.models import Board, DirtyMark, Event, Scope
from ratings.settling.settle import ladder_lock, settle_under_lock
from ratings.tables.live import LiveTable
from ratings.tables.versions import new_version
from seasons.models import Season, Snapshot
from seasons.schedule import lock_schedule, schedule_successor, update_season

#: Results that are on their way when a season ends still make its snapshot.
CLOSING_DELAY = timedelta(minutes=5)
_BOARDS = (Board.HUMANS, Board.AIS)


def close_due_seasons(now: datetime) -> None:
    due = Season.objects.filter(
        closes_itself=True, closed_at=None, ends_at__lte=now - CLOSING_DELAY
    )
    is_result_on_its_way = import_string(settings.RESULT_ON_ITS_WAY)
    for season in due.order_by("ends_at"):
        if is_result_on_its_way(season.game_id, season.ends_at):
            continue
        with _standing_still(season, now) as scopes:
            if not season.closed_at and season.ends_at <= now - CLOSING_DELAY:
                _close(season, scopes, now)


def close_season(season: Season, *, now: datetime, actor: str, reason: str) -> None:
    """Close it now. A season that is still running ends at this moment."""
    with transaction.atomic():
        lock_schedule(season.game_id)
        season.refresh_from_db()
        if season.closed_at:
            raise Conflict(f"{season.name} is already closed.")
        if season.starts_at >= now:
            raise Conflict(f"{season.name} has not begun.")
        audit("close season", actor=actor, reason=reason, now=now, **season.subject)
        if season.ends_at > now:
            schedule_successor(season, now)  # by the planned dates, before they are cut short
            season.ends_at = now
            update_season(season, now=now)
        # Should this process die, beat finishes the job.
        Season.objects.filter(pk=season.pk).update(closes_itself=True)
    with _standing_still(season, now) as scopes:
        if not season.closed_at and season.ends_at <= now:
            _close(season, scopes, now)


def amend_season(season: Season, *, now: datetime, actor: str, reason: str) -> list[Snapshot]:
    """Publish a new snapshot, beside the old, for each format whose standings have changed."""
    with _standing_still(season, now) as scopes:
        if not season.closed_at:
            raise Conflict(f"{season.name} is not closed, so its table is still live.")
        changed = [scope for scope in scopes if _differs_from_snapshot(scope)]
        if not changed:
            raise Conflict(f"The snapshots of {season.name} already agree with its ratings.")
        audit("amend season", actor=actor, reason=reason, now=now, **season.subject)
        return [_snapshot(season, scope, now, note=reason.strip()) for scope in changed]


@contextmanager
def _standing_still(season: Season, now: datetime) -> Iterator[list[Scope]]:
    """A transaction in which the season's results are all rated and nothing can move them.

    The season is re-read inside it. Whoever is killed here leaves nothing behind.
    """
    with ExitStack() as locks:
        formats = list(season.game.formats.order_by("pk"))
        for format in formats:
            locks.enter_context(ladder_lock(format))
        while True:
            for format in formats:
                settle_under_lock(format, now)
            with transaction.atomic():
                lock_schedule(season.game_id)
                season.refresh_from_db()
                waiting = DirtyMark.objects.filter(format__in=formats)
                if not waiting.filter(since__lt=to_moment(min(season.ends_at, now))).exists():
                    yield list(season.scopes.filter(format__in=formats).select_related("format"))
                    return


def _close(season: Season, scopes: list[Scope], now: datetime) -> None:
    for scope in scopes:
        _snapshot(season, scope, now)
    season.closed_at = now
    season.save(update_fields=["closed_at"])
    emit(Event.Type.SEASON_CLOSED, game_id=season.game_id, season=season.slug, now=now)


_FIGURES = "player_id, rating, change, wins, losses, draws, opponent_total, played"


def _snapshot(season: Season, scope: Scope, now: datetime, note: str = "") -> Snapshot:
    new_version(scope.format_id)
    previous = scope.snapshots.last()
    rules = scope.format.rulebook.at(to_moment(now))
    snapshot = Snapshot.objects.create(
        season=season,
        scope=scope,
        revision=previous.revision + 1 if previous else 1,
        created_at=now,
        note=note,
        rules=previous.rules if previous else rules.model_dump(mode="json"),
        distributions={b.value: LiveTable(scope.pk, b, rules).distribution() for b in _BOARDS},
    )
    for board in _BOARDS:
        db.execute(
            f"""INSERT INTO seasons_snapshotrow (snapshot_id, board, position, rank, {_FIGURES})
                SELECT %s, board, ROW_NUMBER() OVER (ORDER BY rating DESC, player_id DESC) - 1,
                       RANK() OVER (ORDER BY rating DESC), {_FIGURES}
                FROM ratings_standing WHERE scope_id = %s AND board = %s""",
            snapshot.pk,
            scope.pk,
            board.value,
        )
    return snapshot


def _differs_from_snapshot(scope: Scope) -> bool:
    snapshot = scope.snapshots.last()
    live = (
        f"SELECT {_FIGURES} FROM ratings_standing WHERE scope_id = %s AND board <> {Board.HIDDEN}"
    )
    kept = f"SELECT {_FIGURES} FROM seasons_snapshotrow WHERE snapshot_id = %s"
    keys = (scope.pk, snapshot.pk if snapshot else 0)
    return bool(
        db.query(f"{live} EXCEPT {kept} LIMIT 1", *keys)
        or db.query(f"{kept} EXCEPT {live} LIMIT 1", *reversed(keys))
    )
