"""Opening, listing and cancelling the matches that await a result."""

from typing import Annotated

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from matchmaking.api.rosters import NEW_OR_REPEATED, WHERE, NewSeat, show_roster
from matchmaking.queue import rosters
from matchmaking.queue.open_matches import cancel_match
from matchmaking.queue.reading import OpenMatches, TicketView, describe_tickets, list_open
from matchmaking.queue.terms import MAX_ATTRIBUTES
from ratings.api.auth import key_that_can, own_format
from ratings.api.matches import MAX_PAGE_SIZE
from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.engine.vocabulary import Kind
from ratings.matches.history import PAGE_SIZE
from ratings.matches.reading import describe_match
from ratings.matches.schema import Input, MatchId, Metadata, Text
from ratings.matches.shapes import MatchView

router = Router(tags=["Queue"], auth=key_that_can("queue"))


class Page(BaseModel):
    cursor: int = Field(0, ge=0, lt=2**63, description="The `next_cursor` of the answer before.")
    limit: int = Field(PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)


class NewMatch(Input):
    id: MatchId = Field(description="Your own ID for the match, unique within the format.")
    participants: list[NewSeat] = Field(min_length=2, max_length=MAX_PARTICIPANTS)
    kind: Kind = Kind.RANKED
    pool: Text | None = Field(None, description="Backfill comes from this pool.")
    region: Text | None = None
    attributes: dict[Text, Text] = Field(
        {}, max_length=2 * MAX_ATTRIBUTES, description="Such as its map. Backfill must accept them."
    )
    connection: Metadata | None = Field(None, description=WHERE)


class Cancellation(Input):
    requeue: bool | Annotated[list[Text], Field(max_length=MAX_PARTICIPANTS)] | None = Field(
        None, description="Put back everyone, or those listed, with the time they had waited."
    )
    no_shows: list[Text] = Field(
        [],
        max_length=MAX_PARTICIPANTS,
        description="Who did not come, and gets a strike. By default the others are then put back.",
    )


class Cancelled(TypedDict):
    match: MatchView
    tickets: list[TicketView]


@router.post(f"{FORMAT}/open-matches", response=NEW_OR_REPEATED)
def open_match(request: HttpRequest, game: str, format: str, asked: NewMatch) -> HttpResponse:
    """Open a match for players whom you have paired. Their tickets in this game end.

    200: a repeat. 403: a player has a `ban`. 409: the ID is taken, or one is in an open `match`.
    """
    found = own_format(request, game, format)
    is_new = rosters.open_match(
        format=found,
        match_id=asked.id,
        kind=asked.kind.value,
        entrants=[seat.entrant() for seat in asked.participants],
        roles=[seat.role for seat in asked.participants],
        pool=asked.pool,
        region=asked.region,
        attributes=asked.attributes,
        connection=asked.connection,
        now=timezone.now(),
    )
    return show_roster(found, asked.id, is_new)


@router.get(
    f"{FORMAT}/open-matches",
    response={200: OpenMatches, **PROBLEMS},
    operation_id="list_open_matches",
)
def list_open_matches(
    request: HttpRequest, game: str, format: str, query: Annotated[Page, Query()]
) -> HttpResponse:
    """Matches without a result, the oldest first. Finish one by reporting its `id`."""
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
    """Cancel a match, with no rating change. 409: it already has a result."""
    found, now = own_format(request, game, format), timezone.now()
    requeue = bool(asked.no_shows) if asked.requeue is None else asked.requeue
    tickets = cancel_match(
        format=found, match_id=id, requeue=requeue, no_shows=asked.no_shows, now=now
    )
    return respond(
        {"match": describe_match(found, id), "tickets": describe_tickets(found, tickets, now)}
    )
