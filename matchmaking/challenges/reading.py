"""Which challenges are open. That is worked out at each read, so no page waits for a sweep."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from matchmaking.conduct.bans import bans_in_force
from matchmaking.models import Challenge
from ratings.models import Format, Participant, Player
from ratings.models.fixtures import FixtureSeat, State

_UNDECIDED = (State.REPORTED, State.DISPUTED)


def takes_challenges(format: Format) -> bool:
    return format.rules.run_by == "members"


def involving(player: Player) -> Q:
    return Q(challenger=player) | Q(challenged=player)


def available_players(format: Format, now: datetime) -> QuerySet[Player]:
    """Those who can give and take a challenge. An AI, or a merged or erased row, has no account."""
    return Player.objects.filter(_is_available("", format.game_id, now))


def _is_available(path: str, game: Any, now: datetime) -> Q:
    bans = bans_in_force(now).filter(Q(game=None) | Q(game=game), player=OuterRef(f"{path}pk"))
    return Q(~Exists(bans), (f"{path}hidden", False), (f"{path}user__is_active", True))


def seats_against(player: Any, format: Any, since: Any) -> QuerySet[Any]:
    """The player's seats since then, once for each `opponent` in the match."""
    seats = Participant.objects.filter(player=player, format=format, ended_at__gte=since)
    return (
        seats.annotate(opponent=F("match__participants__player"))
        .alias(their_team=F("match__participants__team"))
        .filter(
            Q(team=None)
            | Q(their_team=None)
            | Q(team__lt=F("their_team"))
            | Q(team__gt=F("their_team"))
        )
    )


def is_played() -> Q:
    """Whether the two players have met since the offer. An unconfirmed report counts.

    A match that is taken back or voided does not, and so its challenge is open again.
    """
    one, other, format, since = map(OuterRef, ("challenger", "challenged", "format", "offered_at"))
    reported = (
        FixtureSeat.objects.filter(
            player=one,
            fixture__format=format,
            fixture__report__ended_at__gte=since,
            fixture__state__in=_UNDECIDED,
            fixture__match=None,
        )
        .alias(opponent=F("fixture__seats__player"), their_side=F("fixture__seats__side"))
        .filter(Q(side__lt=F("their_side")) | Q(side__gt=F("their_side")), opponent=other)
    )
    rated = seats_against(one, format, since).filter(opponent=other, match__voided=False)
    return Q(Exists(rated)) | Q(Exists(reported))


def with_outcome(challenges: QuerySet[Challenge]) -> QuerySet[Any]:
    """Add `outcome`: the status, or `played` for one under way whose players have met."""
    has_met = Q(status__in=Challenge.UNDER_WAY) & is_played()
    played = When(has_met, then=Value(Challenge.Status.PLAYED.value))
    return challenges.annotate(outcome=Case(played, default="status"))


def current_challenges(now: datetime) -> QuerySet[Challenge]:
    """Whatever their status: not expired, not played, and between players who are available."""
    game = OuterRef("format__game")
    return Challenge.objects.filter(
        ~is_played(),
        _is_available("challenger__", game, now),
        _is_available("challenged__", game, now),
        expires_at__gt=now,
    )


def open_challenges(format: Format, player: Player, now: datetime) -> QuerySet[Challenge]:
    under_way = current_challenges(now).filter(format=format, status__in=Challenge.UNDER_WAY)
    return under_way.filter(involving(player)).select_related("challenger", "challenged")


def challenges_met_by(
    format: Format, sides: Sequence[Sequence[Player]], ended_at: datetime, now: datetime
) -> list[int]:
    """The keys of the open challenges that a match between these sides would settle."""
    side_of = {player.pk: number for number, side in enumerate(sides) for player in side}
    among_them = current_challenges(now).filter(
        format=format,
        status__in=Challenge.UNDER_WAY,
        challenger__in=side_of,
        challenged__in=side_of,
        offered_at__lte=ended_at,
    )
    pairs = among_them.values_list("pk", "challenger", "challenged")
    return [key for key, one, other in pairs if side_of[one] != side_of[other]]


def closed_challenges(format: Format, player: Player) -> QuerySet[Any]:
    """The newest first, each with its `outcome`."""
    theirs = Challenge.objects.filter(involving(player), format=format)
    closed = with_outcome(theirs).exclude(outcome__in=Challenge.UNDER_WAY).order_by("-pk")
    return closed.select_related("challenger", "challenged")
