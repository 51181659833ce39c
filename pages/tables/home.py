"""Home: the games and formats, with their leaders and the latest matches."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe

from pages.layout.deviations import grow_deviations
from pages.layout.ids import segment
from pages.layout.many_formats import scopes_of
from pages.layout.markup import and_more
from pages.layout.namesakes import distinct_names, tell_apart
from pages.layout.navigation import format_url
from pages.matches.lines import NAMED, exclusion_note
from ratings.engine.eligibility import reason_names
from ratings.engine.sides import Seat, Side, sides_of
from ratings.matches.reading import latest_match_ids
from ratings.matches.verdicts import stored_reasons
from ratings.matches.wording import result_in_words
from ratings.messages.words import listing, series
from ratings.models import Board, Format, Participant, Scope
from ratings.tables.base import TableRow
from ratings.tables.stacked import leaders_of

FORMATS_A_PAGE = 12
_LEADERS = 5
_RECENT_MATCHES = 10


class FormatLeaders(NamedTuple):
    format: Format
    season: Scope | None
    scope: Scope  # whose leaders are shown
    leaders: list[TableRow]
    ai: bool  # only AIs are listed


class RecentMatch(NamedTuple):
    format: Format
    url: str
    ended_at: datetime
    event: str | None
    headline: str
    note: str


class _RecentSeat(NamedTuple):
    """A participant, with each field named as the query names it."""

    match_id: int
    format_id: int
    ended_at: datetime
    match__external_id: str
    match__kind: str
    match__event: str | None
    reasons: int | None
    player__external_id: str
    player__name: str
    result: str
    team: str | None
    place: int | None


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
        cards.append(
            FormatLeaders(format, season, scope, leaders[scope.pk], bool(ais.get(scope.pk)))
        )
    grow_deviations({card.scope: card.leaders for card in cards}, now)
    context = {
        "formats": formats,
        "cards": cards,
        "recent": _recent_matches([card.format for card in cards]),
        "page": formats.number,
        "pages": formats.paginator.num_pages,
    }
    return render(request, "pages/tables/home.html", context)


def _recent_matches(formats: Sequence[Format]) -> list[RecentMatch]:
    match_ids = latest_match_ids(formats, _RECENT_MATCHES)
    rows = (
        Participant.objects.filter(match__in=match_ids)
        .annotate(reasons=stored_reasons("match"))
        .order_by("-ended_at", "-match_id", "seat")
        .values_list(*_RecentSeat._fields)
    )
    seats = list(map(_RecentSeat._make, rows))
    by_id = {format.pk: format for format in formats}
    names = distinct_names({seat.player__external_id: seat.player__name for seat in seats})
    matches = [list(own) for _match, own in groupby(seats, attrgetter("match_id"))]
    return [_recent(by_id[own[0].format_id], own, names) for own in matches]


def _recent(format: Format, seats: list[_RecentSeat], names: dict[str, str]) -> RecentMatch:
    def named(side: Side) -> str:
        members = [names[seats[seat].player__external_id] for seat in side.seats]
        more = len(members[NAMED:])
        shown = and_more(series(members[:NAMED]), more) if more else listing(members)
        return format_html('<span class="name">{}</span>', shown)

    ending = [Seat(seat.result, team=seat.team, place=seat.place) for seat in seats]
    sides = sorted(sides_of(ending), key=attrgetter("place"))
    best, is_decided = sides[0], len(sides) > 1 and not all(seat.has_left for seat in ending)
    if len(sides) == 2:
        sentence = _two_sides(best, sides[1], is_decided)
        headline = format_html(sentence, first=named(best), second=named(sides[1]))
    else:
        count = len(sides) if best.seats[1:] else len(seats)
        headline = format_html(_many_sides(best, is_decided, count), first=named(best), count=count)
    seat = seats[0]
    note = exclusion_note(reason_names(seat.reasons), seat.match__kind) if seat.reasons else ""
    url = f"{format_url('table', format)}matches/{segment(seat.match__external_id)}/"
    return RecentMatch(format, url, seat.ended_at, seat.match__event, headline, note)


def _two_sides(best: Side, other: Side, is_decided: bool) -> str:
    if not is_decided:
        return _("{first} met {second}")
    return result_in_words([(best, "{first}"), (other, "{second}")], most=2)


def _many_sides(best: Side, is_decided: bool, count: int) -> str:
    is_team = len(best.seats) > 1
    if is_team and not is_decided:
        return ngettext(
            "{first} was in a match of {count} team",
            "{first} was in a match of {count} teams",
            count,
        )
    if not is_decided:
        return ngettext(
            "{first} was in a match of {count}", "{first} was in a match of {count}", count
        )
    if is_team and best.tied_with:
        return ngettext(
            "{first} shared first place in a match of {count} team",
            "{first} shared first place in a match of {count} teams",
            count,
        )
    if best.tied_with:
        return ngettext(
            "{first} shared first place in a match of {count}",
            "{first} shared first place in a match of {count}",
            count,
        )
    if is_team:
        return ngettext(
            "{first} won a match of {count} team", "{first} won a match of {count} teams", count
        )
    return ngettext("{first} won a match of {count}", "{first} won a match of {count}", count)
