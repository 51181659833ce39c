"""A running match's requests for substitutes: asking, reading them for a pass, and expiry."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from statistics import fmean
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from typing_extensions import TypedDict

from matchmaking.models import BackfillRequest, Mode, QueueSettings, Ticket
from matchmaking.queue.running import locked_fixture, running_fixture
from ratings.engine.moments import Moment, to_moment
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.journal.outbox import emit
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Event, Format, Standing
from ratings.models.fixtures import Fixture, FixtureSeat, State
from ratings.players.identities import aliases_of


class Request(NamedTuple):
    """A request with all that a pass must know of its match."""

    id: int
    fixture: int
    seats: int
    asked_at: Moment
    region: str | None
    attributes: dict[str, str]
    rating: float
    roles: list[str | None]  # of those who are playing on its side
    playing: dict[str, int]  # by each ID that they have had
    ever_seated: set[int]
    avoid: list[str]


class BackfillView(TypedDict):
    """A request for substitutes. `seats` are those that are still wanted."""

    team: str
    seats: int
    expires_at: datetime


@transaction.atomic
def ask_for_backfill(
    *, format: Format, match_id: str, team: str, seats: int | None, now: datetime
) -> bool:
    """Asking again sets the number and renews the request. Returns whether it is new.

    Without `seats` it asks for what the side lacks now, which makes a late repeat harmless.
    """
    fixture = running_fixture(format, match_id)
    if fixture.kind not in Mode.values or format.rules.is_one_against_one:
        raise Conflict(
            "takes_no_backfill",
            "The queue has substitutes only for a ranked or casual match, and none for a 1v1.",
            field="id",
        )
    side = _side_of(fixture, team)
    room = min(format.rules.team_size.most, MAX_PARTICIPANTS - fixture.seats.count())
    if seats is None and not (seats := min(room, _lacking(fixture, team))):
        BackfillRequest.objects.filter(fixture=fixture, side=side).delete()
        return False
    if seats > room:
        raise Refusal(
            "backfill_too_large", "This side can ask for at most {most}.", most=room, field="seats"
        )
    expires_at = now + timedelta(seconds=QueueSettings.of(format).backfill_seconds)
    wanted = {"seats": seats, "expires_at": expires_at}
    return BackfillRequest.objects.update_or_create(
        fixture=fixture, side=side, defaults=wanted, create_defaults=wanted | {"asked_at": now}
    )[1]


def _lacking(fixture: Fixture, team: str) -> int:
    """How far those who are playing on this side fall short of the match's largest side."""
    roster = list(fixture.seats.all())
    bots = Counter(mark["team"] for mark in fixture.bot_seats or ())
    starters = bots + Counter(seat.team for seat in roster if seat.team and not seat.substitute)
    playing = bots[team] + sum(seat.team == team and not seat.released_at for seat in roster)
    return max(0, max(starters.values()) - playing)


@transaction.atomic
def withdraw_backfill(*, format: Format, match_id: str, team: str) -> None:
    """It is harmless where there is no request, or the match is over."""
    fixture = locked_fixture(format, match_id)
    BackfillRequest.objects.filter(fixture=fixture, side=_side_of(fixture, team)).delete()


def describe_requests(fixture: Fixture, now: datetime) -> list[BackfillView]:
    teams = dict(fixture.seats.values_list("side", "team"))
    return [
        {
            "team": teams[request.side] or "",
            "seats": request.seats,
            "expires_at": request.expires_at,
        }
        for request in live_requests(now).filter(fixture=fixture).order_by("side")
    ]


def _side_of(fixture: Fixture, team: str) -> int:
    if not (seat := fixture.seats.filter(team=team).first()):
        raise Refusal(
            "backfill_for_no_team",
            "Nobody in this match has a seat in the team {team!r}.",
            team=team,
            field="team",
        )
    return seat.side


def live_requests(now: datetime) -> QuerySet[BackfillRequest]:
    return BackfillRequest.objects.filter(fixture__state=State.ARRANGED, expires_at__gt=now)


def read_requests(format: Format, now: datetime) -> dict[tuple[str, str], list[Request]]:
    """By mode and pool. A match that is offering seats in a ready check waits for the answer."""
    live = live_requests(now).filter(fixture__format=format).select_related("fixture")
    if not (requests := list(live.order_by("pk"))):
        return {}
    offers = Ticket.objects.proposed().filter(format=format, seat=0)
    offered = set(offers.values_list("draft__backfill", flat=True))
    keys = {r.fixture_id for r in requests} - {r.fixture_id for r in requests if r.pk in offered}
    rosters = defaultdict(list)
    avoided: dict[int, list[str]] = defaultdict(list)
    seats = FixtureSeat.objects.filter(fixture__among=keys)
    columns = "fixture_id", "side", "role", "released_at", "player_id", "player__external_id"
    for seat in seats.values_list(*columns, named=True):
        rosters[seat.fixture_id].append(seat)
    wary = Ticket.objects.filter(fixture__among=keys, avoid__isnull=False)
    for key, avoid in wary.values_list("fixture", "avoid"):
        avoided[key] += avoid or ()
    players = [seat.player_id for roster in rosters.values() for seat in roster]
    ratings, former_ids = _all_time_ratings(format, players), defaultdict(list)
    for alias, player in aliases_of(players).items():
        former_ids[player].append(alias)
    found = defaultdict(list)
    for request in requests:
        fixture, roster = request.fixture, rosters[request.fixture_id]
        if playing := [seat for seat in roster if not seat.released_at]:
            found[fixture.kind, fixture.pool or ""].append(
                Request(
                    id=request.pk,
                    fixture=fixture.pk,
                    seats=request.seats,
                    asked_at=to_moment(request.asked_at),
                    region=fixture.region,
                    attributes=fixture.attributes or {},
                    rating=fmean(ratings[seat.player_id] for seat in playing),
                    roles=[seat.role for seat in playing if seat.side == request.side],
                    playing={
                        id: seat.player_id
                        for seat in playing
                        for id in (seat.player__external_id, *former_ids[seat.player_id])
                    },
                    ever_seated={seat.player_id for seat in roster},
                    avoid=avoided[fixture.pk],
                )
            )
    return found


def _all_time_ratings(format: Format, players: list[int]) -> dict[int, int]:
    ratings = dict.fromkeys(players, format.rules.start_rating)
    for source in format.starting_ratings.all(), Standing.objects.filter(scope=format.all_time_id):
        ratings |= dict(source.filter(player__among=players).values_list("player", "rating"))
    return ratings


@transaction.atomic
def expire_requests(now: datetime) -> None:
    """Delete those whose time is up or whose match is over. A running match is told."""
    spent = BackfillRequest.objects.filter(
        Q(expires_at__lte=now) | ~Q(fixture__state=State.ARRANGED)
    )
    for request in spent.select_for_update(of=["self"]).select_related("fixture__format"):
        fixture = request.fixture
        if fixture.state == State.ARRANGED:
            emit(
                Event.Type.BACKFILL_EXPIRED,
                game_id=fixture.format.game_id,
                format_id=fixture.format_id,
                match=fixture.external_id,
                now=now,
                team=fixture.seats.filter(side=request.side).values_list("team", flat=True).first(),
                seats=request.seats,
            )
        request.delete()
