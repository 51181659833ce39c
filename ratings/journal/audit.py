"""The audit log's one writer."""

from datetime import datetime
from typing import Any

from ratings.messages.refusals import Refusal
from ratings.models import AuditEntry, Format, Player

MAX_REASON_LENGTH = 1000
#: The actor of what players do to their own profiles. A name here would outlive its erasure.
THEMSELVES = "the player"


def audit(
    action: str,
    *,
    actor: str,
    reason: str,
    now: datetime,
    format: Format | None = None,
    player: Player | None = None,
    **details: Any,
) -> AuditEntry:
    """Log an action. Call it in the action's own transaction: it refuses an empty reason."""
    reason = reason.strip()
    if not reason or len(reason) > MAX_REASON_LENGTH:
        raise Refusal(
            "reason_required",
            "Give a reason of 1 to {most:,} characters.",
            most=MAX_REASON_LENGTH,
            field="reason",
        )
    return AuditEntry.objects.create(
        created_at=now,
        actor=actor,
        action=action,
        format=format,
        player=player,
        reason=reason,
        details=details,
    )
