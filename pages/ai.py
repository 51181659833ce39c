"""AI Ratings: the viewer's own AIs by format, then everyone's."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.parts.formats import FormatScopes, scopes_of
from pages.parts.places import Place, places_of
from ratings.accounts.players import viewing_player
from ratings.models import Board, Format, Player, Scope
from ratings.tables.base import TableRow
from ratings.tables.stacked import leaders_of

_LEADERS = 10
MOST_OWN_AIS = 50

Places = dict[tuple[int, int], Place]


class AiLadder(NamedTuple):
    format: Format
    scope: Scope
    own: list[tuple[Player, int, Place | None]]
    leaders: list[TableRow]
    limits: list[tuple[int, int]]  # each level, and the rating above which wins stop counting
    your_rating: int | None


@require_safe
def ai_ratings(request: HttpRequest) -> HttpResponse:
    viewer = viewing_player(request)
    in_season = request.GET.get("season") == "current"
    formats = Format.objects.select_related("game")
    rating_ais = [f for f in formats if any(era.rules.rate_ai for era in f.rulebook.eras)]
    ladders = scopes_of(rating_ais, timezone.now())
    shown = [
        (one, scope) for one in ladders if (scope := one.season if in_season else one.all_time)
    ]
    leaders = leaders_of([scope for _, scope in shown], Board.AIS, _LEADERS)
    ais, places = [], {}
    if viewer:
        ais = list(viewer.ais.filter(merged_into=None).order_by("name")[:MOST_OWN_AIS])
        places = places_of([viewer, *ais], [scope for one in ladders for scope in one.scopes])
    boards = [
        AiLadder(
            ladder.format,
            scope,
            own=[
                (ai, _rating(ai, ladder, scope, places), places.get((ai.pk, scope.pk)))
                for ai in ais
            ],
            leaders=leaders[scope.pk],
            limits=sorted(ladder.format.rules.beginner_limits.items()),
            your_rating=_rating(viewer, ladder, scope, places) if viewer else None,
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
    return render(request, "pages/ai.html", context)


def _rating(player: Player, ladder: FormatScopes, scope: Scope, places: Places) -> int:
    """The rating that the player's next match in this scope starts from."""
    rules = ladder.format.rules
    if place := places.get((player.pk, scope.pk)):
        return place.standing.rating
    if place := places.get((player.pk, ladder.all_time.pk)):
        return rules.carried(place.standing.rating)
    return rules.start_rating
