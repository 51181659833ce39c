"""Tuning in admin: the search as a job, and its winner as a previewed change of rules."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils.safestring import mark_safe

from ratings.admin.calibration import calibration_chart
from ratings.admin.display import in_words
from ratings.admin.resubmission import digest
from ratings.admin.rule_changes import confirm_rules
from ratings.formats.typed_rules import with_settings
from ratings.jobs.requests import Outcome, now_or_as_job, progress_for
from ratings.models import Format, Participant
from ratings.tuning.formats import tune_format
from ratings.tuning.proposal import Tuning

#: A history with more participants than this takes over a second to search.
_QUICK_SEATS = 600


def tuning_page(
    model_admin: admin.ModelAdmin, request: HttpRequest, format: Format
) -> HttpResponse:
    title, rules_now = f"Tune {format}", digest(format.rule_history)

    def search() -> Outcome:
        tuning = tune_format(format, progress_for(request))
        offer = QueryDict(mutable=True)
        offer.setlist("set", tuning.best.settings if tuning.best else [])
        return {"report": _report(tuning, format), "offer": offer.urlencode(), "rules": rules_now}

    def show(outcome: Outcome) -> HttpResponse:
        context = {
            **model_admin.admin_site.each_context(request),
            "opts": model_admin.opts,
            "title": title,
            "report": mark_safe(outcome["report"]),
            "offer": outcome["offer"],
            "is_outdated": outcome["rules"] != rules_now,
        }
        return TemplateResponse(request, "admin/tuning.html", context)

    finished = format.matches.filter(ended_at__isnull=False).values_list("pk", flat=True)
    seats = Participant.objects.filter(match__in=list(finished[: _QUICK_SEATS + 1])).count()
    return now_or_as_job(request, title=title, work=search, show=show, is_slow=seats > _QUICK_SEATS)


def offer_page(model_admin: admin.ModelAdmin, request: HttpRequest, format: Format) -> HttpResponse:
    def chosen(data: dict[str, Any], now: datetime) -> tuple[dict[str, Any], None]:
        return with_settings(format.rules, request.GET.getlist("set")).unlike(format.rules), None

    title = f"Use the tuned rules in {format}"
    intro = "They apply from the beginning, so every match is rated again."
    return confirm_rules(model_admin, request, format, chosen, title=title, intro=intro)


def _report(tuning: Tuning, format: Format) -> str:
    best, today = tuning.best, format.rules.model_dump(mode="json", exclude_none=True)
    scores = {"Today's rules": tuning.current} | ({"Tuned": best.score} if best else {})
    changes = best.changes if best else {}
    context = {
        "tuning": tuning,
        "scores": scores.items(),
        "changes": [(key, in_words(today[key]), in_words(value)) for key, value in changes.items()],
        "chart": calibration_chart({name: score.calibration for name, score in scores.items()}),
    }
    return render_to_string("admin/tuning_report.html", context)
