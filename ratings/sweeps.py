"""What the background sweeps share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError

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
