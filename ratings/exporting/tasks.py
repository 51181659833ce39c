from datetime import datetime

from ratings.exporting.table_files import forget_table_files
from ratings.jobs.sweeps import sweep


@sweep()
def prune_table_files(now: datetime) -> None:
    forget_table_files(now)
