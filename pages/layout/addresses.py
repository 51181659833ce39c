"""Reading the parameters in a page's query string."""

from datetime import datetime

from django.http import HttpRequest, QueryDict
from django.utils.http import url_has_allowed_host_and_scheme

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


def next_address(sent: QueryDict, otherwise: str) -> str:
    """Where a form asks to go afterwards, if that is a path on this site."""
    asked = sent.get("next", "")
    is_ours = asked.startswith("/") and url_has_allowed_host_and_scheme(asked, allowed_hosts=None)
    return asked if is_ours and asked.isprintable() else otherwise
