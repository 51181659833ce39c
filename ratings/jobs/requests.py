"""A view's long work, done now if it is quick and by a worker if not.

A job is the request itself. The worker makes it again, as the same user, so the view checks their
permissions and its form afresh, and this time does the work. When they come for the outcome, the
view runs once more, and only shows it.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import resolve
from django.utils import timezone

from ratings.jobs.patience import OutOfPatience, patience
from ratings.jobs.progress import note_progress
from ratings.models import Job
from ratings.settling.settle import OnProgress

#: What the work found, as JSON holds it. With a `redirect`, the view is not asked to show it.
Outcome = dict[str, Any]


def now_or_as_job(
    request: HttpRequest,
    *,
    title: str,
    work: Callable[[], Outcome],
    show: Callable[[Outcome], HttpResponse],
    is_change: bool = False,
    is_slow: bool = False,
) -> HttpResponse:
    """Show what `work` found, or a job's progress. What `is_slow` is not even begun here."""

    def respond(outcome: Outcome) -> HttpResponse:
        return redirect(outcome["redirect"]) if "redirect" in outcome else show(outcome)

    if job := job_of(request):
        if job.finished_at:
            return respond(job.outcome)
        job.outcome = work()
        return HttpResponse()
    if waiting := jobs_for(request).filter(finished_at=None).first():
        return page_of(waiting)
    outcome = None
    if not is_slow:
        with suppress(OutOfPatience), patience(is_change=is_change):
            outcome = work()
    if outcome is not None:
        return respond(outcome)
    asked = {**_as_stored(request), "created_at": timezone.now()}
    return page_of(Job.objects.create(title=title, is_change=is_change, **asked))


def job_of(request: HttpRequest) -> Job | None:
    """The job for which this request is being made again."""
    return getattr(request, "job", None)


def jobs_for(request: HttpRequest) -> Any:
    """Those that this very request has started before."""
    return Job.objects.filter(**_as_stored(request))


def progress_for(request: HttpRequest) -> OnProgress | None:
    """Pass it to work that can say how far it has got."""
    job = job_of(request)
    return partial(note_progress, job) if job else None


def page_of(job: Job) -> HttpResponse:
    return redirect("admin:ratings_job_change", job.pk)


def ask_again(job: Job, request: Any) -> HttpResponse:
    """Turn `request`, which has its user already, into the job's, and have its view answer."""
    request.job = job
    request.method = "GET" if job.form is None else "POST"
    request.path = request.path_info = job.path
    request.META = request.META | {"QUERY_STRING": job.query}
    request.GET, request.POST = QueryDict(job.query), QueryDict(job.form)
    request.csrf_processing_done = True  # when it first came
    view = request.resolver_match = resolve(job.path)
    return view.func(request, *view.args, **view.kwargs)


def _as_stored(request: HttpRequest) -> dict[str, Any]:
    return {
        "user": request.user,
        "path": request.path_info,
        "query": request.GET.urlencode(),
        "form": request.POST.urlencode() if request.method == "POST" else None,
    }
