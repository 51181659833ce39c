"""Standing in for the workers that run jobs."""

from ratings.jobs import waiting
from ratings.jobs.tasks import run_changes, run_previews


def run_jobs():
    run_previews()
    run_changes()


def leave_jobs_to_workers(monkeypatch):
    """As if every job took longer than a request waits."""
    monkeypatch.setattr(waiting, "start_here", lambda pk: None)
    monkeypatch.setattr(waiting, "WAIT_SECONDS", 0)
