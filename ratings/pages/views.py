"""What the views of all pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from ratings.errors import Refusal

View = Callable[..., HttpResponse]


def explains_refusals(view: Callable[..., Any]) -> View:
    """Answer a `Refusal` with a page that gives its cause."""

    @wraps(view)
    def explaining(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except Refusal as refusal:
            template = "404.html" if refusal.status == 404 else "refused.html"
            return render(request, template, {"cause": str(refusal)}, status=refusal.status)

    return explaining


def page(view: Callable[..., Any]) -> View:
    return require_safe(explains_refusals(view))


def whole_number(request: HttpRequest, name: str) -> int | None:
    """A parameter of the address. Nonsense is the same as none."""
    try:
        return int(request.GET[name])
    except (KeyError, ValueError):
        return None
