from typing import Annotated

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ratings.api.auth import game_key, require_game
from ratings.api.responses import PROBLEMS, Problem, respond
from ratings.events.feed import read_feed
from ratings.events.reading import EventView, describe_events
from ratings.formats import get_game
from ratings.models.events import MAX_EVENTS_AT_ONCE

router = Router(tags=["Events"])


class FeedQuery(BaseModel):
    cursor: int | None = Field(
        None, ge=0, description="The last `next_cursor`. Without it, start at the oldest event."
    )
    limit: int = Field(100, ge=1, le=MAX_EVENTS_AT_ONCE)


class FeedPage(TypedDict):
    items: list[EventView]
    next_cursor: int


@router.get(
    "/games/{game}/events", auth=game_key, response={200: FeedPage, 410: Problem, **PROBLEMS}
)
def list_events(
    request: HttpRequest, game: str, query: Annotated[FeedQuery, Query()]
) -> HttpResponse:
    """The game's events, oldest first. A reader who follows `next_cursor` gets each one once.

    410: events after the cursor have been pruned.
    """
    game_id = get_game(game).pk
    require_game(request, game_id)
    events, next_cursor = read_feed(game_id, query.cursor, query.limit)
    return respond({"items": describe_events(events), "next_cursor": next_cursor})
