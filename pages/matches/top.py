"""The Top page: the matches with the highest combined rating."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.layout.scopes import scope_picker, season_asked
from pages.matches.lines import lines_of
from ratings.formats.registry import get_format
from ratings.matches.reading import describe_matches
from ratings.models import Verdict
from ratings.models.derived import TOP_SCOPE
from seasons.tables import find_scope

TOP_MATCHES = 50


@require_safe
def top_matches(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now = get_format(game, format), timezone.now()
    scope = find_scope(found, season_asked(request, found, now), now)
    verdicts = Verdict.objects.alias(top_scope=TOP_SCOPE).filter(top_scope=scope.pk)
    strongest = verdicts.order_by("-combined_rating", "-match_id").values_list(
        "combined_rating", "match"
    )
    with_excluded = request.GET.get("excluded") == "1"
    # Counted and excluded matches have an index each.
    rows = list(strongest.filter(reasons=0)[:TOP_MATCHES])
    if with_excluded:
        rows += strongest.filter(reasons__gt=0)[:TOP_MATCHES]
    best = [match_id for _, match_id in sorted(rows, reverse=True)[:TOP_MATCHES]]
    lines = lines_of(describe_matches(found, best), scope)
    context = {
        "format": found,
        "picker": scope_picker(request, found, scope, now),
        "lines": lines,
        "with_excluded": with_excluded,
    }
    return render(request, "pages/matches/top.html", context)
