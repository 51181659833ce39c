"""Estimating whether rating will take so long that a job should go straight to a worker."""

from collections.abc import Iterable
from datetime import datetime

from ratings.engine.moments import FOREVER, to_moment
from ratings.journal.dirty_marks import read_marks
from ratings.models import Format, Match
from ratings.settling import log
from ratings.settling.settle import ladder_lock


def is_long_to_rate(formats: Iterable[Format], since: datetime | None = None) -> bool:
    """Whether any format is busy, or has many matches that wait or that ended from `since`."""
    for format in formats:
        with ladder_lock(format, wait_seconds=0) as is_free:
            if not is_free:
                return True
        moments = [mark.since for mark in read_marks(format.pk)]
        earliest = min([*moments, to_moment(since) if since else FOREVER])
        if Match.objects.filter(format=format, ended_at__gte=earliest)[log.PAGE_SIZE :].exists():
            return True
    return False
