"""Lists, durations and the names of stored values, in the reader's language."""

from collections.abc import Sequence

from django.utils.formats import get_format, number_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext, pgettext_lazy

_KINDS = {
    "ranked": pgettext_lazy("kind of match", "ranked"),
    "casual": pgettext_lazy("kind of match", "casual"),
    "custom": pgettext_lazy("kind of match", "custom"),
    "bot": pgettext_lazy("kind of match", "bot"),
    "practice": pgettext_lazy("kind of match", "practice"),
    "local": pgettext_lazy("kind of match", "local"),
    "training": pgettext_lazy("kind of match", "training"),
}
_RESULTS = {
    "win": pgettext_lazy("result of a match", "win"),
    "loss": pgettext_lazy("result of a match", "loss"),
    "draw": pgettext_lazy("result of a match", "draw"),
    "abandoned": pgettext_lazy("result of a match", "abandoned"),
}
_EXCLUSIONS = {
    "void": gettext_lazy("voided"),
    "not_1v1": gettext_lazy("not one against one"),
    "shape": gettext_lazy("wrong number of sides or players"),
    "self_play": gettext_lazy("a player took part twice"),
    "kind": gettext_lazy("an unrated kind of match"),
    "ai": gettext_lazy("an AI took part"),
    "draw": gettext_lazy("a draw"),
    "both_abandoned": gettext_lazy("everyone left"),
    "handicap": gettext_lazy("wrong handicap"),
    "too_short": gettext_lazy("too short"),
    "farming": gettext_lazy("the same players met too often"),
}


def plural(count: int, one: str) -> str:
    """English only, for admin and commands. What a player reads uses `ngettext`."""
    return f"{count:,} {one}{'' if count == 1 else 'es' if one.endswith('ch') else 's'}"


def grouped(count: int) -> str:
    """A count with its thousands marked, such as 12,500."""
    return number_format(count, force_grouping=True)


def with_decimal_mark(figure: str) -> str:
    """A figure that Python has formatted, such as 0.25, with the reader's own mark in it."""
    return figure.replace(".", get_format("DECIMAL_SEPARATOR"))


def decimal(value: float) -> str:
    """Such as 0.4 or 3, with no needless zeros."""
    return with_decimal_mark(f"{value:g}")


def listing(items: Sequence[str]) -> str:
    """Such as "Ann, Bob and Cy"."""
    if len(items) < 2:
        return "".join(map(str, items))
    return _("{others} and {last}").format(others=series(items[:-1]), last=items[-1])


def series(items: Sequence[str]) -> str:
    """Such as "Ann, Bob, Cy"."""
    return pgettext("between the items of a list", ", ").join(map(str, items))


def duration(seconds: float) -> str:
    """Rounded down, so that a match that was too short never seems long enough."""
    minutes, rest = divmod(int(seconds), 60)
    units = _("{hours} h"), _("{minutes} min"), _("{seconds} s")
    hours, minutes = divmod(minutes, 60)
    shown = [unit for unit, amount in zip(units, (hours, minutes, rest), strict=True) if amount]
    return " ".join(shown or units[-1:]).format(hours=hours, minutes=minutes, seconds=rest)


def kind_name(kind: str) -> str:
    return str(_KINDS[kind])


def result_name(result: str) -> str:
    return str(_RESULTS[result])


def why_excluded(reasons: Sequence[str], kind: str | None = None) -> str:
    """The API's codes in words. Give `kind` when they are the reasons of a single match."""
    return series(
        [
            _("a {kind} match").format(kind=kind_name(kind))
            if kind and reason == "kind"
            else str(_EXCLUSIONS[reason])
            for reason in reasons
        ]
    )
