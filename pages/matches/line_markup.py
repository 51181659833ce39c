"""The players in a line of a list of matches, written here because a template is slower.

Whatever goes into this markup must be escaped first.
"""

from collections.abc import Sequence
from html import escape

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from pages.layout.ids import segment
from pages.layout.markup import and_more, change
from pages.matches.lines import Line, LinePlayer
from ratings.engine.vocabulary import Result


def members(players: Sequence[LinePlayer], base: str, in_scope: str) -> SafeString:
    """Each name above its figures. The links start with `base` and end with `in_scope`."""
    return SafeString("".join([_member(one, base, in_scope) for one in players]))


def opponents(line: Line, base: str, in_scope: str) -> str:
    """The other sides' names in a row."""
    names = [_opponent(one, base, in_scope) for one in line.theirs] or [escape(_("Nobody"))]
    return and_more(SafeString(", ".join(names)), line.more_theirs)


def _member(one: LinePlayer, base: str, in_scope: str) -> str:
    chip = "" if one.ai_level is None else _chip(_("AI"))
    figures = "" if one.change is None else f"{one.before} {change(one.change)}"
    if one.result == Result.ABANDONED:
        figures += " " + escape(pgettext("abandoned a match", "left"))
    return f'<div class="member">{_link(one, base, in_scope)}{chip} <small>{figures}</small></div>'


def _opponent(one: LinePlayer, base: str, in_scope: str) -> str:
    link = _link(one, base, in_scope)
    if one.ai_level is None:
        return link
    return link + _chip(_("AI · Level %(level)s") % {"level": one.ai_level})


def _link(one: LinePlayer, base: str, in_scope: str) -> str:
    url = f"{base}players/{segment(one.player)}/{in_scope}"
    return f'<a class="name" href="{escape(url)}">{escape(one.name)}</a>'


def _chip(text: str) -> str:
    return f' <span class="chip">{escape(text)}</span>'
