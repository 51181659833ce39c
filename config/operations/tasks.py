from datetime import datetime

from django.core.management import call_command

from config.operations.health import record_tick
from ratings.jobs.sweeps import sweep


@sweep()
def tick(now: datetime) -> None:
    record_tick(now)


@sweep()
def prune_sessions(now: datetime) -> None:
    call_command("clearsessions")
