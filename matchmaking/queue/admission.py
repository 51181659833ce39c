"""Who may queue."""

from datetime import datetime

from django.db.models import Q
from django.utils.translation import gettext as _

from matchmaking.conduct.bans import check_not_banned
from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import Mode, Ticket
from matchmaking.queue.ready_check import must_wait_until
from ratings.fixtures.origins import HOLDING_PLAYERS
from ratings.messages.message import At, Who
from ratings.messages.refusals import Conflict, Forbidden
from ratings.models import Format, Player
from ratings.models.fixtures import Fixture, FixtureQuerySet, FixtureSeat, State


def check_is_free(
    game_id: int, player_id: int, who: Who | Player, now: datetime, except_for: int = 0
) -> None:
    """Refuse one who is banned, or in a match of the game other than the fixture `except_for`."""
    check_not_banned(game_id, player_id, who, now)
    if match := fixtures_holding(player_id, game_id).exclude(pk=except_for).first():
        raise Conflict(
            "still_in_match",
            _("{name} is still in the match {match} of {format}."),
            name=who,
            match=match.external_id,
            format=match.format.path,
            field="player",
            extra={"match": match.external_id, "format": match.format.slug},
        )


def check_may_queue(
    format: Format, player_id: int, who: Who | Player, mode: str, now: datetime
) -> None:
    check_is_free(format.game_id, player_id, who, now)
    if mode == Mode.RANKED and (
        until := conduct_in(format.game_id, player_id, now).restricted_until
    ):
        raise Forbidden(
            "restricted_for_leaving",
            _(
                "{name} cannot join the ranked queue until {time}, for leaving matches. "
                "Casual play is open."
            ),
            name=who,
            time=At(until),
            field="player",
            extra={"restricted_until": until},
        )
    if until := must_wait_until(format, player_id, now):
        raise Forbidden(
            "restricted_for_declining",
            _("{name} must wait until {time}, for declining matches."),
            name=who,
            time=At(until),
            field="player",
            extra={"restricted_until": until},
        )


def fixtures_holding(player_id: int, game_id: int) -> FixtureQuerySet:
    """The fixtures that keep the player from queueing: unreported, or awaiting their answer."""
    unanswered = Q(fixture__state=State.REPORTED, is_awaited=True)
    seats = FixtureSeat.objects.filter(
        Q(fixture__state=State.ARRANGED) | unanswered, player=player_id, released_at=None
    )
    return Fixture.objects.filter(
        pk__in=seats.values("fixture"), format__game=game_id, origin__in=HOLDING_PLAYERS
    )


def may_use_play(format: Format, player: Player) -> bool:
    """Where a server runs the matches, the Play page is only for players whom that server knows."""
    if format.rules.run_by == "members":
        return True
    game, identities = format.game_id, player.identities
    served = [f for f in Format.objects.filter(game=game) if f.rules.run_by == "server"]
    return (
        identities.filter(introduced_by=game).exists()
        or player.participations.filter(format__in=served).exists()
        or Ticket.objects.filter(player__in=identities, game=game, seen_at=None).exists()
    )


def check_may_use_play(format: Format, player: Player) -> None:
    if not may_use_play(format, player):
        raise Forbidden(
            "unknown_to_server",
            _(
                "{game} runs these matches on its own server, which does not know {name} yet. "
                "Play from inside the game first."
            ),
            game=str(format.game),
            name=player,
        )
