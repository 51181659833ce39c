from datetime import datetime

from django.core.management import call_command

from config.operations.automatic_backups import back_up_if_due
from config.operations.health import record_tick
from ratings.jobs.sweeps import sweep


@sweep()
def tick(now: datetime) -> None:
    record_tick(now)


@sweep(lock="daily-backup")
def back_up(now: datetime) -> None:
    back_up_if_due(now)


@sweep()
def prune_sessions(now: datetime) -> None:
    call_command("clearsessions")
