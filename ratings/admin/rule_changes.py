"""Confirming a change of rules, whether staff typed it or tuning found it."""

from datetime import datetime
from itertools import pairwise
from typing import Any, Literal

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from ratings.admin.changes import AuditArguments, PreviewedAction, Stored, When
from ratings.admin.confirm import confirm_change
from ratings.admin.display import grid, in_words, what_changes
from ratings.admin.rules_form import rule_label
from ratings.corrections.impact import Impact
from ratings.corrections.rules import change_rules, differences, preview_rules
from ratings.engine.moments import BEGINNING, to_datetime, to_moment
from ratings.messages.refusals import Refusal
from ratings.models import Format

#: A preview replays the whole history twice, which for more matches than this takes seconds.
_QUICK_MATCHES = 50_000


class ChangeRules(PreviewedAction):
    name = "change rules"
    format: Stored[Format]
    values: dict[str, Any]
    #: None is the beginning, and "now" is the moment at which the change is applied.
    since: When | Literal["now"] | None = None

    def subject(self) -> object:
        return self.format.rule_history

    def preview(self, now: datetime) -> str:
        names = {BEGINNING: "The beginning", to_moment(now): "Now"}
        rows = []
        last_listed: dict[str, tuple[str, str]] = {}
        for era in differences(self.format.rulebook, self.values, self._since(now)):
            starts = names.get(era.starts) or to_datetime(era.starts)
            for key, value in era.after.items():
                edit = in_words(era.before[key]), in_words(value)
                if last_listed.get(key) != edit:
                    last_listed[key] = edit
                    rows.append((starts, rule_label(key), *edit))
        if not rows:
            raise Refusal(
                "changes_no_rule",
                "That changes nothing. Edit a value that should differ from that date.",
            )
        return what_changes(["From", "Rule"], rows)

    def impacts(self, now: datetime) -> list[Impact]:
        since = self._since(now)
        return [preview_rules(format=self.format, values=self.values, since=since, now=now)]

    def is_long(self, *, is_applying: bool) -> bool:
        matches = self.format.matches.filter(ended_at__gte=BEGINNING)
        return not is_applying and matches.order_by()[_QUICK_MATCHES:].exists()

    def apply(self, signed: AuditArguments) -> str:
        since = self._since(signed["now"])
        change_rules(format=self.format, values=self.values, since=since, **signed)
        return "The rules are changed, and the ratings are being recalculated."

    def _since(self, now: datetime) -> datetime | None:
        return now if self.since == "now" else self.since


def confirm_rules(
    model_admin: admin.ModelAdmin, request: HttpRequest, format: Format, **options: Any
) -> HttpResponse:
    return confirm_change(
        model_admin,
        request,
        subject=format.rule_history,
        permissions=["ratings.change_format"],
        **options,
    )


def dated_changes(format: Format) -> str:
    rows = (
        (to_datetime(era.starts), _changes_in_words(era.rules.unlike(earlier.rules)))
        for earlier, era in pairwise(format.rulebook.eras)
    )
    return grid(["From", "What changes"], rows)


def _changes_in_words(values: dict[str, Any]) -> str:
    return in_words({rule_label(key): value for key, value in values.items()}) or "Nothing"
