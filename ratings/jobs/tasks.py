"""The workers' sweeps over jobs. There are two, so that a change never waits for a preview."""

from datetime import datetime

from ratings.jobs.running import forget_old_jobs, run_waiting_jobs
from ratings.jobs.sweeps import sweep


@sweep(lock="jobs-that-change")
def run_changes(now: datetime) -> None:
    run_waiting_jobs(changes=True)


@sweep(lock="jobs-that-look")
def run_previews(now: datetime) -> None:
    run_waiting_jobs(changes=False)


@sweep()
def prune_jobs(now: datetime) -> None:
    forget_old_jobs(now)
