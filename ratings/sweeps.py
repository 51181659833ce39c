"""What the periodic sweeps share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)


@contextmanager
def isolated(subject: object) -> Iterator[None]:
    """Log a failure and carry on, so that one subject cannot hold up those after it."""
    try:
        yield
    except Exception:
        logger.exception("A sweep failed for %s.", subject)
