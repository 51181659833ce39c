"""Creating, re-dating and repeating seasons. Each keeps its formats' scopes in step."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import count
from operator import attrgetter
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.utils import timezone

from ratings.corrections.impact import Impact, impact_of
from ratings.engine.moments import Moment, to_moment
from ratings.engine.records import Period
from ratings.formats.registry import MAX_NAME_LENGTH, check_name, check_slug, is_slug, title_of
from ratings.jobs.sweeps import isolated
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import mark_dirty
from ratings.messages.refusals import Conflict, NotFound, Refusal
from ratings.models import Cause, Feed, Format, Game, Scope, Standing
from ratings.settling import log
from ratings.settling.log import ends_within
from ratings.settling.preview import WhatIf
from ratings.settling.settle import ladder_lock
from ratings.tables.orphans import forget_scope
from ratings.tables.versions import new_version
from seasons.models import Season, SnapshotRow
from seasons.tables import CURRENT, no_such_season

MAX_REPEAT_MONTHS = 120


def get_season(game: Game, slug: str) -> Season:
    if is_slug(slug) and (season := game.seasons.filter(slug=slug).first()):
        return season
    raise no_such_season(game, slug)


def lock_schedule(game_id: int) -> None:
    """One change at a time to a game's seasons, until the transaction ends."""
    Game.objects.select_for_update(no_key=True).get(pk=game_id)


def lock_season(season: Season) -> None:
    """Lock its game's schedule, and bring the season up to date with what is stored."""
    lock_schedule(season.game_id)
    try:
        season.refresh_from_db()
    except Season.DoesNotExist:
        raise _gone(season) from None


@contextmanager
def ladders_locked(game: Game) -> Iterator[list[Format]]:
    """The game's formats, with their ratings held still. Take it before `lock_schedule`."""
    with ExitStack() as locks:
        formats = list(game.formats.order_by("pk"))
        for format in formats:
            locks.enter_context(ladder_lock(format))
        yield formats


def _stored(season: Season) -> Season:
    if stored := Season.objects.filter(pk=season.pk).first():
        return stored
    raise _gone(season)


def _gone(season: Season) -> NotFound:
    return NotFound(
        "season_deleted", "{season} has been deleted.", season=season.name, field="season"
    )


def check_season(season: Season) -> None:
    """Refuse a season that could not stand in its game's schedule."""
    check_slug(season.slug, "slug")
    check_name(season.name)
    if season.slug == CURRENT:
        raise Refusal(
            "season_slug_reserved",
            "The slug {slug!r} is reserved for the running season.",
            slug=CURRENT,
            field="slug",
        )
    if not season.game.formats.exists():
        raise Refusal(
            "season_needs_format",
            "Give {game} a format first.",
            game=season.game.name,
            field="game",
        )
    _check_date(season.starts_at, "starts_at")
    _check_date(season.ends_at, "ends_at")
    if season.ends_at <= season.starts_at:
        raise Refusal(
            "season_ends_before_start", "A season must end after it starts.", field="ends_at"
        )
    others = season.game.seasons.exclude(pk=season.pk)
    if others.filter(slug=season.slug).exists():
        raise Conflict(
            "season_slug_taken",
            "{game} already has a season {slug!r}.",
            game=season.game.slug,
            slug=season.slug,
            field="slug",
        )
    if clash := others.filter(starts_at__lt=season.ends_at, ends_at__gt=season.starts_at).first():
        start, end = (
            f"{timezone.localtime(when):%Y-%m-%d %H:%M}"
            for when in (clash.starts_at, clash.ends_at)
        )
        raise Conflict(
            "seasons_overlap",
            "It would overlap {season} ({start} to {end}).",
            season=clash.name,
            start=start,
            end=end,
            field="starts_at",
        )
    if (months := season.repeat_months) is not None:
        if not 1 <= months <= MAX_REPEAT_MONTHS:
            raise Refusal(
                "repeat_out_of_range",
                "A season repeats every 1 to {most} months.",
                most=MAX_REPEAT_MONTHS,
                field="repeat_months",
            )
        if _repeat_starts(season, months) < season.ends_at:
            raise Refusal(
                "repeat_overlaps",
                "It lasts over {months} months, so its repeat would overlap it.",
                months=months,
                field="repeat_months",
            )
        _months_later(season.ends_at, months)  # which refuses a repeat that ends too late


def _check_date(when: datetime, field: str) -> None:
    """It is stored in UTC and shown in the site's zone, and must fit the calendar in both."""
    try:
        timezone.localtime(when.astimezone(UTC))
    except OverflowError:
        raise Refusal(
            "season_outside_calendar", "A season must lie within the years 1 to 9999.", field=field
        ) from None


@transaction.atomic
def create_season(
    *,
    game: Game,
    slug: str,
    starts_at: datetime,
    ends_at: datetime,
    now: datetime,
    name: str = "",
    repeat_months: int | None = None,
) -> Season:
    """The next `settle` rates any history in its dates. A long one stays unseen till then."""
    lock_schedule(game.pk)
    season = Season(
        game=game,
        slug=slug,
        name=name or title_of(slug),
        starts_at=starts_at,
        ends_at=ends_at,
        repeat_months=repeat_months,
        closes_itself=ends_at > now,
    )
    check_season(season)
    season.save()
    for format in game.formats.all():
        Scope.objects.create(
            format=format,
            slug=slug,
            name=season.name,
            starts_at=starts_at,
            ends_at=ends_at,
            is_shown=ends_within(format.pk, to_moment(starts_at), log.PAGE_SIZE),
        )
        mark_dirty(format.pk, to_moment(starts_at), Cause.SEASON, now)
    return season


@transaction.atomic
def update_season(season: Season, *, now: datetime) -> None:
    """Store a season's edited name, dates or repetition."""
    lock_schedule(season.game_id)
    stored = _stored(season)
    moved_since = _first_difference(stored, season)
    is_same_end = stored.ends_at == season.ends_at
    season.closes_itself = stored.closes_itself if is_same_end else season.ends_at > now
    season.save(update_fields=["name", "starts_at", "ends_at", "repeat_months", "closes_itself"])
    season.scopes.update(name=season.name, starts_at=season.starts_at, ends_at=season.ends_at)
    if moved_since is not None:
        for format in season.game.formats.all():
            mark_dirty(format.pk, moved_since, Cause.SEASON, now)


@transaction.atomic
def redate_season(season: Season, *, now: datetime, actor: str, reason: str) -> None:
    """Store a season's edited dates, with an audit entry. Its other edits are discarded."""
    dates = season.starts_at, season.ends_at
    lock_season(season)
    if dates == (season.starts_at, season.ends_at):
        return
    before = _dates_of(season)
    season.starts_at, season.ends_at = dates
    update_season(season, now=now)
    details = {**season.subject, "before": before, "after": _dates_of(season)}
    audit("redate season", actor=actor, reason=reason, now=now, **details)


def _dates_of(season: Season) -> dict[str, str]:
    return {"starts_at": season.starts_at.isoformat(), "ends_at": season.ends_at.isoformat()}


def preview_dates(season: Season, *, now: datetime) -> list[Impact]:
    if (since := _first_difference(_stored(season), season)) is None:
        return []
    dates = to_moment(season.starts_at), to_moment(season.ends_at)
    return [
        impact_of(
            scope.format, WhatIf(scope.format_id, since, season=Period(scope.pk, *dates)), now
        )
        for scope in season.scopes.select_related("format__game").order_by("pk")
    ]


def _first_difference(stored: Season, edited: Season) -> Moment | None:
    """The earliest moment that the edit moves into or out of the season. It refuses a bad edit."""
    dates = [(stored.starts_at, edited.starts_at), (stored.ends_at, edited.ends_at)]
    moved = [min(pair) for pair in dates if pair[0] != pair[1]]
    if moved and stored.closed_at:
        raise Conflict("closed_season_redated", "A closed season keeps its dates.", field="ends_at")
    check_season(edited)
    return to_moment(min(moved)) if moved else None


def check_deletable(season: Season) -> None:
    """Final standings are published, so a closed season can be deleted only if it is empty."""
    if season.closed_at and (
        SnapshotRow.objects.filter(snapshot__in=list(season.snapshots.all())).exists()
        or players_in(season)
    ):
        raise Conflict(
            "season_has_standings",
            "{season} is closed and has standings, so it stays.",
            season=season.name,
        )


def players_in(season: Season) -> int:
    """How many rows its live tables have, counting those of hidden players."""
    scopes = [scope.pk for scope in season.scopes]
    return Standing.objects.filter(scope__in=scopes, board__isnull=False).count()


def delete_seasons(seasons: Iterable[Season], *, now: datetime, actor: str, reason: str) -> None:
    """All of them or none. Their matches stay, and no rating in another scope depends on them."""
    in_order = sorted(seasons, key=attrgetter("game_id", "starts_at"))
    with ExitStack() as locks:
        for game in dict.fromkeys(season.game for season in in_order):
            locks.enter_context(ladders_locked(game))
        with transaction.atomic():
            for season in in_order:
                lock_season(season)
                check_deletable(season)
                details: dict[str, Any] = season.subject | _dates_of(season)
                audit("delete season", actor=actor, reason=reason, now=now, **details)
                _delete(season)


def _delete(season: Season) -> None:
    season.snapshots.all().delete()
    for scope in season.scopes:
        # No `settle` would look at its ratings once it is gone.
        forget_scope(scope.pk)
        new_version(scope.format_id)
    season.scopes.delete()
    # Forget that its start was announced, so that a new season with this slug is announced too.
    Feed.objects.filter(game=season.game_id, started_season=season.slug).update(started_season="")
    Season.objects.filter(pk=season.pk).delete()


def next_start(season: Season) -> datetime | None:
    """When the season after this one begins, counting a repeat that is yet to be scheduled."""
    later = season.game.seasons.filter(starts_at__gt=season.starts_at)
    starts = list(later.values_list("starts_at", flat=True))
    if season.repeat_months:
        starts.append(max(_repeat_starts(season, season.repeat_months), season.ends_at))
    return min(starts, default=None)


def schedule_repeats(now: datetime) -> None:
    """Once a repeating season has begun, put its successor on the schedule."""
    repeating = Season.objects.filter(repeat_months__isnull=False, starts_at__lte=now)
    tried: set[Season] = set()  # one that fails is still due
    while due := [season for season in repeating.all() if season not in tried]:
        tried.update(due)
        for season in due:
            with isolated(f"season {season.pk} ({season.slug})"):
                schedule_successor(season, now)


@transaction.atomic
def schedule_successor(season: Season, now: datetime) -> None:
    """The repetition passes to the successor, so that it is created exactly once."""
    lock_season(season)
    if not (months := season.repeat_months):
        return
    # The site's zone may have changed since the season was checked, and moved the repeat into it.
    starts_at = max(_repeat_starts(season, months), timezone.localtime(season.ends_at))
    # Short months must open neither a gap nor an overlap between back-to-back seasons.
    ends_at = min(_months_later(season.ends_at, months), _months_later(starts_at, months))
    if ends_at <= starts_at:  # such as 30 to 31 January, whose days both become 28 February
        ends_at = starts_at + (season.ends_at - season.starts_at)
    season.repeat_months = None
    season.save(update_fields=["repeat_months"])
    if season.game.seasons.filter(starts_at__lt=ends_at, ends_at__gt=starts_at).exists():
        return  # staff have planned that period themselves
    slug, name = _next_names(season, starts_at)
    successor = create_season(
        game=season.game,
        slug=slug,
        name=name,
        starts_at=starts_at,
        ends_at=ends_at,
        repeat_months=months,
        now=now,
    )
    # If the sweep ran so late that the successor is already over, it should still close itself.
    Season.objects.filter(pk=successor.pk).update(
        closes_itself=season.closes_itself or ends_at > now
    )


def _repeat_starts(season: Season, months: int) -> datetime:
    """When the repeat begins. Seasons that run back to back in UTC do so in any time zone."""
    later = _months_later(season.starts_at, months)
    with timezone.override(UTC):
        is_seamless = _months_later(season.starts_at, months) == season.ends_at
    return timezone.localtime(season.ends_at) if is_seamless else later


def _months_later(when: datetime, months: int) -> datetime:
    try:
        later = timezone.localtime(when) + relativedelta(months=months)
    except (OverflowError, ValueError):
        raise Refusal(
            "repeat_outside_calendar",
            "Its repeat would run past the year 9999.",
            field="repeat_months",
        ) from None
    _check_date(later, "repeat_months")
    return later


def _next_names(season: Season, starts_at: datetime) -> tuple[str, str]:
    """`season-3` is followed by `season-4`. Any other is followed by its month, `2025-07`."""
    taken = set(season.game.seasons.values_list("slug", flat=True))
    numbered = re.fullmatch(r"([a-zA-Z][-_a-zA-Z]{0,40})(\d{1,3})", season.slug)
    if numbered:
        stem, old = numbered[1], int(numbered[2])
        new = next(n for n in count(old + 1) if f"{stem}{n}" not in taken)
        # A name that holds the slug's number keeps its other words.
        named = re.fullmatch(rf"(.*?)(?<!\d)0*{old}(?!\d)(.*)", season.name)
        name = f"{named[1]}{new}{named[2]}" if named else ""
        return f"{stem}{new}", name if 0 < len(name) <= MAX_NAME_LENGTH else title_of(
            f"{stem}{new}"
        )
    slugs = (f"{starts_at:%Y-%m}{f'-{n}' if n > 1 else ''}" for n in count(1))
    return next(slug for slug in slugs if slug not in taken), f"{starts_at:%B %Y}"
