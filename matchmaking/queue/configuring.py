"""Staff's changes to a format's queue."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.forms import model_to_dict

from matchmaking.models import QueueSettings
from matchmaking.queue.terms import attribute_waits, role_counts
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
    _check_terms(format, QueueSettings(**model_to_dict(settings, exclude=["format"]) | values))
    if changes := {name: new for name, new in values.items() if getattr(settings, name) != new}:
        QueueSettings.objects.filter(pk=settings.pk).update(**changes)
        format.refresh_from_db()  # forgets the settings that it had read
        audit("configure queue", actor=actor, reason=reason, now=now, format=format, **changes)


def _check_terms(format: Format, settings: QueueSettings) -> None:
    rules, shape = format.rules, settings.shape_under(format.rules)
    if (seats := sum(role_counts(settings.roles).values())) > shape.team_size:
        raise Refusal(
            "roles_exceed_side",
            "These roles need {seats} seats, and a side has {size}.",
            seats=seats,
            size=shape.team_size,
            field="roles",
        )
    if both := settings.equal_attribute_names & {*attribute_waits(settings.overlapping_attributes)}:
        raise Refusal(
            "attribute_has_two_rules",
            "{name!r} must already be equal.",
            name=min(both),
            field="overlapping_attributes",
        )
    if settings.short_seconds is not None and shape == settings.shortfall_under(rules).least:
        raise Refusal(
            "rules_allow_no_short_start",
            "The rules allow no smaller match. First give them a range of sides or of team size.",
            field="short_seconds",
        )
    if settings.bot_seconds is not None and rules.run_by != "server":
        raise Refusal(
            "bots_need_a_server",
            "Only a game's server can add bots, and members run these matches.",
            field="bot_seconds",
        )
