"""Redating, closing, amending and deleting seasons."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime
from functools import cached_property

from django.db.models import Sum
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html

from ratings.admin.changes import AuditArguments, PreviewedAction, Stored, When
from ratings.admin.display import grid, rerate
from ratings.admin.estimates import is_long_to_rate
from ratings.corrections.impact import Impact
from ratings.models import Format, RatingCount
from seasons.amendments import Amendment
from seasons.closing import (
    amend_season,
    close_ended_seasons,
    close_season,
    early_closing_warning,
    preview_amendments,
)
from seasons.models import Season
from seasons.schedule import (
    check_deletable,
    delete_seasons,
    players_in,
    preview_dates,
    redate_season,
)

#: A snapshot of more players than this is left to a worker.
_QUICK_LINES = 20_000


class RedateSeason(PreviewedAction):
    name = "redate season"
    season: Stored[Season]
    starts_at: When
    ends_at: When

    def subject(self) -> object:
        return self.season.starts_at, self.season.ends_at

    def impacts(self, now: datetime) -> list[Impact]:
        return preview_dates(self._edited(), now=now)

    def apply(self, signed: AuditArguments) -> str:
        redate_season(self._edited(), **signed)
        return f"The dates are changed. {rerate(self.season.game.formats.all())}"

    def _edited(self) -> Season:
        season = copy(self.season)
        season.starts_at, season.ends_at = self.starts_at, self.ends_at
        return season


class CloseSeason(PreviewedAction):
    name = "close season"
    season: Stored[Season]

    def warning(self, now: datetime) -> str:
        return early_closing_warning(self.season, now)

    def preview(self, now: datetime) -> str:
        html = '<ul class="messagelist"><li class="warning">{}</li></ul>'
        return format_html(html, warning) if (warning := self.warning(now)) else ""

    def is_long(self, *, is_applying: bool) -> bool:
        return is_applying and _is_long([self.season])

    def apply(self, signed: AuditArguments) -> str:
        close_season(self.season, **signed)
        return f"Closed {self.season.name}."


class CloseEndedSeasons(PreviewedAction):
    name = "close ended seasons"
    seasons: list[Stored[Season]]

    def preview(self, now: datetime) -> str:
        rows = ((s.name, s.game, s.ends_at, state_of(s, now)) for s in self.seasons)
        return grid(["Season", "Game", "End", "State"], rows)

    def is_long(self, *, is_applying: bool) -> bool:
        return is_applying and _is_long(self.seasons)

    def apply(self, signed: AuditArguments) -> str:
        return f"Closed {_names(close_ended_seasons(self.seasons, **signed))}."

    def resume(self, signed: AuditArguments) -> str:
        for season in self.seasons:
            if not season.closed_at and not season.closes_itself:  # A sweep closes the others.
                close_season(season, **signed)
        return f"Closed {_names(self.seasons)}."


class AmendSeason(PreviewedAction):
    name = "amend season"
    season: Stored[Season]

    @cached_property
    def amendments(self) -> list[Amendment]:
        """Worked out once, so that what was checked against the preview is what is published."""
        return preview_amendments(self.season, now=timezone.now())

    def preview(self, now: datetime) -> str:
        return render_to_string("admin/amendments.html", {"amendments": self.amendments})

    def is_long(self, *, is_applying: bool) -> bool:
        return _is_long([self.season])

    def apply(self, signed: AuditArguments) -> str:
        amend_season(self.season, previewed=self.amendments, **signed)
        return f"The amended standings of {self.season.name} are published."


class DeleteSeasons(PreviewedAction):
    name = "delete seasons"
    seasons: list[Stored[Season]]

    def preview(self, now: datetime) -> str:
        for season in self.seasons:
            check_deletable(season)
        rows = (
            (s.name, s.game, s.starts_at, s.ends_at, state_of(s, now), _lost_with(s))
            for s in self.seasons
        )
        return grid(["Season", "Game", "Start", "End", "State", "What goes with it"], rows)

    def is_long(self, *, is_applying: bool) -> bool:
        return is_applying and _is_long(self.seasons)

    def apply(self, signed: AuditArguments) -> str:
        delete_seasons(self.seasons, **signed)
        return f"Deleted {_names(self.seasons)}."


def state_of(season: Season, now: datetime) -> str:
    if season.closed_at:
        is_behind = getattr(season, "is_stale", False)
        return "Closed, but corrected since: amend its snapshot" if is_behind else "Closed"
    if season.ends_at <= now:
        return "Closing" if season.closes_itself else "Over: close it once its results are in"
    return "Running" if season.starts_at <= now else "Scheduled"


def _names(seasons: Iterable[Season]) -> str:
    return ", ".join(season.name for season in seasons)


def _lost_with(season: Season) -> str:
    """It gives no count, which on a busy ladder would outdate every preview."""
    lost = {"Its standings.": players_in(season), "Its future repeats.": season.repeat_months}
    return " ".join(what for what, is_lost in lost.items() if is_lost) or "Nothing: it is empty."


def _is_long(seasons: list[Season]) -> bool:
    """Closing and amending rate what is waiting, and then go through every line of the tables."""
    scopes = [scope.pk for season in seasons for scope in season.scopes]
    lines = RatingCount.objects.filter(scope__in=scopes).aggregate(n=Sum("players", default=0))["n"]
    formats = Format.objects.filter(game__in={season.game_id for season in seasons})
    return lines > _QUICK_LINES or is_long_to_rate(formats)
