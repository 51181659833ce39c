"""An account's `Inbox` row in an erasure and in a player's export."""

from typing import Any

from django.dispatch import receiver

from matchmaking.models import Inbox
from ratings.exporting.player import Sections, listed, player_exported
from ratings.journal.signals import player_anonymised
from ratings.models import Player


@receiver(player_anonymised)
def delete_inbox(**_: Any) -> None:
    """The erasure has already closed and detached the account, so that is how it is found."""
    Inbox.objects.filter(user__is_active=False, user__player=None).delete()


@receiver(player_exported)
def export_inbox(player: Player, **_: Any) -> Sections:
    own = Inbox.objects.filter(user__player=player)
    return {"inbox": listed(own, "wants_mail corrections_read_until")}
