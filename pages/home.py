"""Home: the games and formats, with their leaders and the latest matches."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.parts.formats import scopes_of
from ratings.engine.vocabulary import Result
from ratings.matches.reading import latest_match_ids
from ratings.models import Board, Format, Match, Participant, Scope
from ratings.tables.base import TableRow
from ratings.tables.stacked import leaders_of

FORMATS_A_PAGE = 12
_LEADERS = 5
_RECENT_MATCHES = 10


class Card(NamedTuple):
    format: Format
    season: Scope | None
    scope: Scope  # whose leaders are shown
    leaders: list[TableRow]


class Recent(NamedTuple):
    format: Format
    match: Match
    sides: list[Participant]  # a winner first


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    everything = Format.objects.select_related("game")
    formats = Paginator(everything, FORMATS_A_PAGE).get_page(request.GET.get("page"))
    ladders = scopes_of(formats, now)
    scopes = [scope for ladder in ladders for scope in ladder.scopes]
    leaders = leaders_of(scopes, Board.HUMANS, _LEADERS)
    cards = []
    for format, all_time, season in ladders:
        scope = season if season and leaders[season.pk] else all_time
        cards.append(Card(format, season, scope, leaders[scope.pk]))
    context = {
        "formats": formats,
        "cards": cards,
        "recent": _recent_matches([card.format for card in cards]),
        "page": formats.number,
        "pages": formats.paginator.num_pages,
    }
    return render(request, "pages/home.html", context)


def _recent_matches(formats: Sequence[Format]) -> list[Recent]:
    match_ids = latest_match_ids(formats, _RECENT_MATCHES)
    sides = (
        Participant.objects.filter(match__in=match_ids)
        .select_related("match", "player")
        .order_by("-match__ended_at", "-match_id", "seat")
    )
    by_id = {format.pk: format for format in formats}
    return [
        Recent(by_id[match.format_id], match, sorted(own, key=lambda s: s.result != Result.WIN))
        for match, own in groupby(sides, attrgetter("match"))
    ]
