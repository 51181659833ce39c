"""Small pieces of text and markup. Every row of a table repeats them, so they must be quick."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from django.contrib.humanize.templatetags import humanize
from django.templatetags.static import static
from django.utils import dateformat, timezone
from django.utils.formats import number_format
from django.utils.html import format_html, strip_tags
from django.utils.safestring import SafeString
from django.utils.translation import get_language, ngettext, pgettext_lazy
from django.utils.translation import gettext as _

from ratings.engine.rounding import nearest
from ratings.engine.sides import Side
from ratings.messages.words import duration, grouped, result_name, with_decimal_mark
from ratings.models import Scope

_LETTERS = {
    "win": pgettext_lazy("short for a win", "W"),
    "loss": pgettext_lazy("short for a loss", "L"),
    "draw": pgettext_lazy("short for a draw", "D"),
    "abandoned": pgettext_lazy("short for abandoned", "A"),
}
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


def result_mark(result: str) -> SafeString:
    return _result_mark(result, get_language())


@lru_cache
def _result_mark(result: str, language: str | None) -> SafeString:
    """`language` only keeps each language's marks apart in the cache."""
    return format_html(
        '<span class="result {0}" role="img" aria-label="{1}" title="{1}">{2}</span>',
        result,
        result_name(result),
        _LETTERS[result],
    )


def scope_name(scope: Scope) -> str:
    """Staff name the seasons, but "All Time" is the site's own phrase, so it is translated."""
    return _("All Time") if scope.is_all_time else scope.name


def short_date(when: datetime) -> str:
    return _short_day(timezone.localdate(when), get_language())


@lru_cache(maxsize=4096)
def _short_day(day: date, _language: str) -> str:
    return dateformat.format(day, _("j M Y"))


def date_at_time(when: datetime, date_format: str = "") -> str:
    local = timezone.localtime(when)
    return _("{date} at {time}").format(
        date=dateformat.format(local, date_format or _("j F Y")),
        time=dateformat.format(local, "H:i T"),
    )


def ago(when: datetime) -> str:
    age = timezone.now() - when
    if age < _MINUTE:
        return _("just now")
    if age < _HOUR:
        return _("{minutes} min ago").format(minutes=age // _MINUTE)
    return _("{hours} h ago").format(hours=age // _HOUR) if age < _DAY else short_date(when)


def time_left(until: datetime) -> str:
    left = max(_MINUTE, until - timezone.now())
    if left >= 2 * _DAY:
        return ngettext("{days} day", "{days} days", left.days).format(days=grouped(left.days))
    unit = _HOUR if left >= _HOUR else _MINUTE
    return duration((left // unit * unit).total_seconds())


def and_more(names: str, more: int) -> str:
    """A list of names that was cut short, with the number left out."""
    if not more:
        return names
    sentence = ngettext("{names} and {count} more", "{names} and {count} more", more)
    return format_html(sentence, names=names, count=more)


def top_percent(rank: int, total: int) -> str:
    """The share at this rank or better, rounded up so that it never flatters. Empty at 100%."""
    tenths = -(-1000 * rank // max(total, 1))
    if tenths > 990:
        return ""
    return with_decimal_mark(f"{tenths / 10}%") if tenths < 10 else f"{-(-tenths // 10)}%"


def ordinal(place: int) -> str:
    return _ordinal(place, get_language())


@lru_cache(maxsize=1024)
def _ordinal(place: int, _language: str) -> str:
    return strip_tags(str(humanize.ordinal(place)))  # French has its ending in <sup>.


def place(side: Side) -> str:
    """Such as "3rd", or "=1st" where it is shared."""
    return f"{'=' if side.tied_with else ''}{ordinal(side.place)}"


def number(value: float) -> str:
    """A score as it was given, such as 3 rather than 3.0."""
    return with_decimal_mark(f"{value:.15g}").replace("-", "−")


def amount(value: float) -> str:
    """A total or a mean, grouped in thousands. It has two decimals at most, or four under 1."""
    places = 4 if abs(value) < 1 else 2
    shown = Decimal(f"{value:.{places}f}".rstrip("0").rstrip(".")) + 0
    return number_format(shown, use_l10n=True, force_grouping=True).replace("-", "−")


def rank(place: int | None) -> str:
    return str(place) if place else _absent(_("unranked"))


def stake(amount: int | None) -> SafeString:
    return _absent(_("does not count")) if amount is None else change(amount)


def deviation(points: float | None) -> str:
    if points is None:
        return ""
    title = _("Deviation {points}").format(points=points)
    return format_html('<span class="deviation" title="{}">±{}</span>', title, nearest(points))


def strength(points: int | None, margin: int | None) -> SafeString:
    if points is None:
        return _absent(_("not fitted yet"))
    title = _("The true strength is probably within {margin} of this").format(margin=margin)
    markup = '{} <span class="deviation" title="{}">±{}</span>'
    return format_html(markup, number(points), title, margin)


def _absent(why: str) -> SafeString:
    return format_html('<span role="img" aria-label="{0}" title="{0}">–</span>', why)
