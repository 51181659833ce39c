"""A ladder shown elsewhere: framed in the club's website, or on a screen on its wall."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any, NamedTuple

from csp.decorators import csp_replace
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from pages.layout.addresses import whole_number
from pages.layout.deviations import grow_deviations
from pages.layout.markup import and_more, place
from pages.tournaments.screen import screen_context, tournament_on_screen
from ratings.formats.registry import get_format
from ratings.matches.history import match_history
from ratings.matches.reading import sides_in
from ratings.matches.shapes import MatchView, ParticipantView
from ratings.matches.wording import result_in_words, side_name
from ratings.messages.refusals import NotFound
from ratings.models import Format
from ratings.models.site_lease import current_site
from ratings.site.ladder_links import Purpose, find_shared_link
from ratings.tables.base import PAGE_SIZE
from seasons.tables import CURRENT, choose_table

REFRESH_SECONDS = 15
_EMBED_ROWS, _SCREEN_ROWS, _SCREEN_MATCHES = 10, 15, 6
_NAMED = 3  # sides of a match, and players of a side

View = Callable[..., HttpResponse]

_with_any_ancestor: Any = csp_replace({"frame-ancestors": None})


class Latest(NamedTuple):
    ended_at: datetime | None
    headline: str
    sides: int


def _display(purpose: Purpose) -> Callable[[View], View]:
    """Any website may frame the page, as it has no buttons. A private site asks for its link."""

    def decorate(view: View) -> View:
        @login_not_required
        @require_safe
        @never_cache
        @xframe_options_exempt
        @_with_any_ancestor
        @wraps(view)
        def guarded(request: HttpRequest, game: str, format: str) -> HttpResponse:
            if not current_site().is_private or request.user.is_authenticated:
                return view(request, get_format(game, format))
            link = find_shared_link(purpose, request.GET.get("link", ""), timezone.now())
            if link and link.format.path == f"{game}/{format}":
                return view(request, link.format)
            if "HX-Request" in request.headers:  # A reload takes the last table off the wall.
                return HttpResponseClientRefresh()
            return render(request, "club/closed.html", status=403)

        return guarded

    return decorate


@_display(Purpose.EMBED)
def show_embed(request: HttpRequest, format: Format) -> HttpResponse:
    return render(request, "club/embed.html", _table(request, format, _EMBED_ROWS))


@_display(Purpose.SCREEN)
def show_screen(request: HttpRequest, format: Format) -> HttpResponse:
    if tournament := tournament_on_screen(request, format):
        context = _frame(request, format) | screen_context(request, tournament)
        return render(request, "pages/tournaments/screen.html", context)
    context = _table(request, format, _SCREEN_ROWS)
    scope = context["scope"]
    matches, _ = match_history(
        format, counted=True, since=scope.starts_at, until=scope.ends_at, limit=_SCREEN_MATCHES
    )
    context["latest"] = list(map(_latest, matches))
    return render(request, "club/screen.html", context)


def _frame(request: HttpRequest, format: Format) -> dict[str, Any]:
    theme = request.GET.get("theme")
    return {
        "format": format,
        "theme": theme if theme in ("light", "dark") else "",
        "now": timezone.now(),
        "seconds": REFRESH_SECONDS,
    }


def _table(request: HttpRequest, format: Format, usual_rows: int) -> dict[str, Any]:
    now, season, ai = timezone.now(), request.GET.get("season"), request.GET.get("ai") == "1"
    try:
        choice = choose_table(format, now=now, season=season, ai=ai)
    except NotFound:
        if season != CURRENT:
            raise
        choice = choose_table(
            format, now=now, ai=ai
        )  # An unattended screen shows all time while no season runs.
    limit = min(max(whole_number(request, "rows") or usual_rows, 1), PAGE_SIZE)
    rows, choice.scope.format = choice.table.rows(0, limit), format
    grow_deviations({choice.scope: rows}, now)
    return _frame(request, format) | {
        "scope": choice.scope,
        "is_final": choice.snapshot is not None,
        "rows": rows,
        "count": choice.table.count(),
    }


def _latest(match: MatchView) -> Latest:
    sides = sides_in(match)
    if len(sides) == 2:
        (best, first), (other, second) = sides
        sentence = result_in_words([(best, "{first}"), (other, "{second}")], most=2)
        headline = format_html(sentence, first=_named(first), second=_named(second))
    else:
        podium = ((place(side), _named(players)) for side, players in sides[:_NAMED])
        headline = format_html_join(" · ", "{}&nbsp;{}", podium)
    return Latest(match["ended_at"], headline, len(sides))


def _named(players: list[ParticipantView]) -> str:
    names = side_name(Truncator(one["name"]).chars(30) for one in players[:_NAMED])
    return format_html('<span class="name">{}</span>', and_more(names, len(players[_NAMED:])))
