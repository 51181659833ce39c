import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_IN_A_PAGE = 500_000  # with room to spare, for teams in a season


@contextmanager
def sparing_pages_from_collection() -> Iterator[None]:
    """A page's rows form no cycles and are soon freed. Walking them costs a tenth of a replay."""
    usual, *_ = gc.get_threshold()
    if usual >= _OBJECTS_IN_A_PAGE:  # another thread's replay will put it back
        yield
        return
    gc.set_threshold(_OBJECTS_IN_A_PAGE)
    try:
        yield
    finally:
        gc.set_threshold(usual)
