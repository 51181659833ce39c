from datetime import datetime

from ratings.importing.uploads import forget_old_uploads
from ratings.jobs.sweeps import sweep


@sweep()
def prune_uploads(now: datetime) -> None:
    forget_old_uploads(now)
