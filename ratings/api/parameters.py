"""Refusing unknown query parameters. Ignoring a misspelt filter would give a wrong answer."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from ninja.operation import Operation
from pydantic import WithJsonSchema

from ratings.messages.message import Fault, Joined, Message
from ratings.messages.refusals import Refusal

View = Callable[..., HttpResponse]

#: A ticket's or a ban's ID in a path. The view gets it as text, to answer any wrong one with 404.
NumberInPath = Annotated[str, WithJsonSchema({"type": "integer"})]


def refuse_unknown_parameters(run: View) -> View:
    """Wraps an operation's `run`."""
    operation: Operation = inspect.unwrap(run).__self__
    queries: list[Any] = [m for m in operation.models if m.__ninja_param_source__ == "query"]
    known = [name for query in queries for name in query.__ninja_flatten_map__]
    lists = {name for query in queries for name in query.__ninja_collection_fields__}
    unknown = (
        Message("unknown_parameter", "is not a known parameter: use {known}", known=Joined(known))
        if known
        else Message("takes_no_parameters", "is not a known parameter: this endpoint takes none")
    )

    def faults(request: HttpRequest) -> Iterator[Fault]:
        for name, values in request.GET.lists():
            if name not in known:
                yield Fault((name,), unknown)
            elif len(values) > 1 and name not in lists:
                yield Fault((name,), Message("repeated_parameter", "must be given only once"))

    @wraps(run)
    def checked(request: HttpRequest, **path: Any) -> HttpResponse:
        if request.META.get("QUERY_STRING") and (found := list(faults(request))):
            return operation.api.on_exception(request, Refusal.of(found))
        return run(request, **path)

    return checked
