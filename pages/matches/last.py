"""The Last page: a format's newest matches."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.layout.scopes import scope_picker, season_asked
from pages.matches.lines import lines_of
from ratings.formats.registry import get_format
from ratings.matches.history import match_history
from seasons.tables import find_scope


@require_safe
def last_matches(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now = get_format(game, format), timezone.now()
    scope = find_scope(found, season_asked(request, found, now), now)
    with_excluded = request.GET.get("excluded") == "1"
    matches, next_cursor = match_history(
        found,
        counted=None if with_excluded else True,
        since=scope.starts_at,
        until=scope.ends_at,
        cursor=request.GET.get("cursor"),
    )
    context = {
        "format": found,
        "picker": scope_picker(request, found, scope, now),
        "lines": lines_of(matches, scope),
        "next_cursor": next_cursor,
        "with_excluded": with_excluded,
    }
    return render(request, "pages/matches/last.html", context)
