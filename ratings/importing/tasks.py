from datetime import datetime

from ratings.importing.uploads import forget_old_uploads, run_waiting_uploads
from ratings.jobs.sweeps import sweep


@sweep()
def run_uploads(now: datetime) -> None:
    run_waiting_uploads(now)


@sweep()
def prune_uploads(now: datetime) -> None:
    forget_old_uploads(now)
