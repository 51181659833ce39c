from datetime import datetime

from django.utils import timezone

from ratings.jobs.functions import job_function
from ratings.jobs.sweeps import sweep
from ratings.models import Job
from seasons.closing import close_due_seasons, close_season
from seasons.models import Season
from seasons.schedule import schedule_repeats
from seasons.staleness import compare_doubted_snapshots
from seasons.strengths import fit_due_scopes


@job_function("close season for a server", is_change=True)
def close_for_a_server(job: Job, *, season_id: int, reason: str) -> None:
    season = Season.objects.get(pk=season_id)
    if not season.closed_at:
        close_season(season, now=timezone.now(), actor=job.actor, reason=reason)


@sweep(lock="seasons")
def turn_seasons(now: datetime) -> None:
    """Schedule the repeats, close the seasons that are due, and look for stale snapshots."""
    schedule_repeats(now)
    close_due_seasons(now)
    compare_doubted_snapshots()


@sweep(lock="strengths")
def fit_strengths(now: datetime) -> None:
    fit_due_scopes(now)
