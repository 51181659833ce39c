from datetime import datetime

from ratings.jobs.sweeps import sweep
from seasons.closing import close_due_seasons
from seasons.schedule import schedule_repeats
from seasons.staleness import compare_doubted_snapshots
from seasons.strengths import fit_due_scopes


@sweep(lock="seasons")
def turn_seasons(now: datetime) -> None:
    """Schedule the repeats, close the seasons that are due, and look for stale snapshots."""
    schedule_repeats(now)
    close_due_seasons(now)
    compare_doubted_snapshots()


@sweep(lock="strengths")
def fit_strengths(now: datetime) -> None:
    fit_due_scopes(now)
