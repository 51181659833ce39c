"""Signing in with Discord or Steam proves an ID, and so can claim the player who has it."""

from typing import Any

from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from ratings.corrections.players import merge_players
from ratings.fixtures.reading import has_played
from ratings.models import Player
from ratings.models.players import SELF_REGISTERED


def claim_on_return(request: HttpRequest, sociallogin: Any) -> None:
    """For an account that exists already: it signs in again, or connects the service."""
    if sociallogin.is_existing:
        claim_player(sociallogin.user, sociallogin.account)
    elif sociallogin.state.get("process") == AuthProcess.CONNECT and request.user.is_authenticated:
        claim_player(request.user, sociallogin.account)


@transaction.atomic
def claim_player(user: User, account: Any) -> None:
    """It never takes another account's player. If both players have matches, staff merge them."""
    if account.provider not in settings.CLAIMING_PROVIDERS or not user.is_active:
        return
    own = Player.objects.filter(user=user).first()
    if own and not _is_blank(own):
        return
    # Made now if need be, so that the results that a game reports later are theirs.
    named, _ = Player.objects.get_or_create(
        external_id=f"{account.provider}:{account.uid}", defaults={"name": user.username}
    )
    player = Player.objects.select_for_update().get(pk=named.merged_into_id or named.pk)
    if player.user_id or player.is_ai:
        return
    if own:
        reason, actor = "The account proved this player's ID.", f"{account.provider} sign-in"
        merge_players(source=own, into=player, actor=actor, reason=reason, now=timezone.now())
    else:
        player.user = user
        player.save(update_fields=["user"])


def _is_blank(player: Player) -> bool:
    return player.external_id.startswith(SELF_REGISTERED) and not has_played(player)
