"""A format's two locks. Whoever takes both takes `replay_lock` first."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from ratings import db
from ratings.models import Format


def rating_lock(format: Format, wait_seconds: float | None = None) -> AbstractContextManager[bool]:
    """For writing standings, and verdicts from any frontier on. A result needs no other."""
    return db.lock(f"ladder-{format.pk}", wait_seconds)


def replay_lock(format: Format, wait_seconds: float | None = None) -> AbstractContextManager[bool]:
    """Held for all of a long replay, which may let go of `rating_lock` in between."""
    return db.lock(f"replay-{format.pk}", wait_seconds)


@contextmanager
def ladder_lock(format: Format, wait_seconds: float | None = None) -> Iterator[bool]:
    """While this is held, the format's ratings stand still. Results are still accepted."""
    with replay_lock(format, wait_seconds) as won:
        if won:
            with rating_lock(format, wait_seconds) as won_both:
                yield won_both
        else:
            yield False
