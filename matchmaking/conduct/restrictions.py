"""Keeping restrictions in step with strikes, and how staff lift or pardon them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q

from matchmaking.conduct.penalties import LADDER
from matchmaking.conduct.strikes import Strike, absent_since, earliest_end, read_strikes
from matchmaking.models import Amnesty, EndReason, Mode, Pardon, Restriction, Ticket
from ratings.engine.vocabulary import Result
from ratings.journal.audit import audit
from ratings.journal.outbox import emit
from ratings.messages.refusals import Refusal
from ratings.models import Event, Game, Participant
from ratings.models.fixtures import FixtureSeat

Status = Restriction.Status


def follow_strikes(now: datetime) -> None:
    """Issue, amend, withdraw and expire restrictions. With nothing to do, it writes nothing."""
    active = Restriction.objects.filter(status=Status.ACTIVE)
    unexplained = {(row.format_id, row.match, row.seat): row for row in active}
    lately_left = Participant.objects.filter(
        result=Result.ABANDONED.value, ended_at__gte=earliest_end(now - max(LADDER))
    )
    restricted = set()
    lately_absent = absent_since(now - max(LADDER)).order_by()
    suspects = Q(
        player__in=lately_left.order_by().values("player").union(lately_absent.values("player"))
    )
    for (player_id, game_id), strikes in read_strikes(suspects, now).items():
        for strike in strikes:
            if strike.restricts(now):
                restricted.add((player_id, game_id))
                row = unexplained.pop((strike.format_id, strike.match, strike.seat), None)
                terms = (player_id, strike.number, strike.closes_until)
                if not row or (row.player_id, row.strikes, row.ends_at) != terms:
                    _issue(strike, player_id, game_id, now)

    for row in unexplained.values():
        ended = Status.EXPIRED if row.ends_at <= now else Status.WITHDRAWN
        active.filter(pk=row.pk).update(status=ended)
    if restricted:
        tickets = Ticket.objects.active().filter(
            mode=Mode.RANKED, player__in=active.values("player")
        )
        for ticket in tickets:
            if (ticket.player_id, ticket.game_id) in restricted:
                Ticket.objects.filter(pk=ticket.pk).end(EndReason.RESTRICTED, now)


@transaction.atomic
def _issue(strike: Strike, player_id: int, game_id: int, now: datetime) -> None:
    terms = {
        "player_id": player_id,
        "strikes": strike.number,
        "starts_at": strike.at,
        "ends_at": strike.closes_until,
        "status": Status.ACTIVE,
    }
    row, is_new = Restriction.objects.select_for_update().get_or_create(
        format_id=strike.format_id, match=strike.match, seat=strike.seat, defaults=terms
    )
    if row.status == Status.LIFTED:
        return
    Restriction.objects.filter(pk=row.pk).update(**terms)
    if is_new or row.status != Status.ACTIVE or row.ends_at != strike.closes_until:
        emit(
            Event.Type.RESTRICTION_ISSUED,
            game_id=game_id,
            format_id=strike.format_id,
            player_id=player_id,
            now=now,
            strikes=strike.number,
            until=strike.closes_until.isoformat().replace("+00:00", "Z"),
        )


def lift_restrictions(
    restrictions: Iterable[Restriction], *, actor: str, reason: str, now: datetime
) -> int:
    """Lift these restrictions, and the same players' others in that game. Strikes remain."""
    chosen = [row.pk for row in restrictions]
    follow_strikes(now)  # The newest strikes may have no restriction stored yet.
    active = Restriction.objects.filter(status=Status.ACTIVE)
    lifted = 0
    with transaction.atomic():
        for row in active.filter(pk__in=chosen).select_related("format", "player"):
            theirs = active.filter(player=row.player, format__game=row.format.game_id)
            if theirs.update(status=Status.LIFTED):
                lifted += 1
                about: dict[str, Any] = {
                    "format": row.format,
                    "player": row.player,
                    "match": row.match,
                }
                audit("lift restriction", actor=actor, reason=reason, now=now, **about)
    return lifted


def pardon(
    seats: Iterable[Participant | FixtureSeat], *, actor: str, reason: str, now: datetime
) -> int:
    """Take back the strikes for these abandonments or no-shows. A lost match stays lost."""
    pardoned = 0
    with transaction.atomic():
        for seat in seats:
            match = seat.match if isinstance(seat, Participant) else seat.fixture
            about: dict[str, Any] = {"format": match.format, "match": match.external_id}
            _, is_new = Pardon.objects.get_or_create(seat=seat.seat, **about)
            if is_new:
                pardoned += 1
                audit("pardon", actor=actor, reason=reason, now=now, player=seat.player, **about)
    follow_strikes(now)
    return pardoned


def grant_amnesty(
    *, game: Game, starts_at: datetime, ends_at: datetime, actor: str, reason: str, now: datetime
) -> Amnesty:
    """Pardon whoever left a match that ended in this period, both ends included."""
    if ends_at <= starts_at:
        raise Refusal(
            "amnesty_ends_before_start", "The period must end after it starts.", field="ends_at"
        )
    with transaction.atomic():
        amnesty = Amnesty.objects.create(game=game, starts_at=starts_at, ends_at=ends_at)
        audit("amnesty", actor=actor, reason=reason, now=now, **_terms(amnesty))
    follow_strikes(now)
    return amnesty


def withdraw_amnesty(amnesty: Amnesty, *, actor: str, reason: str, now: datetime) -> None:
    with transaction.atomic():
        if Amnesty.objects.filter(pk=amnesty.pk).delete()[0]:
            audit("withdraw amnesty", actor=actor, reason=reason, now=now, **_terms(amnesty))
    follow_strikes(now)


def _terms(amnesty: Amnesty) -> dict[str, Any]:
    return {
        "game": amnesty.game.slug,
        "starts_at": amnesty.starts_at.isoformat(),
        "ends_at": amnesty.ends_at.isoformat(),
    }
