"""What the background sweeps share."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from typing import Any

from celery import shared_task
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from ratings import db
from ratings.models.site_lease import current_site

logger = logging.getLogger(__name__)


@contextmanager
def isolated(subject: object) -> Iterator[None]:
    """Log a failure and carry on, so that one broken format does not stop those after it."""
    try:
        yield
    except (InterfaceError, OperationalError):
        raise  # the others would fare no better
    except Exception:
        logger.exception(
            "A sweep failed on %s %s", type(subject).__name__, getattr(subject, "pk", subject)
        )


def sweep(lock: str = "") -> Callable[[Callable[[datetime], object]], Any]:
    """Make a task of a function of the time. While one run holds the `lock`, others do nothing."""

    def as_task(work: Callable[[datetime], object]) -> Any:
        def run(now: datetime | None = None) -> None:
            with db.lock(lock, wait_seconds=0) if lock else nullcontext(True) as won:
                if won:
                    with timezone.override(current_site().zone):
                        work(now or timezone.now())

        run.__name__, run.__module__ = work.__name__, work.__module__
        return shared_task(name=f"{work.__module__}.{work.__name__}")(run)

    return as_task
