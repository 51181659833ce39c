"""Each member of staff's own jobs: their progress, and then their outcome."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from ratings.admin.base import ReadOnlyAdmin
from ratings.admin.changes import CHANGES, is_outdated
from ratings.admin.confirm import say_why_it_failed, show_outcome
from ratings.admin.tuning import show_tuning, tune
from ratings.jobs.progress import progress_of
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
        return super().get_queryset(request).filter(user=request.user.pk).exclude(title="")

    def state(self, job: Job) -> str:
        if not job.finished_at:
            return "Running" if job.attempts else "Waiting for a worker"
        if job.is_change:
            is_applied = job.has_acted or (job.outcome or {}).get("is_applied")
            return "Applied" if is_applied else "Not applied"
        return "Failed" if job.error else "Ready"

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not (job := self.get_object(request, object_id)):
            messages.info(request, "That job is gone. Jobs are kept for a day.")
            return redirect("admin:ratings_job_changelist")
        if job.finished_at:
            return _outcome_of(request, job)
        if request.method == "POST":
            if cancel_job(job):
                messages.success(request, "The job is cancelled, and nothing was changed.")
                return redirect("admin:ratings_job_changelist")
            messages.warning(request, "It has begun, and can no longer be cancelled.")
        progress = progress_of(job)
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": job.title,
            "job": job,
            "state": self.state(job),
            "percent": progress.percent if progress else None,
            "replays": _replays() if job.is_change and job.attempts else [],
        }
        headers = {"Refresh": _REFRESH_SECONDS}
        return TemplateResponse(request, "admin/job.html", context, headers=headers)


def _replays() -> QuerySet:
    running = Settlement.objects.filter(to_replay__gt=0).select_related("format__game")
    return running.annotate(percent=100 * F("replayed") / F("to_replay"))


def _outcome_of(request: HttpRequest, job: Job) -> HttpResponse:
    if job.error:
        say_why_it_failed(request, job)
    elif not request.user.has_perms(job.permissions):
        raise PermissionDenied
    elif job.name == tune.name:
        return show_tuning(request, job)
    elif job.name in CHANGES:
        if "preview" in job.outcome and is_outdated(job):
            messages.warning(request, "This has changed since its preview. Preview it again.")
            job.outcome = {}
        return show_outcome(request, job)
    else:
        messages.info(request, f"“{job.title}” is finished.")
    return redirect("admin:ratings_job_changelist")
