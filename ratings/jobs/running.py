"""The worker's side of a job. One that a dead worker left is still waiting."""

import logging
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import Http404, HttpRequest
from django.utils import timezone
from django.utils.html import conditional_escape

from ratings.corrections.redaction import Redaction
from ratings.jobs.progress import forget_progress
from ratings.jobs.requests import ask_again
from ratings.journal.signals import player_anonymised
from ratings.models import AuditEntry, Job

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(hours=24)
#: A job that brings its worker down is not tried for ever.
MAX_ATTEMPTS = 3

_running: ContextVar[Job | None] = ContextVar("job", default=None)


class _Messages(list):
    """Stands in for a browser's store of messages."""

    def add(self, level: int, message: str, extra_tags: str = "") -> None:
        self.append([level, conditional_escape(message)])


def run_waiting_jobs(*, changes: bool) -> None:
    """In the order that they were asked for. Call it under a lock."""
    waiting = Job.objects.filter(finished_at=None, is_change=changes).order_by("pk")
    while job := waiting.first():
        if Job.objects.filter(pk=job.pk).update(attempts=F("attempts") + 1):  # unless cancelled
            _run(job)


def cancel_job(job: Job) -> bool:
    """False if a worker has taken it."""
    return bool(Job.objects.filter(pk=job.pk, attempts=0).delete()[0])


def forget_old_jobs(now: datetime) -> None:
    Job.objects.filter(finished_at__lt=now - KEPT_FOR).delete()


def _run(job: Job) -> None:
    said = _Messages()
    if job.attempts >= MAX_ATTEMPTS:
        said.add(messages.ERROR, "The worker stopped each time that it took this job.")
    elif job.user and job.user.is_active:
        request: Any = HttpRequest()
        request.user, request._messages = job.user, said
        token = _running.set(job)
        try:
            ask_again(job, request)
        except (PermissionDenied, Http404):
            said.add(messages.ERROR, "It is gone, or you may no longer do this.")
        except (InterfaceError, OperationalError):
            raise  # the next sweep tries again
        except Exception:
            logger.exception("Job %s failed", job.pk)
            said.add(messages.ERROR, "Something went wrong. The server's log has the cause.")
        finally:
            _running.reset(token)
    forget_progress(job)
    Job.objects.filter(pk=job.pk).update(
        finished_at=timezone.now(), outcome=job.outcome, messages=said
    )


@receiver(post_save, sender=AuditEntry)
def _note_that_it_acted(**_: Any) -> None:
    """Every change is audited in its own transaction, so this commits if and only if it does."""
    if job := _running.get():
        Job.objects.filter(pk=job.pk).update(has_acted=True)


@receiver(player_anonymised)
def _forget_names(redaction: Redaction, **_: Any) -> None:
    """Any job's title, reason or preview may name the player."""
    Job.objects.filter(finished_at__isnull=False).delete()
    redaction.apply(Job.objects.all(), "title")
    in_forms = redaction.without_numbers()  # which may be the keys of rows
    for pk, form, query in Job.objects.values_list("pk", "form", "query"):
        Job.objects.filter(pk=pk).update(
            form=form and _redacted(form, in_forms), query=_redacted(query, in_forms)
        )
    if job := _running.get():
        Job.objects.filter(pk=job.pk).update(form="", query="")


def _redacted(encoded: str, redaction: Redaction) -> str:
    fields = parse_qsl(encoded, keep_blank_values=True)
    return urlencode([(name, redaction.of_text(value)) for name, value in fields])
