"""Who may queue."""

from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from matchmaking.conduct.bans import check_not_banned
from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import Mode, PlayerReport, ReportedSeat, Ticket
from matchmaking.queue.ready_check import must_wait_until
from ratings.messages.refusals import Conflict, Forbidden
from ratings.models import Format, Match, Participant, Player


def check_may_queue(format: Format, player_id: int, who: str, mode: str, now: datetime) -> None:
    """`who` is what the refusal calls them."""
    check_not_banned(format.game_id, player_id, who, now)
    if match := unreported_matches_of(player_id, format.game_id).first():
        message = f"{who} is still in the match {match.external_id} of {match.format.path}."
        raise Conflict(message, field="player", match=match.external_id, format=match.format.slug)
    if mode == Mode.RANKED and (
        until := conduct_in(format.game_id, player_id, now).restricted_until
    ):
        message = (
            f"{who} cannot join the ranked queue until {until:%Y-%m-%d %H:%M:%S} UTC, "
            "for leaving matches. Casual play is open."
        )
        raise Forbidden(message, field="player", restricted_until=until)
    if until := must_wait_until(format, player_id, now):
        message = f"{who} must wait until {until:%H:%M:%S} UTC, for declining matches."
        raise Forbidden(message, field="player", restricted_until=until)


def open_matches_of(player_id: int, game_id: int) -> QuerySet[Match]:
    formats = Format.objects.filter(game=game_id)
    seats = Participant.objects.filter(player=player_id, format__in=formats, ended_at=None)
    return Match.objects.filter(pk__in=seats.values("match"), status=Match.Status.OPEN)


def unreported_matches_of(player_id: int, game_id: int) -> QuerySet[Match]:
    """The open queue matches that hold the player: a report that needs no more of them does not."""
    answered = ReportedSeat.objects.filter(
        report__format=OuterRef("format"),
        report__match=OuterRef("external_id"),
        report__status=PlayerReport.Status.PENDING,
        player=player_id,
        is_awaited=False,
    )
    return open_matches_of(player_id, game_id).filter(~Exists(answered), kind__in=Mode.values)


def may_use_play(format: Format, player: Player) -> bool:
    """Where a server runs the games, only those whom it knows can be sent to one."""
    if format.rules.run_by == "members":
        return True
    game, identities = format.game_id, player.identities
    served = [f for f in Format.objects.filter(game=game) if f.rules.run_by == "server"]
    return (
        identities.filter(introduced_by=game).exists()
        or player.participations.filter(format__in=served, ended_at__isnull=False).exists()
        or Ticket.objects.filter(player__in=identities, game=game, seen_at=None).exists()
    )


def check_may_use_play(format: Format, player: Player) -> None:
    if not may_use_play(format, player):
        message = f"{format.game} runs these matches on its own server, which does not know "
        raise Forbidden(f"{message}{player.name} yet. Play from inside the game first.")
