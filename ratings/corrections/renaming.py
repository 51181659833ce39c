"""Renaming a player at their game's request."""

from datetime import datetime

from django.db import transaction

from ratings.journal.audit import audit
from ratings.matches.schema import Input, Text
from ratings.messages.refusals import Conflict
from ratings.messages.validation import validated
from ratings.models import Player
from ratings.players.identities import check_not_merged, remember_names

RENAME = "rename player"


class _Name(Input):
    name: Text


@transaction.atomic
def rename_player(*, player: Player, name: str, actor: str, now: datetime) -> None:
    """No result that ended before `now` brings the old name back."""
    name = validated(_Name, {"name": name}).name
    player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    check_not_merged(player)
    if (player.keeps_name or player.is_erased) and name != player.name:
        raise Conflict(
            "name_is_fixed", "This name was fixed by staff, or by an erasure.", field="name"
        )
    if name != player.name:
        audit(RENAME, actor=actor, reason="The game's server asked.", now=now, player=player)
    remember_names([(player.pk, player.name, name)])
    player.name, player.described_at = name, now
    player.save(update_fields=["name", "folded_name", "described_at"])
