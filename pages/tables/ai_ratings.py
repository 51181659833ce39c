"""AI Ratings: the viewer's own AIs by format, those near their rating, then the strongest."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.layout.deviations import grow_deviations
from pages.layout.many_formats import FormatScopes, scopes_of
from pages.layout.namesakes import tell_apart
from pages.players.standings import RankedStanding, entering_season, places_of, starts_by_format
from pages.tables.nearby_ais import NearbyAi, nearest_ais
from pages.tables.owners import Stable, stables_of
from ratings.accounts.players import viewing_player
from ratings.engine.moments import to_moment
from ratings.engine.records import Record
from ratings.models import Board, Fit, Format, Player, Scope
from ratings.predicting.contenders import record_of
from ratings.tables.base import TableRow
from ratings.tables.by_strength import ranking_fits
from ratings.tables.stacked import leaders_of

_LEADERS = 10
_SEARCHED_FOR_OWNERS = 40
MOST_OWN_AIS = 50

Places = dict[tuple[int, int], RankedStanding]
Starts = dict[tuple[int, int], Record]


class AiLadder(NamedTuple):
    format: Format
    scope: Scope
    own: list[tuple[Player, int, RankedStanding | None]]
    leaders: list[TableRow]
    limits: list[tuple[int, int]]  # each level, and the rating above which wins stop counting
    your_rating: int | None
    near: list[NearbyAi]
    stables: list[Stable]
    fit: Fit | None  # where it ranks the format
    is_fresh: bool


@require_safe
def ai_ratings(request: HttpRequest) -> HttpResponse:
    viewer = viewing_player(request)
    in_season = request.GET.get("season") == "current"
    formats = Format.objects.select_related("game", "settlement")
    rating_ais = [f for f in formats if any(era.rules.rate_ai for era in f.rulebook.eras)]
    ladders = scopes_of(rating_ais, timezone.now())
    shown = [
        (one, scope) for one in ladders if (scope := one.season if in_season else one.all_time)
    ]
    best = leaders_of([scope for _, scope in shown], Board.AIS, _SEARCHED_FOR_OWNERS)
    stables = stables_of({scope: best[scope.pk] for _, scope in shown})
    fits = ranking_fits({scope.pk: one.format for one, scope in shown})
    leaders = {scope_id: rows[:_LEADERS] for scope_id, rows in best.items()}
    for rows in leaders.values():
        tell_apart(rows)
    grow_deviations({scope: leaders[scope.pk] for _, scope in shown}, timezone.now())
    ais, places, starts, yours, near = [], {}, {}, {}, {}
    if viewer:
        ais = list(viewer.ais.filter(merged_into=None).order_by("name")[:MOST_OWN_AIS])
        places = places_of([viewer, *ais], [scope for one in ladders for scope in one.scopes])
        starts = starts_by_format([viewer, *ais])
        yours = {scope: _record(viewer, one, scope, places, starts) for one, scope in shown}
        near = nearest_ais(viewer, yours, to_moment(timezone.now()))
    boards = [
        AiLadder(
            ladder.format,
            scope,
            own=[
                (
                    ai,
                    _record(ai, ladder, scope, places, starts).rating,
                    places.get((ai.pk, scope.pk)),
                )
                for ai in ais
            ],
            leaders=leaders[scope.pk],
            limits=sorted(ladder.format.rules.working_beginner_limits.items()),
            your_rating=yours[scope].rating if viewer else None,
            near=near.get(scope.pk, []),
            stables=stables.get(scope.pk, []),
            fit=(fit := fits.get(scope.pk)),
            is_fresh=bool(fit and fit.is_fresh(ladder.format, timezone.now())),
        )
        for ladder, scope in shown
    ]
    context = {
        "formats": rating_ais,
        "boards": boards,
        "ais": ais,
        "most_own_ais": MOST_OWN_AIS,
        "in_season": in_season,
        "has_season": any(ladder.season for ladder in ladders),
    }
    return render(request, "pages/tables/ai_ratings.html", context)


def _record(
    player: Player, ladder: FormatScopes, scope: Scope, places: Places, starts: Starts
) -> Record:
    """What the player's next match in this scope starts from."""
    rules = ladder.format.rules
    if place := places.get((player.pk, scope.pk)):
        return record_of(place.standing)
    if place := places.get((player.pk, ladder.all_time.pk)):
        all_time = record_of(place.standing)
    else:
        all_time = starts.get((player.pk, ladder.format.pk)) or Record(rules.start_rating)
    return all_time if scope.is_all_time else entering_season(all_time, rules)
