"""A player across all formats: My Ratings, and the same page as others see it."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.layout.many_formats import FormatScopes, scopes_of
from pages.players.notices import corrections_of
from pages.players.past_seasons import SeasonFinish, finishes_of
from pages.players.standings import RankedStanding, places_of, recent_form, starts_by_format
from ratings.accounts.players import viewing_player
from ratings.engine.vocabulary import Result
from ratings.models import Format, Player
from ratings.players.identities import get_player

_PAST_SEASONS = 4
_CORRECTIONS = 5
_CORRECTIONS_STAY = timedelta(days=30)  # on this page


class FormatRatings(NamedTuple):
    ladder: FormatScopes
    season: RankedStanding | None
    all_time: RankedStanding
    form: list[Result]
    finishes: list[SeasonFinish]


@require_safe
@login_required
def my_ratings(request: HttpRequest) -> HttpResponse:
    context = _ratings_of(viewing_player(request))
    return render(request, "pages/players/overview.html", context | {"is_own": True})


@require_safe
def show_player(request: HttpRequest, player: str) -> HttpResponse:
    who = get_player(player)
    if who.external_id != player:
        return redirect(who)
    return render(request, "pages/players/overview.html", _ratings_of(who))


def _ratings_of(player: Player | None) -> dict[str, Any]:
    now = timezone.now()
    formats = Format.objects.select_related("game")
    if player is None:
        unrated = [(format, format.rules.start_rating) for format in formats]
        return {"player": None, "unplayed": unrated, "played_formats": []}
    ladders = scopes_of(formats, now)
    places = places_of([player], [scope for ladder in ladders for scope in ladder.scopes])
    form = recent_form([place.standing for place in places.values() if place.scope.is_all_time])
    finishes = finishes_of(player)
    starts, cards, unplayed = starts_by_format([player]), [], []
    for ladder in ladders:
        if all_time := places.get((player.pk, ladder.all_time.pk)):
            season = places.get((player.pk, ladder.season.pk)) if ladder.season else None
            past = finishes[ladder.format.pk][:_PAST_SEASONS]
            cards.append(FormatRatings(ladder, season, all_time, form[ladder.all_time.pk], past))
        else:
            start = starts.get((player.pk, ladder.format.pk))
            unplayed.append(
                (ladder.format, start.rating if start else ladder.format.rules.start_rating)
            )
    corrections = corrections_of(player)
    recent = [c for c in corrections[:_CORRECTIONS] if now - c.created_at < _CORRECTIONS_STAY]
    return {
        "player": player,
        "cards": sorted(cards, key=lambda card: -card.all_time.standing.played),
        "unplayed": unplayed,
        "corrections": recent,
        "more_corrections": len(corrections) - len(recent),
        "played_formats": [card.ladder.format for card in cards],
    }
