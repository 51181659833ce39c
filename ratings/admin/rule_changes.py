"""Confirming a change of rules, whether staff typed it or tuning found it."""

from collections.abc import Callable
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html_join

from ratings.admin.confirm import confirm, signed_by
from ratings.admin.display import grid, in_words
from ratings.corrections.impact import Impact
from ratings.corrections.rules import change_rules, preview_rules
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.engine.rules import Rules
from ratings.models import Format

#: From a form's data and the time: the new rules, and their start or None for the beginning.
Choice = Callable[[dict[str, Any], datetime], tuple[Rules, datetime | None]]


def confirm_rules(
    model_admin: admin.ModelAdmin, request: HttpRequest, format: Format, chosen: Choice, **page: Any
) -> HttpResponse:
    now = timezone.now()

    def preview(data: dict[str, Any]) -> str:
        rules, since = chosen(data, now)
        moment = to_moment(since) if since else BEGINNING + 1
        differences = rules.unlike(format.rules).items()
        new_values = grid(["Rule", "New value"], ((k, in_words(v)) for k, v in differences))
        sections = {"What differs from today": new_values}
        if format.rulebook.eras[-1].starts >= moment:
            sections["These later changes are replaced"] = changes_after(format, moment)
        section = '<section class="preview"><h2>{}</h2>{}</section>'
        return format_html_join("", section, sections.items())

    def impacts(data: dict[str, Any]) -> list[Impact]:
        rules, since = chosen(data, now)
        return [preview_rules(format=format, rules=rules, since=since, now=now)]

    def apply(data: dict[str, Any]) -> str:
        rules, since = chosen(data, now)
        signature: dict[str, Any] = signed_by(request, data) | {"now": now}
        change_rules(format=format, rules=rules, since=since, **signature)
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


def changes_after(format: Format, moment: Moment) -> str:
    rows = (
        (to_datetime(era.starts), in_words(era.rules.unlike(earlier.rules)) or "Nothing")
        for earlier, era in pairwise(format.rulebook.eras)
        if era.starts >= moment
    )
    return grid(["From", "What changes"], rows)
