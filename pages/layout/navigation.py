"""The links that lead from one page of a format to the others."""

from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext_lazy, pgettext_lazy

from ratings.models import Format

_TABS = {
    "table": gettext_lazy("League Table"),
    "strengths": gettext_lazy("Strengths"),
    "last": pgettext_lazy("tab of the latest matches", "Last"),
    "top": pgettext_lazy("tab of the best matches", "Top"),
    "play": pgettext_lazy("tab for finding a match", "Play"),
    "record": pgettext_lazy("tab for entering a result", "Record"),
    "challenges": gettext_lazy("Challenges"),
    "lineups": gettext_lazy("Club night"),
    "tournaments": gettext_lazy("Tournaments"),
    "rules": gettext_lazy("Rules"),
}


class Link(NamedTuple):
    label: str
    url: str
    is_current: bool = False


def format_url(page: str, format: Format, season: str = "") -> str:
    url = _address(page, format.game.slug, format.slug)
    return f"{url}?{urlencode({'season': season})}" if season else url


@lru_cache(maxsize=4096)
def _address(page: str, game: str, format: str) -> str:
    return reverse(page, args=[game, format])


def tab_links(format: Format, here: str, season: str) -> list[Link]:
    absent = set() if format.rules.run_by == "members" else {"record", "challenges"}
    if format.rules.sides.least > 2:  # A tournament's matches have two sides.
        absent.add("tournaments")
    # A ladder that lacks any of those is no club's, and has only the line-ups of a club night.
    labels = _TABS | {"lineups": gettext_lazy("Line-ups")} if absent else _TABS
    return [
        Link(str(label), format_url(page, format, season), page == here)
        for page, label in labels.items()
        if page not in absent
    ]


def sibling_links(format: Format, here: str, season: str) -> list[Link]:
    """The same page of each of the game's formats, which all have the same seasons."""
    page = here if here in _TABS else "table"
    return [
        Link(sibling.name, format_url(page, sibling, season), sibling == format)
        for sibling in format.game.formats.defer("rule_history").order_by("name")
    ]
