"""Changing who is in an open match, asking for substitutes, and saying where to play."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from matchmaking.queue import backfill, rosters
from ratings.api.auth import key_that_can, own_format
from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.matches.checked import Entrant
from ratings.matches.reading import describe_match, get_fixture
from ratings.matches.schema import Input, Metadata, Text
from ratings.matches.shapes import MatchView
from ratings.models import Format

router = Router(tags=["Queue"], auth=key_that_can("queue"))

_OPEN_MATCH = f"{FORMAT}/open-matches/{{id}}"
NEW_OR_REPEATED = {frozenset({200, 201}): MatchView, **PROBLEMS}
WHERE = "Where to play, in any shape. Shown only to the match's players and the game's keys."


class NewSeat(Input):
    player: Text = Field(description="Your own ID for the player.")
    name: Text | None = Field(None, description="The display name. A new one replaces the old.")
    team: Text | None = Field(None, description="Those with the same team are one side.")
    substitute: bool | None = Field(
        None,
        description="They take over a seat. One who is added does by default, unless one is empty.",
    )
    party: Text | None = Field(None, description="Any label, shared by those who came together.")
    role: Text | None = Field(None, description="One of the queue's roles, if it has any.")
    advantage: bool = Field(False, description="Their side plays at home, or moves first.")
    ai_level: int | None = Field(None, ge=0, le=1000, description="Makes a new player an AI.")

    def entrant(self) -> Entrant:
        return Entrant(result="", **self.model_dump(exclude={"role"}))


class NewConnection(Input):
    connection: Metadata | None = Field(description=WHERE)


class BackfillWanted(Input):
    team: Text
    seats: int | None = Field(
        None, ge=1, le=MAX_PARTICIPANTS, description="By default, as many as the side lacks."
    )


class BackfillRequests(TypedDict):
    items: list[backfill.BackfillView]


@router.patch(_OPEN_MATCH, response={200: MatchView, **PROBLEMS})
def set_connection(
    request: HttpRequest, game: str, format: str, id: str, asked: NewConnection
) -> HttpResponse:
    """Say where to play. It replaces what was there, and is forgotten when the match closes."""
    found, now = own_format(request, game, format), timezone.now()
    rosters.set_connection(format=found, match_id=id, connection=asked.connection, now=now)
    return show_roster(found, id)


@router.post(f"{_OPEN_MATCH}/seats", response=NEW_OR_REPEATED)
def add_seat(request: HttpRequest, game: str, format: str, id: str, asked: NewSeat) -> HttpResponse:
    """Add a player, or take back one who was released. 200: they are playing in it already."""
    found, now = own_format(request, game, format), timezone.now()
    is_new = rosters.seat_player(
        format=found, match_id=id, entrant=asked.entrant(), role=asked.role, now=now
    )
    return show_roster(found, id, is_new)


@router.delete(
    f"{_OPEN_MATCH}/seats/{{path:player}}",
    response={200: MatchView, **PROBLEMS},
)
def release_seat(
    request: HttpRequest, game: str, format: str, id: str, player: str
) -> HttpResponse:
    """Release a player, who can then queue. The result must still name them."""
    found = own_format(request, game, format)
    rosters.release_player(format=found, match_id=id, player=player, now=timezone.now())
    return show_roster(found, id)


@router.post(
    f"{_OPEN_MATCH}/backfill", response={frozenset({200, 201}): BackfillRequests, **PROBLEMS}
)
def ask_for_backfill(
    request: HttpRequest, game: str, format: str, id: str, asked: BackfillWanted
) -> HttpResponse:
    """Ask the queue for players on one side.

    200: it replaces that side's earlier request, or it gives no `seats` and the side lacks nobody.
    """
    found, now = own_format(request, game, format), timezone.now()
    is_new = backfill.ask_for_backfill(format=found, match_id=id, now=now, **asked.model_dump())
    return _show_requests(found, id, is_new)


@router.get(f"{_OPEN_MATCH}/backfill", response={200: BackfillRequests, **PROBLEMS})
def list_backfill(request: HttpRequest, game: str, format: str, id: str) -> HttpResponse:
    """The match's requests that are neither filled nor expired."""
    return _show_requests(own_format(request, game, format), id)


@router.delete(
    f"{_OPEN_MATCH}/backfill/{{path:team}}", response={200: BackfillRequests, **PROBLEMS}
)
def withdraw_backfill(
    request: HttpRequest, game: str, format: str, id: str, team: str
) -> HttpResponse:
    """Withdraw a side's request, if it has one. Those who have joined stay."""
    found = own_format(request, game, format)
    backfill.withdraw_backfill(format=found, match_id=id, team=team)
    return _show_requests(found, id)


def _show_requests(format: Format, match_id: str, is_new: bool = False) -> HttpResponse:
    items = backfill.describe_requests(get_fixture(format, match_id), timezone.now())
    return respond({"items": items}, 201 if is_new else 200)


def show_roster(format: Format, match_id: str, is_new: bool = False) -> HttpResponse:
    return respond(describe_match(format, match_id, with_metadata=True), 201 if is_new else 200)
