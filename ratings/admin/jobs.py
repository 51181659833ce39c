"""Each member of staff's own jobs: their progress, and then their outcome."""

from copy import copy
from typing import Any

from django.contrib import admin, messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.safestring import mark_safe

from ratings.admin.base import ReadOnlyAdmin
from ratings.jobs.progress import percent_done
from ratings.jobs.requests import ask_again
from ratings.jobs.running import cancel_job
from ratings.models import Job, Settlement

_REFRESH_SECONDS = "2"


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["title", "state", "created_at", "finished_at"]
    ordering = ["-id"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return super().get_queryset(request).filter(user=request.user.pk)

    def state(self, job: Job) -> str:
        if not job.finished_at:
            return "Running" if job.attempts else "Waiting for a worker"
        if job.is_change:
            is_applied = job.has_acted or "redirect" in (job.outcome or {})
            return "Applied" if is_applied else "Not applied"
        return "Ready" if job.outcome else "Failed"

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not (job := self.get_object(request, object_id)):
            messages.info(request, "That job is gone. Jobs are kept for a day.")
            return redirect("admin:ratings_job_changelist")
        if job.finished_at:
            return _outcome_of(job, request)
        if request.method == "POST":
            if cancel_job(job):
                messages.success(request, "The job is cancelled, and nothing was changed.")
                return redirect("admin:ratings_job_changelist")
            messages.warning(request, "It has begun, and can no longer be cancelled.")
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": job.title,
            "job": job,
            "state": self.state(job),
            "percent": percent_done(job),
            "replays": _replays() if job.is_change and job.attempts else [],
        }
        headers = {"Refresh": _REFRESH_SECONDS}
        return TemplateResponse(request, "admin/job.html", context, headers=headers)


def _replays() -> QuerySet:
    running = Settlement.objects.filter(to_replay__gt=0).select_related("format__game")
    return running.annotate(percent=100 * F("replayed") / F("to_replay"))


def _outcome_of(job: Job, request: HttpRequest) -> HttpResponse:
    for level, html in job.messages:
        messages.add_message(request, level, mark_safe(html))
    if job.outcome is None:
        stored = "The audit log shows what was stored." if job.has_acted else "Nothing was changed."
        messages.warning(request, f"“{job.title}” could not be finished. {stored}")
        return redirect("admin:ratings_job_changelist")
    if "redirect" in job.outcome:
        return redirect(job.outcome["redirect"])
    return ask_again(job, copy(request))
