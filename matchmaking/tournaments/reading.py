"""Small questions about tournaments. For the whole of one, see `Scoreboard`."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import Entrant, Pairing, Status, Tournament, TournamentFixture
from matchmaking.tournaments.scoreboard import entrants_of
from ratings import db
from ratings.messages.refusals import NotFound
from ratings.models import Format, Player
from ratings.models.fixtures import OPEN_STATES, FixtureSeat

_PLAIN_RESULTS = ("win", "draw", "loss")


class Appointment(NamedTuple):
    """A match that a player is to play, or whose report is not confirmed yet."""

    game: str  # these three are slugs
    format: str
    tournament: str
    tournament_name: str
    system: str
    pairing: int
    round: int
    table: int
    match: str
    state: str
    stands_at: datetime | None  # of its report
    is_first: bool
    partners: list[str]  # names
    opponents: list[str]
    said: str  # their own result by that report, unless it says more than who won
    is_awaited: bool  # that report needs their answer


def get_tournament(format: Format, slug: str) -> Tournament:
    if tournament := format.tournaments.filter(slug=slug).first():
        return tournament
    raise NotFound("no_such_tournament", _("There is no tournament {id!r}."), id=slug, field="id")


def tournaments_of(format: Format) -> QuerySet[Tournament]:
    """The newest first, each with its `entrant_count`."""
    entrants = Entrant.objects.filter(tournament=OuterRef("pk")).values("tournament")
    count = Subquery(entrants.annotate(count=Count("*")).values("count"))
    return format.tournaments.annotate(entrant_count=Coalesce(count, 0)).order_by("-pk")


def appointments_of(player_id: int) -> list[Appointment]:
    """The earliest round first, in one query that costs no more as their history grows."""
    live = Entrant.objects.filter(members__player=player_id, tournament__status=Status.RUNNING)
    awaited = Pairing.objects.filter(tournament__in=live.values("tournament"), outcome=None)
    own = FixtureSeat.objects.filter(fixture=OuterRef("fixture"), player=player_id)
    theirs = awaited.filter(Exists(own), fixture__state__in=OPEN_STATES)
    matches = defaultdict(list)
    for *match, player, side, name, said, is_awaited in theirs.order_by(
        "round", "pk", "fixture__seats__seat"
    ).values_list(
        *("tournament__format__game__slug", "tournament__format__slug"),
        *("tournament__slug", "tournament__name", "tournament__system"),
        *("pk", "round", "table", "fixture__external_id", "fixture__state"),
        "fixture__report__stands_at",
        *("fixture__seats__player", "fixture__seats__side", "fixture__seats__player__name"),
        *("fixture__seats__result", "fixture__seats__is_awaited"),
    ):
        matches[tuple(match)].append((player, side, name, said, is_awaited))
    appointments = []
    for match, seats in matches.items():
        _key, ours, _name, said, is_awaited = next(seat for seat in seats if seat[0] == player_id)
        is_plain = all(result in _PLAIN_RESULTS for *_, result, _awaited in seats)
        report = (said if is_plain else "", is_awaited)
        partners = [name for key, side, name, *_ in seats if side == ours and key != player_id]
        opponents = [name for _key, side, name, *_ in seats if side != ours]
        appointments.append(Appointment._make((*match, ours == 0, partners, opponents, *report)))
    return appointments


def entry_of(tournament: Tournament, player: Player) -> Entrant | None:
    theirs = tournament.entrants.filter(members__player=player)
    return theirs.order_by("is_withdrawn", "pk").first()


def has_entered_any(player: Player) -> bool:
    """Every profile asks, and this is a tenth of the cost of `finishes_of`."""
    sql = "SELECT 1 FROM tournaments_member WHERE player_id = %s LIMIT 1"
    return bool(db.query(sql, player.pk))


def finishes_of(player: Player) -> QuerySet[Entrant]:
    """The latest first, each with its `finish`, its `tournament` and the `field_size`."""
    field = Entrant.objects.filter(tournament=OuterRef("tournament"), finish__isnull=False)
    size = field.values("tournament").annotate(count=Count("*")).values("count")
    theirs = Entrant.objects.filter(members__player=player, finish__isnull=False)
    theirs = theirs.annotate(field_size=Subquery(size)).select_related("tournament__format__game")
    return theirs.order_by("-tournament__finished_at", "-pk")


def event_of(format: Format, match_id: str) -> TournamentFixture | None:
    """A match's `tournament`, and its `pairing` unless that has been undone."""
    links = TournamentFixture.objects.filter(fixture__format=format, fixture__external_id=match_id)
    return links.select_related("tournament", "pairing").first()


def names_for_chat(format: Format, slug: str, entrants: list[int]) -> list[str]:
    """Today's names of the tournament and then of these entrants, or none if it is deleted."""
    if not (tournament := format.tournaments.filter(slug=slug).first()):
        return []
    rows = entrants_of(tournament) if entrants else {}
    return [tournament.name, *(rows[key].name for key in entrants if key in rows)]
