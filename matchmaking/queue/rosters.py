"""What a game's server does to a match's roster: open it, add a player, release one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q

from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import EndReason, QueueSettings, Ticket
from matchmaking.queue.admission import check_is_free
from matchmaking.queue.roster_faults import awaits_draft, contradictions_among
from matchmaking.queue.running import locked_fixture, running_fixture
from matchmaking.queue.tickets import check_roles
from ratings import db
from ratings.engine.moments import to_moment
from ratings.engine.rules import Rules
from ratings.fixtures.opening import open_fixture
from ratings.fixtures.rosters import add_seats, release_seat, return_to_seat, would_substitute
from ratings.fixtures.states import no_longer_open
from ratings.journal.outbox import emit_for_fixtures
from ratings.matches.checked import CheckedReport, Entrant
from ratings.matches.named_players import NamedPlayers
from ratings.messages.message import Fault, Message, Who
from ratings.messages.refusals import NotFound, Refusal
from ratings.models import Event, Format, Player
from ratings.models.fixtures import Fixture, FixtureSeat, Origin
from ratings.models.lookups import find_player_key

#: Where a field of the newcomer with this number stands in the request.
Locator = Callable[[int, str], tuple[str | int, ...]]


def open_match(
    *,
    format: Format,
    match_id: str,
    kind: str,
    entrants: Sequence[Entrant],
    now: datetime,
    roles: Sequence[str | None] = (),
    pool: str | None = None,
    region: str | None = None,
    attributes: dict[str, str] | None = None,
    connection: dict[str, Any] | None = None,
) -> bool:
    """Open a fixture for players whom the server has paired. Returns false for a repeat.

    `roles` are in the order of the entrants.
    """

    def locate(number: int, field: str) -> tuple[str | int, ...]:
        return "participants", number, field

    def store() -> bool:
        seats, called = _seats_for(format, entrants, locate, now)
        for number, role in enumerate(roles):
            seats[number].role = _checked_role(format, role, f"participants[{number}].role")
        earlier = format.fixtures.filter(external_id=match_id, origin=Origin.SERVER, kind=kind)
        opened_with = FixtureSeat.objects.filter(fixture__in=earlier)[: len(seats)]
        if _terms(opened_with) == _terms(seats):
            return False
        _check_roster(format, [], seats, locate)
        if len({seat.team or seat.player_id for seat in seats}) < 2:
            raise Refusal("roster_has_one_side", "A match needs two sides.", field="participants")
        fixture = open_fixture(
            format=format,
            match_id=match_id,
            kind=kind,
            origin=Origin.SERVER,
            seats=seats,
            now=now,
            started_at=now,
            pool=pool,
            region=region,
        )
        _take_from_queue(fixture, called, now)
        if connection or attributes:
            fixture.connection, fixture.attributes = connection or None, attributes or None
            fixture.save(update_fields=["connection", "attributes"])
        emit_for_fixtures(Event.Type.MATCH_MADE, [fixture.pk], now)
        return True

    # The queue's lock makes fixtures commit in the order of their keys, which cursors rely on.
    with db.lock(f"queue-{format.pk}"):
        return db.atomic_with_retry(store)


def seat_player(
    *, format: Format, match_id: str, entrant: Entrant, now: datetime, role: str | None = None
) -> bool:
    """Add a player, or take back one who was released. Returns false for a repeat.

    An entrant whose `substitute` is none is one if their side has no empty seat to give them.
    """

    def locate(_number: int, field: str) -> tuple[str | int, ...]:
        return (field,)

    def store() -> bool:
        [seat], called = _seats_for(format, [entrant], locate, now)
        fixture = running_fixture(format, match_id)
        roster = list(fixture.seats.all())
        if held := next((one for one in roster if one.player_id == seat.player_id), None):
            if seat.team not in (None, held.team):
                raise Refusal(
                    "seated_in_another_team",
                    "{player!r} is already in this match, and not in that team.",
                    player=entrant.player,
                    field="team",
                )
            if not held.released_at:
                return False
            return_to_seat(format, held, now)
        else:
            mates = [one for one in roster if seat.team and one.team == seat.team]
            seat.role = _checked_role(format, role, "role")
            if entrant.substitute is None:
                seat.substitute = _takes_over(format.rules, mates, [*roster, seat]) or None
            _check_roster(format, roster, [seat], locate)
            seat.fixture, seat.seat = fixture, len(roster)
            seat.side = mates[0].side if mates else max(one.side for one in roster) + 1
            add_seats(format, [seat], now)
        _take_from_queue(fixture, called, now)
        return True

    return db.atomic_with_retry(store)


@transaction.atomic
def release_player(*, format: Format, match_id: str, player: str, now: datetime) -> None:
    """They may queue at once. A repeat changes nothing."""
    fixture = running_fixture(format, match_id)
    if not (seat := fixture.seats.filter(player=find_player_key(player)).first()):
        raise NotFound.saying(not_in_roster(player), field="player")
    if not seat.released_at:
        release_seat(format, seat, now)


@transaction.atomic
def set_connection(
    *, format: Format, match_id: str, connection: dict[str, Any] | None, now: datetime
) -> None:
    fixture = locked_fixture(format, match_id)
    if not fixture.is_open:
        raise no_longer_open()
    if fixture.connection != (connection or None):
        fixture.connection = connection or None
        fixture.save(update_fields=["connection"])
        emit_for_fixtures(Event.Type.CONNECTION_CHANGED, [fixture.pk], now)


def not_in_roster(player: str) -> Message:
    return Message("not_in_roster", "{player!r} is not in this match.", player=player)


def _seats_for(
    format: Format, entrants: Sequence[Entrant], locate: Locator, now: datetime
) -> tuple[list[FixtureSeat], dict[int, Who]]:
    """Their seats, unsaved, and what to call each player. The players are created, and locked."""
    # The lock waits for a join or a pass that has these players, and holds back the next.
    named_ones = Player.objects.filter(external_id__in=[entrant.player for entrant in entrants])
    either = Q(pk__in=named_ones.values("pk")) | Q(pk__in=named_ones.values("merged_into"))
    list(Player.objects.filter(either).select_for_update().order_by("pk").values_list("pk"))

    report = CheckedReport("", None, "", None, False, tuple(entrants))
    named = NamedPlayers({0: report}, format.game_id, is_import=False)
    if faults := list(named.faults(paired={report.id})):
        raise Refusal.of([Fault(locate(int(p[2]), str(p[3])), message) for p, message in faults])
    seats, called = [], {}
    for entrant in entrants:
        player = named.seat(entrant, to_moment(now))
        called[player.id] = Who(entrant.player, player.name)
        marks = {"substitute": entrant.substitute or None, "advantage": entrant.advantage or None}
        seats.append(
            FixtureSeat(player_id=player.id, team=entrant.team, party=entrant.party, **marks)
        )
    named.save_changes()
    return seats, called


def _checked_role(format: Format, role: str | None, field: str) -> str | None:
    if role and (composition := QueueSettings.of(format).composition_under(format.rules)).has_roles:
        check_roles(composition, [role], field)
    return role


def _takes_over(
    rules: Rules, mates: Sequence[FixtureSeat], everyone: Sequence[FixtureSeat]
) -> bool:
    """Whether the last of `everyone` is a substitute, where the server has not said."""
    if awaits_draft(rules, everyone):
        return sum(not one.substitute for one in everyone) > rules.sides.most * rules.team_size.most
    return would_substitute(mates, rules.team_size.most)


def _terms(seats: Iterable[FixtureSeat]) -> Counter[tuple]:
    return Counter((s.player_id, s.team, s.party, s.role, s.substitute, s.advantage) for s in seats)


def _check_roster(
    format: Format, seated: Sequence[FixtureSeat], new: Sequence[FixtureSeat], locate: Locator
) -> None:
    for number, field, message in contradictions_among(format.rules, seated, new):
        raise Refusal.of([Fault(locate(number, field), message)])


def _take_from_queue(fixture: Fixture, players: dict[int, Who], now: datetime) -> None:
    """Refuse anyone who is banned or playing elsewhere, and end their tickets in this game.

    Any key can name any player, so their tickets in other games are left alone.
    An AI can play any number of matches at once.
    """
    game_id = fixture.format.game_id
    ais = Player.objects.filter(pk__among=list(players), ai_level__isnull=False)
    ai_keys = set(ais.values_list("pk", flat=True))
    for player_id, who in players.items():
        if player_id in ai_keys:
            check_not_banned(game_id, player_id, who, now)
        else:
            check_is_free(game_id, player_id, who, now, except_for=fixture.pk)
    theirs = Ticket.objects.filter(game=game_id, player__among=list(players))
    theirs.end(EndReason.MATCHED_ELSEWHERE, now)
