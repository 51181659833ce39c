"""An account's `Inbox` row when staff answer its claim, in an erasure and in a player's export."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.dispatch import receiver

from matchmaking.models import Inbox
from ratings.exporting.player import Sections, listed, player_exported
from ratings.journal.signals import claim_request_answered, player_anonymised
from ratings.models import Player


@receiver(claim_request_answered)
def keep_answer(user: User, approved: bool, now: datetime, **_: Any) -> None:
    answer = {"claim_answered_at": now, "claim_was_approved": approved}
    Inbox.objects.update_or_create(user=user, defaults=answer)


@receiver(player_anonymised)
def delete_inbox(**_: Any) -> None:
    """The erasure has already closed and detached the account, so that is how it is found."""
    Inbox.objects.filter(user__is_active=False, user__player=None).delete()


@receiver(player_exported)
def export_inbox(player: Player, **_: Any) -> Sections:
    own = Inbox.objects.filter(user__player=player)
    return {
        "inbox": listed(
            own, "wants_mail corrections_read_until claim_answered_at claim_was_approved"
        )
    }
