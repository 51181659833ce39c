"""A member says "this is me" of a player with no account, and staff decide."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver
from django.utils.translation import gettext as _

from ratings.accounts.links import (
    already_has_a_player,
    check_claimable,
    close_claims,
    unclaimed_players,
)
from ratings.accounts.players import ensure_player
from ratings.corrections.players import merge_players
from ratings.journal.audit import audit
from ratings.journal.signals import claim_request_answered, player_anonymised, players_merged
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import ClaimRequest, Player
from ratings.models.names import searchable
from ratings.models.players import SELF_REGISTERED


def may_ask(own: Player | None) -> bool:
    """Only an account whose player came from signing up can claim another. Staff merge the rest."""
    return own is None or own.external_id.startswith(SELF_REGISTERED)


def find_unclaimed(text: str) -> Player:
    """By their ID, or else by their name."""
    players = unclaimed_players()
    found = players.filter(external_id=text)[:1] or players.filter(folded_name=searchable(text))[:2]
    if not found:
        raise Refusal(
            "no_unclaimed_player",
            _("No player without an account has that name or ID."),
            field="record",
        )
    if len(found) > 1:
        raise Refusal(
            "several_unclaimed_players",
            _("Several players have that name. Give the ID instead."),
            field="record",
        )
    return found[0]


def ask_to_claim(*, user: User, player: Player | None, now: datetime) -> None:
    """It replaces their earlier request, and None withdraws that."""
    if player is None:
        ClaimRequest.objects.filter(user=user).delete()
        return
    check_claimable(player)
    if not may_ask(Player.objects.filter(user=user).first()):
        raise already_has_a_player()
    ClaimRequest.objects.update_or_create(user=user, defaults={"player": player, "created_at": now})


@transaction.atomic
def approve_request(
    asked: ClaimRequest, *, actor: str, reason: str, now: datetime, keeps_twins: bool = False
) -> Player:
    """The claimed player gets their account, and whatever they have played since they signed up."""
    _take(asked)
    player = Player.objects.select_for_update().get(pk=asked.player_id)
    check_claimable(player)
    own = ensure_player(asked.user)
    merge_players(
        source=own, into=player, actor=actor, reason=reason, now=now, keeps_twins=keeps_twins
    )
    close_claims(player, asked.user)
    claim_request_answered.send(ClaimRequest, user=asked.user, approved=True, now=now)
    return player


@transaction.atomic
def decline_request(asked: ClaimRequest, *, actor: str, reason: str, now: datetime) -> None:
    _take(asked)
    audit("decline request", actor=actor, reason=reason, now=now, player=asked.player)
    claim_request_answered.send(ClaimRequest, user=asked.user, approved=False, now=now)


def _take(asked: ClaimRequest) -> None:
    if not ClaimRequest.objects.filter(pk=asked.pk, player=asked.player_id).delete()[0]:
        raise Conflict("request_is_gone", "This request has been answered, changed or withdrawn.")


@receiver(players_merged)
def follow_merge(player: Player, **others: Any) -> None:
    ClaimRequest.objects.filter(player__merged_into=player).update(player=player)
    ClaimRequest.objects.filter(player=player, user__player=player).delete()


@receiver(player_anonymised)
def forget_requests(player: Player, **others: Any) -> None:
    """The erased member's own request is found by its account, which is disabled by now."""
    ClaimRequest.objects.filter(Q(player=player) | Q(user__is_active=False)).delete()
