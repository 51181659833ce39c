"""Changing some of a format's rules from a date, or from the beginning."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from ratings.corrections.impact import Impact, compare, impact_of
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.engine.rulebook import Era, Rulebook
from ratings.engine.rules import Rules
from ratings.formats.typed_rules import with_changes
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import mark_dirty
from ratings.messages.refusals import Refusal
from ratings.models import Cause, Format
from ratings.settling.preview import WhatIf, play_both_ways


class Difference(NamedTuple):
    """The values that a change alters in one era, as they were and as they become."""

    starts: Moment
    before: dict[str, Any]
    after: dict[str, Any]


@transaction.atomic
def change_rules(
    *,
    format: Format,
    values: Mapping[str, Any],
    since: datetime | None,
    actor: str,
    reason: str,
    now: datetime,
) -> None:
    """Put `values` in force from `since`, or from the beginning. Other rules keep their dates."""
    stored = Format.objects.select_for_update(no_key=True).get(pk=format.pk)
    changes = list(differences(stored.rulebook, values, since))
    format.set_rulebook(_new_rulebook(stored, values, since, now))
    format.save(update_fields=["rule_history"])
    mark_dirty(format.pk, moment_of(since), Cause.RULES, now)
    audit(
        "change rules",
        actor=actor,
        reason=reason,
        now=now,
        format=format,
        since=_in_audit(moment_of(since)),
        before={_in_audit(change.starts): change.before for change in changes},
        after={key: value for change in changes for key, value in change.after.items()},
    )


def differences(
    rulebook: Rulebook, values: Mapping[str, Any], since: datetime | None
) -> Iterator[Difference]:
    """Each era that the change reaches is compared with its own rules."""
    for era in rulebook.eras_from(moment_of(since)):
        rules = edited(era, values)
        if after := rules.unlike(era.rules):
            yield Difference(era.starts, era.rules.unlike(rules), after)


def edited(era: Era, values: Mapping[str, Any]) -> Rules:
    try:
        return with_changes(era.rules, values)
    except Refusal as refusal:
        if era.starts == BEGINNING:
            raise Refusal(
                "clashes_with_first_rules",
                "With the other rules in force at the beginning: {cause}",
                cause=refusal.message,
            ) from None
        raise Refusal(
            "clashes_with_dated_rules",
            "With the other rules in force on {date}: {cause}",
            date=f"{timezone.localtime(to_datetime(era.starts)):%d %b %Y}",
            cause=refusal.message,
        ) from None


def preview_rules(
    *, format: Format, values: Mapping[str, Any], since: datetime | None, now: datetime
) -> Impact:
    """The forecasts try `values` on the whole history, whenever they would really begin."""
    rulebook = _new_rulebook(format, values, since, now)
    # They need not agree with the rules of earlier eras, so those are not validated again.
    checked = {key: getattr(rulebook.at(moment_of(since)), key) for key in values}
    throughout = format.rulebook.changed(BEGINNING, lambda e: e.rules.model_copy(update=checked))
    actual, changed = play_both_ways(WhatIf(format.pk, BEGINNING, rulebook=throughout))
    if since is None:
        impact = compare(format, actual.replay, changed.replay, now)
    else:
        # Decay also reaches players whose last match was before the change.
        decays = since <= now and (rulebook.has_decay or format.rulebook.has_decay)
        start = BEGINNING if decays else to_moment(since)
        impact = impact_of(format, WhatIf(format.pk, start, rulebook=rulebook), now)
    return impact._replace(forecasts=(actual.forecasts, changed.forecasts))


def moment_of(since: datetime | None) -> Moment:
    return to_moment(since) if since else BEGINNING


def _in_audit(moment: Moment) -> str:
    return to_datetime(moment).isoformat() if moment > BEGINNING else "the beginning"


def _new_rulebook(
    format: Format, values: Mapping[str, Any], since: datetime | None, now: datetime
) -> Rulebook:
    rulebook = format.rulebook.changed(moment_of(since), lambda era: edited(era, values))
    if len({era.rules.system for era in rulebook.eras}) > 1:
        raise Refusal(
            "system_change_is_dated",
            "The rating system can change only from the beginning.",
            field="since",
        )
    backdates_decay = any(
        change.starts <= to_moment(now) and change.after.get("decay_enabled")
        for change in differences(format.rulebook, values, since)
    )
    if backdates_decay and format.matches.filter(ended_at__gte=BEGINNING).exists():
        raise Refusal(
            "decay_backdated",
            "This format is in play, so decay must start at a future date that players can see.",
            field="since",
        )
    return rulebook
