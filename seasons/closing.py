"""Closing a season, and publishing amended snapshots of a closed one."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import count
from operator import attrgetter

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from ratings import db
from ratings.engine.moments import to_moment
from ratings.jobs.sweeps import isolated
from ratings.journal.audit import audit
from ratings.journal.outbox import emit
from ratings.messages.refusals import Conflict
from ratings.models import Cause, DirtyMark, Event, Game, Scope
from ratings.settling.settle import settle, settle_under_lock
from seasons.amendments import Amendment, amendment_of
from seasons.models import Season, Snapshot
from seasons.schedule import (
    ladders_locked,
    lock_season,
    next_start,
    schedule_successor,
    update_season,
)
from seasons.snapshots import Ranking, ranking_of, take_snapshot
from seasons.staleness import mark_fresh

#: Results that are on their way when a season ends still make its snapshot.
CLOSING_DELAY = timedelta(minutes=5)
_ROUNDS = 3


def close_due_seasons(now: datetime) -> None:
    due = Season.objects.filter(
        closes_itself=True, closed_at=None, ends_at__lte=now - CLOSING_DELAY
    )
    is_result_pending = import_string(settings.PENDING_RESULT_CHECK)
    for season in due.order_by("ends_at"):
        with isolated(f"season {season.pk} ({season.slug})"):
            if is_result_pending(season.game_id, season.ends_at):
                continue
            with _settled_and_locked(season, now) as scopes:
                if not season.closed_at and season.ends_at <= now - CLOSING_DELAY:
                    _close(season, scopes, now)


def close_season(season: Season, *, now: datetime, actor: str, reason: str) -> None:
    """Close it now. A season that is still running ends at this moment."""
    with transaction.atomic():
        lock_season(season)
        if season.closed_at:
            raise Conflict(
                "season_already_closed", "{season} is already closed.", season=season.name
            )
        if season.starts_at >= now:
            raise Conflict("season_not_begun", "{season} has not begun.", season=season.name)
        audit("close season", actor=actor, reason=reason, now=now, **season.subject)
        if season.ends_at > now:
            schedule_successor(season, now)  # by the planned dates, before they are cut short
            season.ends_at = now
            update_season(season, now=now)
        # Should this process die, the sweep closes the season.
        Season.objects.filter(pk=season.pk).update(closes_itself=True)
    with _settled_and_locked(season, now) as scopes:
        if not season.closed_at and season.ends_at <= now:
            _close(season, scopes, now)


def close_ended_seasons(
    seasons: Collection[Season], *, now: datetime, actor: str, reason: str
) -> list[Season]:
    """Close those that are still open, oldest first, and return them. None is cut short."""
    waiting = sorted((s for s in seasons if not s.closed_at), key=attrgetter("ends_at"))
    if not waiting:
        raise Conflict("no_season_to_close", "No season is waiting to be closed.")
    if (last := waiting[-1]).ends_at > now:
        raise Conflict(
            "season_not_over",
            "{season} is not over. To end a season early, close it on its own.",
            season=last.name,
        )
    for season in waiting:
        close_season(season, now=now, actor=actor, reason=reason)
    return waiting


def ended_seasons(game: Game, now: datetime) -> list[Season]:
    """Those that are over and open, with any repeats that the sweep has yet to schedule."""
    repeating = game.seasons.filter(repeat_months__isnull=False, starts_at__lte=now)
    while season := repeating.first():
        schedule_successor(season, now)
    return list(game.seasons.filter(closed_at=None, ends_at__lte=now))


def early_closing_warning(season: Season, now: datetime) -> str:
    """A warning of the gap that closing a running season leaves. It is empty for any other."""
    if season.closed_at or not season.starts_at < now < season.ends_at:
        return ""
    if not (starts_at := next_start(season)):
        return f"After {season.name}, no season will be running until you create one."
    return (
        f"After {season.name}, no season will be running until the next begins on "
        f"{timezone.localtime(starts_at):%Y-%m-%d %H:%M}. Matches in between count only for all "
        "time, unless you change its dates."
    )


def preview_amendments(season: Season, *, now: datetime) -> list[Amendment]:
    """What `amend_season` would publish. Like it, this first rates what is waiting."""
    for format in season.game.formats.all():
        settle(format, now)
    with db.snapshot():
        return _amendments(season, season.scopes.select_related("format__game"))


def amend_season(
    season: Season,
    *,
    now: datetime,
    actor: str,
    reason: str,
    previewed: Iterable[Amendment] | None = None,
) -> list[Snapshot]:
    """Publish a new snapshot, beside the old, for each format whose standings have changed.

    Given what was `previewed`, it publishes exactly that or nothing.
    """
    with _settled_and_locked(season, now) as scopes:
        amendments = _amendments(season, scopes)
        if previewed is not None and _digests(previewed) != _digests(amendments):
            raise Conflict(
                "amendment_preview_stale",
                "The ratings have changed since the preview. Look at it again.",
            )
        audit("amend season", actor=actor, reason=reason, now=now, **season.subject)
        snapshots = [
            take_snapshot(season, one.scope, scopes[one.scope], now, note=reason.strip())
            for one in amendments
        ]
        for scope in scopes:
            mark_fresh(season, scope)
        for snapshot in snapshots:
            emit(
                Event.Type.SEASON_AMENDED,
                game_id=season.game_id,
                format_id=snapshot.scope.format_id,
                season=season.slug,
                revision=snapshot.revision,
                now=now,
            )
        return snapshots


def _amendments(season: Season, scopes: Iterable[Scope]) -> list[Amendment]:
    if not season.closed_at:
        raise Conflict(
            "season_not_closed",
            "{season} is not closed, so its table is still live.",
            season=season.name,
        )
    amendments = list(filter(None, map(amendment_of, sorted(scopes, key=attrgetter("pk")))))
    if not amendments:
        raise Conflict(
            "nothing_to_amend",
            "The snapshots of {season} already agree with its ratings.",
            season=season.name,
        )
    return amendments


def _digests(amendments: Iterable[Amendment]) -> dict[int, str]:
    return {amendment.scope.pk: amendment.digest for amendment in amendments}


@contextmanager
def _settled_and_locked(season: Season, now: datetime) -> Iterator[dict[Scope, Ranking]]:
    """A transaction in which the season's results are all rated and nothing can move them.

    The season is re-read inside it. A process that is killed inside it stores nothing.
    """
    for format in season.game.formats.all():
        settle(format, now)  # first, so that results do not wait for any long work
    with ladders_locked(season.game) as formats:
        for rounds in count(1):
            for format in formats:
                settle_under_lock(format, now)
            # If no mark is waiting below, then none was while these fits read the matches.
            scopes = season.scopes.filter(format__in=formats).select_related("format")
            rankings = {scope: ranking_of(scope, now) for scope in scopes}
            with transaction.atomic():
                lock_season(season)
                waiting = DirtyMark.objects.filter(format__in=formats)
                if rounds >= _ROUNDS:
                    # Late results may never stop, so stop waiting. An amendment can add them.
                    waiting = waiting.filter(cause=Cause.SEASON)
                if not waiting.filter(since__lt=to_moment(min(season.ends_at, now))).exists():
                    yield rankings
                    return


def _close(season: Season, scopes: dict[Scope, Ranking], now: datetime) -> None:
    for scope, ranking in scopes.items():
        take_snapshot(season, scope, ranking, now)
        mark_fresh(season, scope)
    season.closed_at = now
    season.save(update_fields=["closed_at"])
    emit(Event.Type.SEASON_CLOSED, game_id=season.game_id, season=season.slug, now=now)
