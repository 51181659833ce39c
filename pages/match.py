"""Match: who played, and the arithmetic."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from pages.parts.explanations import exclusions, workings
from pages.parts.lines import score_of
from ratings.engine.moments import to_moment
from ratings.engine.tiers import Badges
from ratings.formats import get_format
from ratings.matches.reading import describe_match


@require_safe
def show_match(request: HttpRequest, game: str, format: str, match: str) -> HttpResponse:
    found = get_format(game, format)
    view = describe_match(found, match)
    ended_at, sides = view["ended_at"], view["participants"]
    rules = found.rulebook.at(to_moment(ended_at)) if ended_at else found.rules
    sums = []
    if view["counted"]:
        season = sides[0]["season"]
        for scope in found.scopes.filter(slug__in=["", season["slug"] if season else ""]):
            sums.append((scope, workings(view, rules, season=not scope.is_all_time)))
    badges = Badges(found.rules)
    context = {
        "format": found,
        "match": view,
        "sides": [(s, badges.earned(s["after"] or 0, s["played"] or -1)) for s in sides],
        "score": score_of(view, sides),
        "rules": rules,
        "sums": sorted(sums, key=lambda pair: pair[0].slug),
        "exclusions": exclusions(view, rules),
    }
    return render(request, "pages/match.html", context)
