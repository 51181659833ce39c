"""Confirming a change of rules, whether staff typed it or tuning found it."""

from collections.abc import Callable
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html

from ratings.admin.confirm import confirm, signed_by
from ratings.admin.display import grid, in_words
from ratings.corrections.impact import Impact
from ratings.corrections.rules import change_rules, differences, preview_rules
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.messages.refusals import Refusal
from ratings.models import Format

#: From a form's data and the time: the edited values, and their start or None for the beginning.
Choice = Callable[[dict[str, Any], datetime], tuple[dict[str, Any], datetime | None]]


def confirm_rules(
    model_admin: admin.ModelAdmin, request: HttpRequest, format: Format, chosen: Choice, **page: Any
) -> HttpResponse:
    now = timezone.now()

    def start_of(moment: Moment) -> datetime | str:
        names = {BEGINNING: "The beginning", to_moment(now): "Now"}
        return names.get(moment) or to_datetime(moment)

    def preview(data: dict[str, Any]) -> str:
        rows = [
            (start_of(change.starts), key, in_words(change.before[key]), in_words(value))
            for change in differences(format.rulebook, *chosen(data, now))
            for key, value in change.after.items()
        ]
        if not rows:
            raise Refusal("That changes nothing. Edit a value that should differ from that date.")
        table = grid(["From", "Rule", "Was", "Becomes"], rows)
        return format_html('<section class="preview"><h2>What changes</h2>{}</section>', table)

    def impacts(data: dict[str, Any]) -> list[Impact]:
        values, since = chosen(data, now)
        return [preview_rules(format=format, values=values, since=since, now=now)]

    def apply(data: dict[str, Any]) -> str:
        values, since = chosen(data, now)
        signature: dict[str, Any] = signed_by(request, data) | {"now": now}
        change_rules(format=format, values=values, since=since, **signature)
        return "The rules are changed, and the ratings are being recalculated."

    return confirm(
        model_admin,
        request,
        preview=preview,
        impacts=impacts,
        subject=format.rule_history,
        apply=apply,
        **page,
    )


def dated_changes(format: Format) -> str:
    rows = (
        (to_datetime(era.starts), in_words(era.rules.unlike(earlier.rules)) or "Nothing")
        for earlier, era in pairwise(format.rulebook.eras)
    )
    return grid(["From", "What changes"], rows)
