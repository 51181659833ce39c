"""The page of one match: who played, and the arithmetic behind each change of rating."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from matchmaking.reporting.reports import MAX_OBJECTION_LENGTH, is_disputable
from pages.layout.namesakes import tell_apart
from pages.layout.scopes import with_closing
from pages.matches.arithmetic import doubts_before, formula_parts, workings
from pages.matches.cancellations import why_cancelled
from pages.matches.explanations import exclusions
from pages.matches.lines import figures_in, has_places, score_of, side_score
from pages.matches.stats import stats_tables
from ratings.accounts.players import viewing_player
from ratings.engine.moments import to_moment
from ratings.engine.sides import Side
from ratings.engine.tiers import Badges, Division
from ratings.formats.registry import get_format
from ratings.matches.reading import describe_match, get_fixture, get_match, sides_in
from ratings.matches.scores import score_text_of
from ratings.matches.shapes import MatchView, ParticipantView
from ratings.messages.words import kind_name
from ratings.models import Format, Player
from ratings.models.lookups import find_fixture_state
from seasons.tables import CURRENT, find_scope


class Member(NamedTuple):
    who: ParticipantView
    figures: Any  # in the scope that the page headlines
    division: Division | None


class Team(NamedTuple):
    side: Side
    name: str | None
    score: str | None
    members: list[Member]


@require_safe
def show_match(request: HttpRequest, game: str, format: str, match: str) -> HttpResponse:
    found = get_format(game, format)
    view = describe_match(found, match)
    tell_apart(view["participants"])
    when = view["ended_at"] or timezone.now()
    at = to_moment(when)
    rules, badges = found.rulebook.at(at), Badges(found.rules)
    season, asked = view["participants"][0]["season"], request.GET.get("season", "")
    slug = season["slug"] if season else ""
    in_season = bool(slug) and asked in (slug, CURRENT)
    sums = []
    if view["counted"]:
        scopes = [find_scope(found, None, when)]
        scopes += with_closing(found.scopes).filter(slug=slug) if slug else []
        doubts = doubts_before(found, view, rules, scopes)
        sums = [(scope, list(workings(view, rules, at, scope, doubts))) for scope in scopes]

    def member(who: ParticipantView) -> Member:
        own = figures_in(who, season=in_season)
        return Member(who, own, badges.earned(own["after"], own["played"]) if own else None)

    sides = sides_in(view)
    teams = [
        Team(side, members[0]["team"], side_score(members), list(map(member, members)))
        for side, members in sides
    ]
    rules_query = "" if rules == found.rules else f"?{urlencode({'at': when.isoformat()})}"
    context = {
        "format": found,
        "match": view,
        "teams": teams,
        "score": score_of([members for _, members in sides]),
        "score_text": score_text_of(view, sides[0][0]),
        "stats": stats_tables([who for _, members in sides for who in members]),
        "has_places": has_places(view),
        "rules": rules,
        "rules_url": f"{found.get_absolute_url()}rules/{rules_query}",
        "formulas": formula_parts(rules, [side for side, _ in sides]),
        "kind": kind_name(view["kind"]),
        "in_scope": f"?{urlencode({'season': asked})}" if in_season else "",
        "sums": sums[::-1] if in_season else sums,
        "state": find_fixture_state(found.pk, match),
        "why_cancelled": view["status"] == "cancelled" and why_cancelled(get_fixture(found, match)),
        "max_objection": MAX_OBJECTION_LENGTH,
        "may_dispute": _may_dispute(viewing_player(request), found, view),
        "exclusions": exclusions(view, rules),
    }
    return render(request, "pages/matches/page.html", context)


def _may_dispute(viewer: Player | None, format: Format, match: MatchView) -> bool:
    players = [who["player"] for who in match["participants"]]
    if not viewer or viewer.external_id not in players or not match["ended_at"]:
        return False
    return is_disputable(get_match(format, match["id"]), timezone.now())
