"""The small pieces of markup that every row of a table repeats, and so must cost little."""

from datetime import datetime, timedelta
from functools import lru_cache

from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from ratings.engine.rounding import nearest
from ratings.engine.sides import Side

_SHAPES = 7  # in badges.svg, each with a colour in the stylesheet
_MINUTE, _HOUR, _DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


def signed(amount: int) -> str:
    return f"{amount:+}".replace("-", "−") if amount else "±0"


@lru_cache(maxsize=1024)
def change(amount: int) -> SafeString:
    tone = "up" if amount > 0 else "down" if amount < 0 else "level"
    return format_html('<span class="{}">{}</span>', tone, signed(amount))


def tier_classes(level: int) -> str:
    return f"tier-{level % _SHAPES} lap-{level // _SHAPES}"


@lru_cache
def badge(level: int) -> SafeString:
    return format_html(
        '<svg class="badge {}" aria-hidden="true"><use href="{}#shape-{}"/></svg>',
        tier_classes(level),
        static("badges.svg"),
        level % _SHAPES,
    )


@lru_cache
def result_mark(result: str) -> SafeString:
    return format_html(
        '<span class="result {0}" role="img" aria-label="{0}" title="{0}">{1}</span>',
        result,
        result[0].upper(),
    )


def short_date(when: datetime) -> str:
    local = timezone.localtime(when)
    return f"{local.day} {local:%b %Y}"


def ago(when: datetime) -> str:
    age = timezone.now() - when
    if age < _MINUTE:
        return "just now"
    if age < _HOUR:
        return f"{age // _MINUTE} min ago"
    return f"{age // _HOUR} h ago" if age < _DAY else short_date(when)


def time_left(until: datetime) -> str:
    left = max(_MINUTE, until - timezone.now())
    if left >= 2 * _DAY:
        return f"{left.days:,} days"
    return f"{left // _HOUR} h" if left >= _HOUR else f"{left // _MINUTE} min"


def top_percent(rank: int, total: int) -> str:
    """The share at this rank or better, rounded up so that it never flatters. Empty at 100%."""
    tenths = -(-1000 * rank // max(total, 1))
    if tenths > 990:
        return ""
    return f"{tenths / 10}%" if tenths < 10 else f"{-(-tenths // 10)}%"


def ordinal(place: int) -> str:
    endings = {} if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


def place(side: Side) -> str:
    """Such as "3rd", or "=1st" where it is shared."""
    return f"{'=' if side.tied_with else ''}{ordinal(side.place)}"


def number(value: float) -> str:
    """A score as it was given, without a float's tail."""
    return f"{value:.15g}".replace("-", "−")


def rank(place: int | None) -> str:
    return str(place) if place else _absent("unranked")


def stake(amount: int | None) -> SafeString:
    return _absent("does not count") if amount is None else change(amount)


def deviation(points: float | None) -> str:
    if points is None:
        return ""
    return format_html(
        '<span class="deviation" title="Deviation {}">±{}</span>', points, nearest(points)
    )


def _absent(why: str) -> SafeString:
    return format_html('<span role="img" aria-label="{0}" title="{0}">–</span>', why)
