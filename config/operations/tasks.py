from datetime import datetime

from django.core.management import call_command
from django.utils import timezone

from config.operations.automatic_backups import back_up_if_due, back_up_now
from config.operations.health import record_tick
from ratings.jobs.functions import job_function
from ratings.jobs.sweeps import sweep
from ratings.messages.refusals import Refusal
from ratings.models import Job


@sweep()
def tick(now: datetime) -> None:
    record_tick(now)


@sweep(lock="daily-backup")
def back_up(now: datetime) -> None:
    back_up_if_due(now)


@job_function("back up")
def back_up_on_request(job: Job) -> None:
    if cause := back_up_now("manual", timezone.now()):
        raise Refusal("backup_failed", "No backup was made. {cause}", cause=cause)


@sweep()
def prune_sessions(now: datetime) -> None:
    call_command("clearsessions")
