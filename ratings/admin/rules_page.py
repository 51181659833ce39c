"""The page on which staff edit a format's rules, and the values that it can open with."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import dateformat, timezone
from django.utils.html import format_html, format_html_join

from ratings.admin.rule_changes import ChangeRules, confirm_rules
from ratings.admin.rules_form import RulesForm
from ratings.engine.moments import BEGINNING, Moment, to_datetime
from ratings.engine.presets import ARENA, NARROW_ARENA, PRESETS
from ratings.engine.rules import Rules
from ratings.models import Format

_WIDER = {"start_deviation": ARENA.start_deviation, "min_deviation": ARENA.min_deviation}


def rules_page(model_admin: admin.ModelAdmin, request: HttpRequest, format: Format) -> HttpResponse:
    def change(data: dict[str, Any]) -> ChangeRules:
        since = "now" if data["applies"] == "now" else data["date"]
        return ChangeRules(format=format, values=data["values"], since=since)

    eras = {str(era.starts): era for era in format.rulebook.eras}
    era = eras.get(request.GET.get("era", ""))
    base = era.rules if era else format.rules
    shown = PRESETS.get(request.GET.get("preset", ""), base)
    if "widen" in request.GET:
        shown = base.replace(**_WIDER)
    if "by-strength" in request.GET:
        shown = base.replace(rank_by="strength")
    presets = format_html_join(", ", '<a href="?preset={0}">{0}</a>', ((p,) for p in PRESETS))
    whose = f"from {_start_in_words(era.starts)}" if era else "in force"
    parts: list[str] = [
        format_html("Edit the rules {}, or start from a preset: {}.", whose, presets)
    ]
    if len(eras) > 1:
        starts = ((key, _start_in_words(each.starts)) for key, each in eras.items())
        links = format_html_join(", ", '<a href="?era={}">{}</a>', starts)
        parts.append(format_html("To move or cancel a change, edit the rules from: {}.", links))
    if shown is base:
        parts.append(arena_offer(format))
    return confirm_rules(
        model_admin,
        request,
        format,
        change=change,
        title=f"Change the rules of {format}",
        intro=format_html_join("", "<p>{}</p>", ((part,) for part in parts if part)),
        form=partial(RulesForm, rulebook=format.rulebook, base=base, shown=shown),
    )


def arena_offer(format: Format) -> str:
    """What the `arena` preset has gained, for a format that was made from an earlier one."""
    latest = format.rulebook.eras[-1].rules
    url = reverse("admin:ratings_format_rules", args=[format.pk])
    offers = filter(None, [_wider_deviations(latest, url), _ranks_by_strength(latest, url)])
    return format_html_join(" ", "{}", ((offer,) for offer in offers))


def _ranks_by_strength(latest: Rules, url: str) -> str:
    is_arena = latest.rate_ai and latest.system == "glicko" and not latest.drift
    if not is_arena or latest.rank_by == "strength":
        return ""
    return format_html(
        "Bots do not improve between games, so a fit of all their games ranks them more truly than "
        'a running rating. <a href="{}?by-strength">Rank by strength instead</a>. Ranks will '
        "change, and ratings will not.",
        url,
    )


def _wider_deviations(latest: Rules, url: str) -> str:
    if any(getattr(latest, key) != value for key, value in NARROW_ARENA.items()):
        return ""
    return format_html(
        "These deviations rate the strongest bots too low, because their wins round to nothing. "
        '<a href="{}?widen">Use {} and {} instead</a>, and apply them from the beginning to '
        "correct today's ratings too. You will see a preview first.",
        url,
        *(f"{key} {value:g}" for key, value in _WIDER.items()),
    )


def _start_in_words(moment: Moment) -> str:
    if moment == BEGINNING:
        return "the beginning"
    return dateformat.format(timezone.localtime(to_datetime(moment)), "j M Y H:i")
