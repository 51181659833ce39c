"""Figures go to standard output as JSON lines, for the parent process to tabulate."""

import json
import time
from contextlib import contextmanager


def figure(name, value, unit):
    print(json.dumps([name, value, unit]), flush=True)


@contextmanager
def timed(name, items=None, unit="matches/s"):
    """Report the seconds that the block takes, or with `items`, their rate."""
    started = time.perf_counter()
    yield
    seconds = time.perf_counter() - started
    figure(name, *((items / seconds, unit) if items else (seconds, "s")))
