"""Time as whole microseconds since 1970, which compares exactly and costs nothing to parse."""

from datetime import UTC, datetime, timedelta
from typing import TypeAlias

Moment: TypeAlias = int

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR

# Outside every real date, and still inside a 64-bit column.
BEGINNING: Moment = -(2**62)
FOREVER: Moment = 2**62

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_moment(when: datetime) -> Moment:
    return (when - _EPOCH) // _MICROSECOND


def to_datetime(moment: Moment) -> datetime:
    return _EPOCH + moment * _MICROSECOND
