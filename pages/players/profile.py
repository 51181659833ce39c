"""Profile: one player in one format."""

from collections.abc import Sequence
from operator import attrgetter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.layout.addresses import time_asked
from pages.layout.charts import rating_graph
from pages.layout.scopes import scope_picker, season_asked
from pages.matches.lines import Line, lines_of
from pages.players import career
from pages.players.notices import corrections_of
from pages.players.past_seasons import finishes_of
from pages.players.standings import entering_season, places_of
from pages.players.teammates import matches_recalled, rivals_and_partners
from pages.tables.tags import Tag
from ratings.engine.rounding import nearest, round_half_away
from ratings.engine.tiers import Badges
from ratings.formats.registry import get_format
from ratings.matches.history import match_history
from ratings.matches.verdicts import Career, latest_changes
from ratings.models import Format, Scope, Standing
from ratings.players.identities import get_player
from ratings.players.tags import labels_of
from ratings.predicting.contenders import contenders_in
from ratings.tables.stats import MAX_TOTALS_SHOWN, totals_of
from seasons.tables import find_scope

_MATCHES_A_PAGE = 25


@require_safe
def show_profile(request: HttpRequest, game: str, format: str, player: str) -> HttpResponse:
    found, who, now = get_format(game, format), get_player(player), timezone.now()
    if who.external_id != player:
        url = reverse("profile", args=[game, format, who.external_id], query=request.GET)
        return redirect(url)
    scope = find_scope(found, season_asked(request, found, now), now)
    cursor, since = request.GET.get("cursor"), time_asked(request, "since")
    matches, next_cursor = match_history(
        found,
        player=who,
        since=max(filter(None, [scope.starts_at, since]), default=None),
        until=scope.ends_at,
        cursor=cursor,
        limit=_MATCHES_A_PAGE,
    )
    lines = lines_of(matches, scope, viewpoint=player)
    scope.format = found
    place = places_of([who], [scope]).get((who.pk, scope.pk))
    start = found.starting_ratings.filter(player=who).first() if scope.is_all_time else None
    picker = scope_picker(request, found, scope, now)
    context = {
        "format": found,
        "player": who,
        "picker": picker,
        "place": place,
        "finishes": finishes_of(who, scope)[found.pk] if picker.is_past else [],
        "corrections": corrections_of(who, found),
        "since": since,
        "history": lines,
        "start": start if not (next_cursor or since) else None,
        "start_deviation": start and start.deviation and start.deviation / 100,
        "next_cursor": next_cursor,
        "tags": [Tag(label) for label in labels_of(who.tags)] if not who.hidden else [],
    }
    if place:
        standing, played = place.standing, career.matches_in(place.standing)
        widest = nearest(100 * found.rules.start_deviation)
        entered_with = min(widest, (start and start.deviation) or widest)
        recalled = matches_recalled(found.rulebook)
        [latest] = latest_changes([Career.of(who.pk, scope)], recalled).values()
        points = career.rating_points(
            standing,
            latest,
            until=min(now, scope.ends_at or now),
            first_deviation=entered_with if standing.deviation and scope.is_all_time else None,
            last_deviation=place.deviation_today,
        )
        context |= {
            "played": played,
            "stats": list(totals_of(scope.pk, [who.pk])[who.pk].items()) if found.has_stats else [],
            "most_stats": MAX_TOTALS_SHOWN,
            "losing_streak": max(0, -standing.streak),
            "win_rate": standing.wins / played,
            "average_opponent": round_half_away(standing.opponent_total, played),
            "graph": points and rating_graph(points, Badges(found.rules).divisions),
            "is_sampled": played > career.GRAPH_POINTS + 1,
            "peak": max([standing.peak, *(point.rating for point in points[:1])]),
            "company": rivals_and_partners(who.pk, latest, recalled),
            "history": _with_entry_and_decay(lines, found, scope, standing, is_newest=not cursor),
        }
    elif not picker.is_past:
        [(record, *_)] = contenders_in(found, [player], "player")
        context["starts_at"] = (
            record if scope.is_all_time else entering_season(record, found.rules)
        ).rating
    return render(request, "pages/players/profile.html", context)


def _with_entry_and_decay(
    lines: list[Line], format: Format, scope: Scope, standing: Standing, is_newest: bool
) -> Sequence[Line | career.DecayLine | career.EntryLine]:
    """Adds the lines of a season's history that are not matches.

    Each goes on the same page as the match after it, so that it is shown exactly once.
    """
    if not scope.ends_at:
        return lines
    history: list[Line | career.DecayLine | career.EntryLine] = [*lines]
    opener = standing.played - career.matches_in(standing) + 1
    for line in lines:
        if line.first.played == opener and line.ended_at and line.first.before is not None:
            history.append(career.EntryLine(line.ended_at, line.first.before))
    if format.rulebook.has_decay:
        ends = {n: line.ended_at for line in lines if (n := line.first.played) and line.ended_at}
        history += career.decay_before(format.rulebook, standing, ends)
        if is_newest:
            history += career.decay_since(format.rulebook, standing, scope.ends_at)
    return sorted(history, key=attrgetter("ended_at"), reverse=True)
