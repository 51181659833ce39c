"""Voiding, restoring and fixing matches."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils.safestring import mark_safe

from ratings.admin.changes import AuditArguments, PreviewedAction, Stored
from ratings.admin.display import rerate, what_changes
from ratings.corrections.fixing import (
    DETAIL_FIELDS,
    SEAT_FIELDS,
    Edit,
    Fix,
    edits_of,
    fix_match,
    preview_fix,
)
from ratings.corrections.impact import Impact
from ratings.corrections.players import formats_played_by
from ratings.corrections.voiding import matches_of, preview_void, void_matches
from ratings.messages.doors import FormDoor
from ratings.models import Format, Match, Player


def all_matches_of(player: Player) -> list[tuple[Format, list[int]]]:
    return [(format, matches_of(player, format)) for format in formats_played_by(player)]


class VoidMatches(PreviewedAction):
    """With `voided` off, it restores them. With a `player`, they are all of that player's."""

    name = "void matches"
    by_format: list[tuple[Stored[Format], list[int]]]
    voided: bool
    player: Stored[Player] | None = None

    def subject(self) -> object:
        by_format = all_matches_of(self.player) if self.player else self.by_format
        keys = sorted(pk for _, some in by_format for pk in some)
        void = Match.objects.filter(pk__among=keys, voided=True).order_by("pk")
        return keys, list(void.values_list("pk", "void_causes"))

    def impacts(self, now: datetime) -> list[Impact]:
        return [preview_void(**each, now=now) for each in self._each_format()]

    def apply(self, signed: AuditArguments) -> str:
        with transaction.atomic():
            done = [void_matches(**each, **signed) for each in self._each_format()]
        changed, notes = sum(one.changed for one in done), "".join(map(str, done))
        rated = rerate(format for format, _ in self.by_format)
        return f"Matches {'voided' if self.voided else 'restored'}: {changed:,}.{notes} {rated}"

    def _each_format(self) -> Iterator[dict[str, Any]]:
        cause = {"voided": self.voided, "because_of": self.player}
        return ({"format": format, "match_ids": keys, **cause} for format, keys in self.by_format)


class FixMatch(PreviewedAction):
    name = "fix match"
    match: Stored[Match]
    fix: Fix

    def subject(self) -> object:
        seats = self.match.participants.order_by("seat").values_list("player", *SEAT_FIELDS)
        fields = "ended_at", "duration", *DETAIL_FIELDS
        return list(seats), [getattr(self.match, field) for field in fields]

    def preview(self, now: datetime) -> str:
        rows = list(map(_edit_in_words, edits_of(match=self.match, fix=self.fix, now=now)))
        return what_changes(["Value"], rows) if rows else mark_safe("<p>Nothing would change.</p>")

    def impacts(self, now: datetime) -> list[Impact]:
        return [preview_fix(match=self.match, fix=self.fix, now=now)]

    def apply(self, signed: AuditArguments) -> str:
        changed = fix_match(match=self.match, fix=self.fix, **signed)
        return f"Fixed. {rerate([self.match.format])}" if changed else "Nothing was changed."


def _edit_in_words(edit: Edit) -> tuple[str, Any, Any]:
    def shown(value: Any) -> Any:
        if isinstance(value, Player):
            return value.name_and_id
        if edit.field in ("advantage", "substitute"):
            return "yes" if value else "no"
        if value in (None, ""):
            return "empty"
        return f"{value:.15g}" if isinstance(value, float) else value

    label = FormDoor().label(edit.field)
    if edit.whose and edit.field != "player":
        label = f"{label} of {edit.whose.name_and_id}"
    return label, shown(edit.before), shown(edit.after)
