"""Reading a page's address."""

from datetime import datetime

from django.http import HttpRequest

from ratings.matches.schema import read_time


def whole_number(request: HttpRequest, name: str) -> int | None:
    """A parameter of the address. Nonsense is the same as none."""
    try:
        return int(request.GET[name])
    except (KeyError, ValueError):
        return None


def time_asked(request: HttpRequest, name: str) -> datetime | None:
    try:
        return read_time(request.GET[name])
    except (KeyError, ValueError):
        return None
