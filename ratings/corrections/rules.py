"""Changing a format's rules from a date, or from the beginning."""

from datetime import datetime

from django.db import transaction

from ratings.audit import audit
from ratings.corrections.impact import Impact, compare, impact_of
from ratings.dirty_marks import mark_dirty
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.errors import Refusal
from ratings.models import Cause, Format
from ratings.settling.preview import WhatIf, play_both_ways


@transaction.atomic
def change_rules(
    *, format: Format, rules: Rules, since: datetime | None, actor: str, reason: str, now: datetime
) -> None:
    """Put `rules` in force from `since`, or from the beginning, in place of any later ones."""
    stored = Format.objects.select_for_update(no_key=True).get(pk=format.pk)
    replaced = [era for era in stored.rulebook.eras if era.ends > _moment(since)]
    format.set_rulebook(_new_rulebook(stored, rules, _moment(since), to_moment(now)))
    format.save(update_fields=["rule_history"])
    mark_dirty(format.pk, _moment(since), Cause.RULES, now)
    audit(
        "change rules",
        actor=actor,
        reason=reason,
        now=now,
        format=format,
        since=since.isoformat() if since else "the beginning",
        before={
            to_datetime(era.starts).isoformat() if era.starts > BEGINNING else "the beginning": (
                era.rules.unlike(rules)
            )
            for era in replaced
        },
        after={key: value for era in replaced for key, value in rules.unlike(era.rules).items()},
    )


def preview_rules(*, format: Format, rules: Rules, since: datetime | None, now: datetime) -> Impact:
    """The forecasts try `rules` on the whole history, whenever they would really begin."""
    rulebook = _new_rulebook(format, rules, _moment(since), to_moment(now))
    throughout = WhatIf(
        format.pk, BEGINNING, rulebook=Rulebook([(BEGINNING, rules)]) if since else rulebook
    )
    actual, changed = play_both_ways(throughout)
    if since is None:
        impact = compare(format, actual.replay, changed.replay, now)
    else:
        # Decay also reaches players whose last match was before the change.
        decays = since <= now and (rulebook.has_decay or format.rulebook.has_decay)
        start = BEGINNING if decays else to_moment(since)
        impact = impact_of(format, WhatIf(format.pk, start, rulebook=rulebook), now)
    return impact._replace(forecasts=(actual.forecasts, changed.forecasts))


def _moment(since: datetime | None) -> Moment:
    return to_moment(since) if since else BEGINNING


def _new_rulebook(format: Format, rules: Rules, since: Moment, now: Moment) -> Rulebook:
    rulebook = format.rulebook.changed(rules, since)
    if len({era.rules.system for era in rulebook.eras}) > 1:
        raise Refusal("The rating system can change only from the beginning.", field="since")
    in_play = format.matches.filter(ended_at__isnull=False).exists()
    if not rules.decay_enabled or since > now or not in_play:
        return rulebook
    if not format.rulebook.at(now).decay_enabled:
        message = (
            "This format is in play, so decay must start at a future date that players can see."
        )
        raise Refusal(message, field="since")
    # Nor may a backdated change carry decay into a time that had none.
    for starts, ends, earlier in format.rulebook.eras:
        if ends > since and starts <= now:
            same = rules.replace(decay_enabled=earlier.decay_enabled)
            rulebook = rulebook.changed(same, max(starts, since))
    return rulebook
