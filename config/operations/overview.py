"""The overview at the top of admin's first page."""

from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from django import template
from django.conf import settings
from django.utils import timezone

from config.operations.automatic_backups import backup_fault, kept_backups
from config.operations.health import MAX_RATING_LAG, is_beat_ticking, last_tick, rating_lag
from matchmaking.overview import queue_counts
from ratings.journal.dirty_marks import recalculation_percent
from ratings.models import DirtyMark, Format, Match, Webhook
from ratings.site.mail_delivery import mail_failure
from seasons.staleness import stale_seasons

register = template.Library()

_DAYS = 14
_BAR_WIDTH, _CHART_HEIGHT = 44, 80


class Bar(NamedTuple):
    day: date
    results: int
    x: int
    height: int

    @property
    def y(self) -> int:
        return _CHART_HEIGHT - self.height


@register.inclusion_tag("admin/overview.html", takes_context=True)
def staff_overview(context: template.Context) -> dict[str, Any]:
    now = timezone.now()
    dirty = Format.objects.filter(pk__in=DirtyMark.objects.values("format")).select_related("game")
    return {
        "queue": queue_counts(now),
        "last_tick": last_tick(),
        "is_ticking": is_beat_ticking(now),
        "unsettled": DirtyMark.objects.count(),
        "is_lagging": rating_lag(now) > MAX_RATING_LAG,
        "recalculating": [
            (format, percent)
            for format in dirty
            if (percent := recalculation_percent(format, now)) is not None
        ],
        "stale_seasons": stale_seasons(),
        "user": context["user"],
        "makes_backups": settings.AUTOMATIC_BACKUPS,
        "last_backup": next(iter(kept_backups()), None),
        "backup_fault": backup_fault(now),
        "mail_failure": mail_failure(),
        "failed_webhooks": Webhook.objects.filter(is_active=False, failing_since__isnull=False),
        "bars": _bars(timezone.localdate(now)),
    }


def _bars(today: date) -> list[Bar]:
    days = [today - timedelta(days=ago) for ago in reversed(range(_DAYS))]
    matches = Match.objects.filter(format__in=list(Format.objects.values_list("pk", flat=True)))
    counts = [
        matches.filter(ended_at__range=(_at(day, time.min), _at(day, time.max))).count()
        for day in days
    ]
    return [
        Bar(day, count, n * _BAR_WIDTH, round(_CHART_HEIGHT * count / max(*counts, 1)))
        for n, (day, count) in enumerate(zip(days, counts, strict=True))
    ]


def _at(day: date, clock: time) -> datetime:
    return datetime.combine(day, clock, timezone.get_current_timezone())
