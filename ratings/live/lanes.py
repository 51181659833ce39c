"""Lanes keep slow requests from holding up quick ones: in `serve`, each has threads of its own.

A view runs in the general lane unless it is marked with `in_lane`. Other servers ignore the mark.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import TypeVar

View = TypeVar("View", bound=Callable)


class Lane(Enum):
    GENERAL = auto()
    HEALTH = auto()
    #: For views that read a few rows at most, write nothing, take no lock, and defer other work.
    QUICK = auto()
    # These do the work that views have deferred.
    RESULTS = auto()
    READS = auto()
    FILES = auto()


def in_lane(lane: Lane) -> Callable[[View], View]:
    """Mark a view. On an endpoint of the API, it goes below the router's decorator."""

    def mark(view: View) -> View:
        view.lane = lane  # type: ignore[attr-defined]
        return view

    return mark


def lane_of(view: Callable | None) -> Lane:
    return getattr(view, "lane", Lane.GENERAL)
