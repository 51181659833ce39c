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

from pages.layout.deviations import grow_deviations
from pages.layout.many_formats import scopes_of
from pages.layout.namesakes import distinct_names, tell_apart
from pages.matches.lines import NAMED, exclusion_note
from ratings.engine.sides import Seat, Side, sides_of
from ratings.matches.reading import latest_match_ids
from ratings.messages.words import listing, plural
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
    ai: bool  # only AIs are listed


class Recent(NamedTuple):
    format: Format
    match: Match
    first: str  # the best side
    verb: str
    rest: str
    note: str


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    everything = Format.objects.select_related("game")
    formats = Paginator(everything, FORMATS_A_PAGE).get_page(request.GET.get("page"))
    ladders = scopes_of(formats, now)
    scopes = [scope for ladder in ladders for scope in ladder.scopes]
    leaders = leaders_of(scopes, Board.HUMANS, _LEADERS)
    empty = [one for one in ladders if not leaders[one.all_time.pk] and one.format.rules.rate_ai]
    ais = leaders_of([scope for one in empty for scope in one.scopes], Board.AIS, _LEADERS)
    leaders |= ais
    cards = []
    for format, all_time, season in ladders:
        scope = season if season and leaders[season.pk] else all_time
        tell_apart(leaders[scope.pk])
        cards.append(Card(format, season, scope, leaders[scope.pk], bool(ais.get(scope.pk))))
    grow_deviations({card.scope: card.leaders for card in cards}, now)
    context = {
        "formats": formats,
        "cards": cards,
        "recent": _recent_matches([card.format for card in cards]),
        "page": formats.number,
        "pages": formats.paginator.num_pages,
    }
    return render(request, "pages/tables/home.html", context)


def _recent_matches(formats: Sequence[Format]) -> list[Recent]:
    match_ids = latest_match_ids(formats, _RECENT_MATCHES)
    seats = (
        Participant.objects.filter(match__in=match_ids)
        .select_related("match__verdict", "player")
        .order_by("-match__ended_at", "-match_id", "seat")
    )
    by_id = {format.pk: format for format in formats}
    names = distinct_names({seat.player.external_id: seat.player.name for seat in seats})
    return [
        _recent(by_id[match.format_id], match, list(own), names)
        for match, own in groupby(seats, attrgetter("match"))
    ]


def _recent(
    format: Format, match: Match, seats: list[Participant], names: dict[str, str]
) -> Recent:
    def named(side: Side) -> str:
        members = [names[seats[seat].player.external_id] for seat in side.seats]
        more = [f"{len(members) - NAMED} more"] if members[NAMED:] else []
        return listing(members[:NAMED] + more)

    endings = [Seat(seat.result, team=seat.team, place=seat.place) for seat in seats]
    best, *others = sorted(sides_of(endings), key=attrgetter("place"))
    field = (
        f"a match of {plural(len(others) + 1, 'team')}"
        if best.seats[1:]
        else f"a match of {len(seats)}"
    )
    if not others or all(ending.has_left for ending in endings):
        verb = "met" if len(others) == 1 else "was in"
    elif len(others) == 1:
        verb = "drew with" if best.tied_with else "beat"
    else:
        verb = "shared first place in" if best.tied_with else "won"
    verdict = getattr(match, "verdict", None)
    note = exclusion_note(verdict.reason_names, match.kind) if verdict and verdict.reasons else ""
    return Recent(
        format, match, named(best), verb, named(others[0]) if len(others) == 1 else field, note
    )
