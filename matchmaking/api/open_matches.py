"""Listing and cancelling the matches that the queue has made and that await a result."""

from typing import Annotated

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from matchmaking.queue.open_matches import cancel_match
from matchmaking.queue.reading import OpenMatches, TicketView, describe_ticket, list_open
from ratings.api.auth import key_that_can, own_format
from ratings.api.matches import MAX_PAGE_SIZE
from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.matches.history import PAGE_SIZE
from ratings.matches.reading import MatchView, describe_match
from ratings.matches.schema import Input, Text

router = Router(tags=["Queue"], auth=key_that_can("queue"))


class OpenMatchesQuery(BaseModel):
    cursor: int = Field(0, ge=0, lt=2**63, description="The `next_cursor` of the answer before.")
    limit: int = Field(PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)


class Cancellation(Input):
    requeue: bool | Annotated[list[Text], Field(max_length=MAX_PARTICIPANTS)] = Field(
        False, description="Put back everyone, or those listed, with the time they had waited."
    )


class Cancelled(TypedDict):
    match: MatchView
    tickets: list[TicketView]


@router.get(
    f"{FORMAT}/open-matches",
    response={200: OpenMatches, **PROBLEMS},
    operation_id="list_open_matches",
)
def list_open_matches(
    request: HttpRequest, game: str, format: str, query: Annotated[OpenMatchesQuery, Query()]
) -> HttpResponse:
    """Queue matches without a result, the oldest first. Finish one by reporting its `id`."""
    found = own_format(request, game, format)
    return respond(list_open(found, after=query.cursor, limit=query.limit))


@router.post(
    f"{FORMAT}/open-matches/{{id}}/cancel",
    response={200: Cancelled, **PROBLEMS},
    operation_id="cancel_open_match",
)
def cancel_open_match(
    request: HttpRequest,
    game: str,
    format: str,
    id: str,
    asked: Cancellation = Cancellation(),  # noqa: B008
) -> HttpResponse:
    """Cancel a match, with no rating change and no blame. 409: it already has a result."""
    found, now = own_format(request, game, format), timezone.now()
    tickets = cancel_match(format=found, match_id=id, requeue=asked.requeue, now=now)
    return respond(
        {"match": describe_match(found, id), "tickets": [describe_ticket(t, now) for t in tickets]}
    )
