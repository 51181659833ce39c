"""Tuning in admin: the search as a job, and its winner as a previewed change of rules."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.safestring import mark_safe

from ratings.admin.calibration import calibration_chart
from ratings.admin.confirm import earlier_job, page_of, say_why_it_failed
from ratings.admin.display import in_words
from ratings.admin.resubmission import digest, submission_key
from ratings.admin.rule_changes import ChangeRules, confirm_rules
from ratings.admin.rules_form import rule_label
from ratings.engine.moments import BEGINNING
from ratings.formats.typed_rules import with_settings
from ratings.jobs.functions import job_function
from ratings.jobs.progress import note_progress
from ratings.jobs.waiting import wait_briefly
from ratings.models import Format, Job, Participant
from ratings.tuning.formats import tune_format
from ratings.tuning.proposal import Tuning

#: A history with more participants than this takes over a second to search.
_QUICK_SEATS = 600


@job_function("tune")
def tune(job: Job, *, format_id: int) -> dict[str, str]:
    format = Format.objects.get(pk=format_id)
    tuning = tune_format(format, partial(note_progress, job))
    offer = QueryDict(mutable=True)
    offer.setlist("set", tuning.best.settings if tuning.best else [])
    rules = digest(format.rule_history)
    return {"report": _report(tuning, format), "offer": offer.urlencode(), "rules": rules}


def tuning_page(request: HttpRequest, format: Format) -> HttpResponse:
    if earlier := earlier_job(request):
        return page_of(earlier)
    first = format.matches.filter(ended_at__gte=BEGINNING).values_list("pk", flat=True)
    seats = Participant.objects.filter(match__in=list(first[: _QUICK_SEATS + 1])).count()
    job = tune.enqueue(
        {"format_id": format.pk},
        actor=request.user,
        permissions=["ratings.change_format"],
        is_long=seats > _QUICK_SEATS,
        title=f"Tune {format}",
        key=submission_key(request),
    )
    finished = wait_briefly(job)
    return show_tuning(request, finished) if finished else page_of(job)


def show_tuning(request: HttpRequest, job: Job) -> HttpResponse:
    if not job.outcome:
        say_why_it_failed(request, job)
        return redirect("admin:ratings_format_changelist")
    format = get_object_or_404(Format, pk=job.arguments["format_id"])
    context = {
        **admin.site.each_context(request),
        "opts": format._meta,
        "title": job.title,
        "url": reverse("admin:ratings_format_tune", args=[format.pk]),
        "report": mark_safe(job.outcome["report"]),
        "offer": job.outcome["offer"],
        "is_outdated": job.outcome["rules"] != digest(format.rule_history),
    }
    return TemplateResponse(request, "admin/tuning.html", context)


def offer_page(model_admin: admin.ModelAdmin, request: HttpRequest, format: Format) -> HttpResponse:
    def change(data: dict[str, Any]) -> ChangeRules:
        tuned = with_settings(format.rules, request.GET.getlist("set"))
        return ChangeRules(format=format, values=tuned.unlike(format.rules))

    title = f"Use the tuned rules in {format}"
    intro = "They apply from the beginning, so every match is rated again."
    return confirm_rules(model_admin, request, format, change=change, title=title, intro=intro)


def _report(tuning: Tuning, format: Format) -> str:
    best, today = tuning.best, format.rules.model_dump(mode="json", exclude_none=True)
    scores = {"Today's rules": tuning.current} | ({"Tuned": best.score} if best else {})
    changes = best.changes if best else {}
    context = {
        "tuning": tuning,
        "scores": scores.items(),
        "changes": [
            (rule_label(key), in_words(today[key]), in_words(value))
            for key, value in changes.items()
        ],
        "chart": calibration_chart({name: score.calibration for name, score in scores.items()}),
    }
    return render_to_string("admin/tuning_report.html", context)
