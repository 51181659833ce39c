"""The player whom an account stands for."""

import secrets
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from ratings.accounts.names import free_name
from ratings.models import Player
from ratings.models.players import SELF_REGISTERED


def viewing_player(request: HttpRequest) -> Player | None:
    return getattr(request.user, "player", None)


def ensure_player(user: User) -> Player:
    """The account's player. A new one gets a random ID, which no server or file can be using."""
    new = {
        "external_id": SELF_REGISTERED + secrets.token_hex(16),
        "name": partial(free_name, user.username),
    }
    return Player.objects.get_or_create(user=user, defaults=new)[0]


@transaction.atomic
def ensure_account(player: Player) -> User:
    """The player's account. A new one has no password, and a name that says nothing."""
    player = Player.objects.select_for_update(no_key=True).get(pk=player.pk)
    if player.user is None:
        player.user = User.objects.create_user(f"player-{secrets.token_hex(6)}")
        player.save(update_fields=["user"])
    return player.user
