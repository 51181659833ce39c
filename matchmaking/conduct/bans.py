"""Bans, which close a game or the whole site to a player's tickets and reports."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from matchmaking.models import Ban, EndReason, Ticket
from ratings.corrections.impact import Impact
from ratings.corrections.introductions import games_of
from ratings.corrections.players import formats_played_by, hide_player
from ratings.corrections.voiding import matches_of, preview_void, void_matches
from ratings.fixtures.states import move
from ratings.journal.audit import audit
from ratings.journal.outbox import emit
from ratings.messages.message import At, Who
from ratings.messages.refusals import Forbidden, Refusal
from ratings.models import Event, Format, Game, Player
from ratings.models.fixtures import Cancellation, Fixture, FixtureQuerySet, State


def bans_in_force(now: datetime) -> QuerySet[Ban]:
    return Ban.objects.filter(Q(until=None) | Q(until__gt=now), lifted_at=None)


def ban_on(game_id: int, player_id: int, now: datetime) -> Ban | None:
    """Of the player's bans that cover this game, the one that lasts longest."""
    bans = bans_in_force(now).filter(Q(game=None) | Q(game=game_id), player=player_id)
    return max(bans, key=lambda ban: (ban.until is None, ban.until or now), default=None)


def check_not_banned(game_id: int, player_id: int, who: Who | Player, now: datetime) -> None:
    if not (ban := ban_on(game_id, player_id, now)):
        return
    extra = {"ban": ban.pk, "banned_until": ban.until}
    if not ban.until:
        raise Forbidden("banned", _("{name} is banned."), name=who, field="player", extra=extra)
    raise Forbidden(
        "banned_until",
        _("{name} is banned until {time}."),
        name=who,
        time=At(ban.until),
        field="player",
        extra=extra,
    )


@transaction.atomic
def ban_player(
    *,
    player: Player,
    game: Game | None,
    until: datetime | None,
    actor: str,
    reason: str,
    now: datetime,
) -> tuple[Ban, bool]:
    """The ban, and whether it is new. With no `game` it is for the whole site."""
    if until and until <= now:
        raise Refusal("ban_ends_in_the_past", "A ban must end in the future.", field="until")
    # If the player is joining a queue right now, wait for that, so that the ticket is ended too.
    player = Player.objects.select_for_update().get(pk=player.pk)
    player = player.merged_into or player
    terms = {"player": player, "game": game, "until": until, "reason": reason.strip()}
    if same := bans_in_force(now).filter(**terms).first():
        return same, False
    audit("ban", actor=actor, reason=reason, now=now, player=player, **_details(game, until))
    ban = Ban.objects.create(created_at=now, **terms)
    games = [game.pk] if game else sorted(games_of(player))
    Ticket.objects.filter(player=player, game__in=games).end(EndReason.BANNED, now)
    data: dict[str, Any] = {"ban": ban.pk, "until": _iso_time(until), "whole_site": game is None}
    for game_id in games:
        emit(Event.Type.PLAYER_BANNED, game_id=game_id, player_id=player.pk, now=now, **data)
    return ban, True


@transaction.atomic
def lift_ban(ban: Ban, *, actor: str, reason: str, now: datetime) -> bool:
    """Whether it was still in force."""
    if not bans_in_force(now).filter(pk=ban.pk).update(lifted_at=now):
        return False
    ban.lifted_at, details = now, _details(ban.game, ban.until)
    audit("lift ban", actor=actor, reason=reason, now=now, player=ban.player, **details)
    return True


@transaction.atomic
def remove_cheater(
    *, player: Player, game: Game | None, until: datetime | None, **signed: Any
) -> int:
    """Ban and hide them, and void their matches where the ban holds. Returns how many."""
    ban_player(player=player, game=game, until=until, **signed)
    hide_player(player=player, **signed)
    # Those that were cancelled already are included, as they would still take a late result.
    unrated = _without_result(player, game).exclude(state=State.FINISHED)
    move(unrated, State.CANCELLED, why=Cancellation.BANNED, now=signed["now"])
    return sum(
        void_matches(format=format, match_ids=ids, because_of=player, **signed).changed
        for format, ids in matches_within(player, game).items()
    )


def preview_removal(*, player: Player, game: Game | None, now: datetime) -> list[Impact]:
    return [
        preview_void(format=format, match_ids=ids, because_of=player, now=now)
        for format, ids in matches_within(player, game).items()
    ]


def matches_within(player: Player, game: Game | None) -> dict[Format, list[int]]:
    formats = [format for format in formats_played_by(player) if game in (None, format.game)]
    return {format: matches_of(player, format) for format in formats}


def undecided_within(player: Player, game: Game | None) -> FixtureQuerySet:
    """The player's fixtures that are being played, or wait for an answer or a ruling."""
    return _without_result(player, game).exclude(state__in=[State.FINISHED, State.CANCELLED])


def _without_result(player: Player, game: Game | None) -> FixtureQuerySet:
    fixtures = Fixture.objects.of_player(player.pk).filter(match=None)
    return fixtures.filter(format__game=game) if game else fixtures


def _details(game: Game | None, until: datetime | None) -> dict[str, Any]:
    return {"game": game.slug if game else None, "until": _iso_time(until)}


def _iso_time(time: datetime | None) -> str | None:
    return time.isoformat().replace("+00:00", "Z") if time else None
