"""Reading the parameters in a page's query string."""

from datetime import datetime

from django.http import HttpRequest

from ratings.matches.schema import read_time


def whole_number(request: HttpRequest, name: str) -> int | None:
    """None if the parameter is missing or is not a whole number."""
    try:
        return int(request.GET[name])
    except (KeyError, ValueError):
        return None


def time_asked(request: HttpRequest, name: str) -> datetime | None:
    try:
        return read_time(request.GET[name])
    except (KeyError, ValueError):
        return None
