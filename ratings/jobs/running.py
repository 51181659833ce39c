"""Running jobs, in a worker or in a web process. One whose process died is simply run again."""

import logging
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from ratings import db
from ratings.jobs.functions import FUNCTIONS
from ratings.jobs.progress import forget_progress
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import AuditEntry, Job
from ratings.models.site_lease import current_site

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(hours=24)
#: A job that brings its worker down is not tried for ever.
MAX_ATTEMPTS = 3
#: On SQLite each lock is a file, so jobs share this many. Two that share one run in turn.
_LOCKS = 1000

_running: ContextVar[int | None] = ContextVar("job", default=None)


def run_job(pk: int) -> None:
    """Does nothing if the job is running elsewhere, is finished or was cancelled."""
    try:
        _attempt(pk)
    except OperationalError as error:
        if not db.is_deadlock(error):
            raise
        # An erasure rewrites every job's row, so it can deadlock with any other change.
        run_job(pk)


def _attempt(pk: int) -> None:
    unfinished = Job.objects.filter(pk=pk, finished_at=None)
    with db.lock(f"job-{pk % _LOCKS}", wait_seconds=0) as won:
        if not (won and unfinished.update(attempts=F("attempts") + 1)):
            return
        job = unfinished.get()
        job.error = _reason_not_to_run(job) or _run_and_return_error(job)
        if job.error and job.name in FUNCTIONS and (on_error := FUNCTIONS[job.name].on_error):
            on_error(job)
        forget_progress(job)
        unfinished.update(finished_at=timezone.now(), outcome=job.outcome, error=job.error)


def run_waiting_jobs(*, changes: bool) -> None:
    """In the order that they were asked for."""
    waiting = Job.objects.filter(finished_at=None, is_change=changes).order_by("pk")
    for pk in list(waiting.values_list("pk", flat=True)):
        run_job(pk)


def cancel_job(job: Job) -> bool:
    """False if it has begun."""
    return bool(Job.objects.filter(pk=job.pk, attempts=0).delete()[0])


def forget_old_jobs(now: datetime) -> None:
    Job.objects.filter(finished_at__lt=now - KEPT_FOR).delete()


def _reason_not_to_run(job: Job) -> str:
    if job.attempts > MAX_ATTEMPTS:
        return "The worker stopped each time that it took this job."
    if job.permissions and not (job.user and job.user.has_perms(job.permissions)):
        return "You may no longer do this."
    return ""


def _run_and_return_error(job: Job) -> str:
    """Set the job's outcome, or return why it has none."""
    token = _running.set(job.pk)
    try:
        with timezone.override(current_site().zone):
            job.outcome = FUNCTIONS[job.name].call(job, **job.arguments)
    except Refusal as refusal:
        return FormDoor().word(refusal.message)
    except ObjectDoesNotExist:
        return "What it was to work on is gone."
    except (InterfaceError, OperationalError):
        raise  # The database is away, so the next sweep tries again.
    except Exception:
        logger.exception("Job %s failed", job.pk)
        return "Something went wrong. The server's log has the cause."
    finally:
        _running.reset(token)
    return ""


@receiver(post_save, sender=AuditEntry)
def _note_that_it_acted(**_: Any) -> None:
    """This shares the transaction of the job's audit entry, so a retry knows that it committed."""
    if pk := _running.get():
        Job.objects.filter(pk=pk).update(has_acted=True)
