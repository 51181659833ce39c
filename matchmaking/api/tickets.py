"""Joining and leaving the queue, and answering a ready check, for a game's server."""

from enum import StrEnum
from typing import Annotated

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field

from matchmaking.api.open_matches import Page
from matchmaking.models import Answer, Mode, Ticket
from matchmaking.queue import reading
from matchmaking.queue.reading import Tickets, TicketView, describe_ticket
from matchmaking.queue.ready_check import answer_check
from matchmaking.queue.roles import MAX_ROLES
from matchmaking.queue.terms import MAX_ATTRIBUTES
from matchmaking.queue.tickets import (
    MAX_ATTRIBUTE_VALUES,
    MAX_AVOIDED,
    MAX_REGIONS,
    current_ticket,
    join_queue,
    leave_queue,
)
from ratings.api.auth import key_that_can, own_format, require_game
from ratings.api.parameters import NumberInPath
from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.matches.schema import Input, Text
from ratings.messages.refusals import NotFound, Refusal
from ratings.players.identities import get_player

router = Router(tags=["Queue"], auth=key_that_can("queue"))

_Roles = Annotated[list[Text], Field(max_length=MAX_ROLES + 1)]
_Values = Annotated[list[Text], Field(max_length=MAX_ATTRIBUTE_VALUES)]


class TicketRequest(Input):
    player: Text = Field(description="Your own ID for the player.")
    name: Text | None = Field(None, description="The display name. A new one replaces the old.")
    mode: Mode = Mode.RANKED
    pool: Text | None = Field(None, description="Only tickets of the same pool are paired.")
    avoid: list[Text] = Field([], max_length=MAX_AVOIDED, description="Players never to meet.")
    party: list[Text] = Field([], max_length=MAX_PARTICIPANTS, description="The other members.")
    regions: dict[Text, Annotated[int, Field(ge=0, le=60_000)]] = Field(
        {}, max_length=MAX_REGIONS, description="The latency to each, in milliseconds."
    )
    roles: _Roles = Field([], description="Those that the player will fill. None listed is any.")
    party_roles: dict[Text, _Roles] = Field(
        {}, max_length=MAX_PARTICIPANTS, description="The same for each other member."
    )
    attributes: dict[Text, Text | _Values] = Field(
        {}, max_length=2 * MAX_ATTRIBUTES, description="A value, or a list such as of maps."
    )
    backfill: bool = Field(True, description="Whether to join a match that is under way.")
    ai_level: int | None = Field(None, ge=0, le=1000, description="Makes a new player an AI.")


class WhoAnswers(Input):
    player: Text | None = Field(None, description="One member. Without it, the whole party.")


#: The OpenAPI document names a type after its class, and `Status` alone would say too little.
TicketStatus = StrEnum("TicketStatus", Ticket.Status.values)  # type: ignore[misc]


class TicketsQuery(Page):
    status: TicketStatus | None = None


class WhoseTicket(BaseModel):
    player: Text
    mode: Mode | None = None


@router.post(
    f"{FORMAT}/tickets",
    response={frozenset({200, 201}): TicketView, **PROBLEMS},
    operation_id="join_queue",
)
def join(request: HttpRequest, game: str, format: str, asked: TicketRequest) -> HttpResponse:
    """Put a player, or a party, in the queue.

    201: a new ticket. 200: the one already held, so retries are safe. 403: a `ban`, or
    `restricted_until`. 409: a player has another `ticket` or an open `match`, or it is `paused`.
    """
    now = timezone.now()
    ticket, is_new = join_queue(
        format=own_format(request, game, format), now=now, **asked.model_dump(exclude_none=True)
    )
    return respond(describe_ticket(ticket, now), 201 if is_new else 200)


@router.get(f"{FORMAT}/tickets", response={200: Tickets, **PROBLEMS})
def list_tickets(
    request: HttpRequest, game: str, format: str, query: Annotated[TicketsQuery, Query()]
) -> HttpResponse:
    """The oldest first, with those that ended in the last day unless a `status` is given."""
    found, now = own_format(request, game, format), timezone.now()
    return respond(
        reading.list_tickets(
            found, status=query.status, after=query.cursor, limit=query.limit, now=now
        )
    )


@router.get(
    f"{FORMAT}/tickets/current", response={200: TicketView, **PROBLEMS}, operation_id="find_ticket"
)
def find_ticket(
    request: HttpRequest, game: str, format: str, whose: Annotated[WhoseTicket, Query()]
) -> HttpResponse:
    """The player's ticket that waits or whose match is open, and failing that their latest."""
    ticket = current_ticket(own_format(request, game, format), get_player(whose.player), whose.mode)
    if not ticket:
        raise NotFound(
            "player_has_no_ticket",
            "{player!r} has no ticket in this format.",
            player=whose.player,
            field="player",
        )
    return respond(describe_ticket(ticket, timezone.now()))


@router.get("/tickets/{id}", response={200: TicketView, **PROBLEMS}, operation_id="show_ticket")
def show_ticket(request: HttpRequest, id: NumberInPath) -> HttpResponse:
    return respond(describe_ticket(_own_ticket(request, id), timezone.now()))


@router.delete(
    "/tickets/{id}", response={200: TicketView, **PROBLEMS}, operation_id="cancel_ticket"
)
def cancel_ticket(request: HttpRequest, id: NumberInPath) -> HttpResponse:
    """Leave the queue. A ticket that was just matched stays so, and answers with its match."""
    now = timezone.now()
    return respond(describe_ticket(leave_queue(_own_ticket(request, id), now=now), now))


@router.post(
    "/tickets/{id}/accept", response={200: TicketView, **PROBLEMS}, operation_id="accept_ticket"
)
def accept_ticket(
    request: HttpRequest,
    id: NumberInPath,
    who: WhoAnswers = WhoAnswers(),  # noqa: B008
) -> HttpResponse:
    """Accept a `proposed` match. A late or repeated answer changes nothing: check `status`."""
    return _answer(_own_ticket(request, id), Answer.ACCEPTED, who.player)


@router.post(
    "/tickets/{id}/decline", response={200: TicketView, **PROBLEMS}, operation_id="decline_ticket"
)
def decline_ticket(
    request: HttpRequest,
    id: NumberInPath,
    who: WhoAnswers = WhoAnswers(),  # noqa: B008
) -> HttpResponse:
    """Decline a `proposed` match, which ends the ticket. The others go back to waiting."""
    return _answer(_own_ticket(request, id), Answer.DECLINED, who.player)


def _answer(ticket: Ticket, answer: Answer, player: str | None) -> HttpResponse:
    now, player_id = timezone.now(), get_player(player).pk if player else None
    if player_id and not ticket.rows.filter(player=player_id).exists():
        raise Refusal(
            "not_on_ticket", "{player!r} is not on this ticket.", player=player, field="player"
        )
    return respond(describe_ticket(answer_check(ticket, answer, now=now, player_id=player_id), now))


def _own_ticket(request: HttpRequest, id: str) -> Ticket:
    if id.isdecimal() and len(id) < 19:
        for ticket in Ticket.objects.filter(pk=int(id)).select_related("format", "player"):
            require_game(request, ticket.game_id)
            return ticket
    raise NotFound(
        "no_such_ticket",
        "There is no ticket {id!r}. An ended ticket is kept for a day.",
        id=id,
        field="id",
    )
