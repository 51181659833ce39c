"""JSON answers and RFC 9457 problem documents.

Endpoints declare their shapes for the OpenAPI document, and answer through `respond`, which
skips a second validation of data that we have just built.
"""

from collections.abc import Sequence
from datetime import datetime
from http import HTTPStatus
from typing import Annotated, Any, NotRequired

import orjson
from django.http import HttpResponse
from pydantic import Field
from typing_extensions import TypedDict

from ratings.messages.message import Fault, Message
from ratings.messages.refusals import Refusal

#: The path that most endpoints share, under `/api/v1`.
FORMAT = "/games/{game}/formats/{format}"
MAX_FAULTS_SHOWN = 100

Code = Annotated[str, Field(description="Names the cause. It stays the same when wording changes.")]


class FieldError(TypedDict):
    field: str
    code: Code
    message: str


class Problem(TypedDict):
    """An error. The fields after `errors` say what stands in the way."""

    type: str
    title: str
    status: int
    code: Code
    detail: str
    errors: NotRequired[list[FieldError]]
    ban: NotRequired[Annotated[int, Field(description="The ID of their ban.")]]
    banned_until: NotRequired[Annotated[datetime | None, Field(description="Null for no end.")]]
    restricted_until: NotRequired[datetime]
    ticket: NotRequired[Annotated[int, Field(description="The ID of the ticket that they hold.")]]
    match: NotRequired[Annotated[str, Field(description="The ID of their open match.")]]
    format: NotRequired[Annotated[str, Field(description="The format of that ticket or match.")]]
    paused: NotRequired[bool]
    undo: NotRequired[Annotated[list[int], Field(description="A knockout's pairings, by ID.")]]


#: Spread into an endpoint's `response`.
PROBLEMS: dict[Any, Any] = {frozenset({400, 401, 403, 404, 408, 409, 413, 422, 429, 503}): Problem}


def respond(data: Any, status: int = 200, content_type: str = "application/json") -> HttpResponse:
    body = orjson.dumps(data, option=orjson.OPT_UTC_Z)
    return HttpResponse(
        body, status=status, content_type=content_type, headers={"Content-Length": len(body)}
    )


def problem(
    status: int, message: Message, faults: Sequence[Fault] = (), **extra: Any
) -> HttpResponse:
    document = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": message.code,
        "detail": str(message),
        "errors": [_field_error(fault) for fault in faults[:MAX_FAULTS_SHOWN]],
        **extra,
    }
    return respond(document, status, "application/problem+json")


def refused(refusal: Refusal) -> HttpResponse:
    return problem(refusal.status, refusal.message, refusal.faults, **refusal.extra)


def _field_error(fault: Fault) -> FieldError:
    return {"field": fault.field, "code": fault.message.code, "message": str(fault.message)}
