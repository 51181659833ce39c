"""Keeping Python's garbage collector from slowing a replay down."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_IN_A_PAGE = 500_000  # with room to spare, for teams in a season


@contextmanager
def sparing_pages_from_collection() -> Iterator[None]:
    """Collect garbage less often while pages of the log are replayed.

    Their rows form no cycles and are soon freed, yet examining them takes a tenth of the time."""
    usual, *_ = gc.get_threshold()
    if usual >= _OBJECTS_IN_A_PAGE:  # another thread's replay will put it back
        yield
        return
    gc.set_threshold(_OBJECTS_IN_A_PAGE)
    try:
        yield
    finally:
        gc.set_threshold(usual)
