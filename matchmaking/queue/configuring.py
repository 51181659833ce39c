"""Staff's changes to a format's queue."""

from datetime import datetime
from typing import Any

from django.db import transaction

from matchmaking.models import QueueSettings
from ratings.journal.audit import audit
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal
from ratings.models import Format


@transaction.atomic
def configure_queue(
    format: Format, *, actor: str, reason: str, now: datetime, **values: Any
) -> None:
    """Change some of the `QueueSettings`. A paused queue takes and pairs nobody."""
    for name in "sides", "team_size":
        span = getattr(format.rules, name)
        if values.get(name) is not None and not span.holds(values[name]):
            raise Refusal(
                "queue_shape_outside_rules",
                "The rules have {setting} at {span}.",
                setting=Named(name),
                span=str(span),
                field=name,
            )
    settings, _ = QueueSettings.objects.select_for_update().get_or_create(format_id=format.pk)
    if changes := {name: new for name, new in values.items() if getattr(settings, name) != new}:
        QueueSettings.objects.filter(pk=settings.pk).update(**changes)
        format.refresh_from_db()  # forgets the settings that it had read
        audit("configure queue", actor=actor, reason=reason, now=now, format=format, **changes)
