from functools import partial
from typing import Annotated, Any

import orjson
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Path, Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ratings.api.auth import key_that_can, own_game
from ratings.api.event_shapes import AnyEvent
from ratings.api.responses import PROBLEMS, Problem, respond
from ratings.events.feed import current_feed, read_feed
from ratings.events.reading import describe_events
from ratings.events.standings import MovedPage, moved_by
from ratings.live.deferred import NoNews, Work, defer
from ratings.live.lanes import Lane
from ratings.models.events import MAX_EVENTS_AT_ONCE

MAX_WAIT_SECONDS = 25

router = Router(tags=["Events"], auth=key_that_can("read"))


class FeedQuery(BaseModel):
    cursor: int | None = Field(
        None, ge=0, description="The last `next_cursor`. Without it, start at the oldest event."
    )
    limit: int = Field(100, ge=1, le=MAX_EVENTS_AT_ONCE)
    wait: float = Field(
        0,
        ge=0,
        le=MAX_WAIT_SECONDS,
        description="If there is no event yet, wait this many seconds for one.",
    )


class MovedQuery(BaseModel):
    cursor: int = Field(0, ge=0, lt=2**63, description="The `next_cursor` of the page before.")


class FeedPage(TypedDict):
    items: list[AnyEvent]
    next_cursor: int


@router.get("/games/{game}/events", response={200: FeedPage, 410: Problem, **PROBLEMS})
def list_events(
    request: HttpRequest, game: str, query: Annotated[FeedQuery, Query()]
) -> HttpResponseBase:
    """The game's events, oldest first. A reader who follows `next_cursor` gets each one once.

    410: events after the cursor have been pruned.
    """
    game_id = own_game(request, game).pk
    page = _page(game_id, query)
    if page["items"] or not query.wait:
        return respond(page)
    after = query.model_copy(update={"cursor": page["next_cursor"]})
    answer_all = partial(_answer_waiting, game_id)
    return defer(request, Work(Lane.GENERAL, ("feed", game_id), after, answer_all, query.wait))


def _page(game_id: int, query: FeedQuery) -> dict[str, Any]:
    events, next_cursor = read_feed(game_id, query.cursor, query.limit)
    return {"items": describe_events(events), "next_cursor": next_cursor}


def _answer_waiting(game_id: int, queries: list[FeedQuery]) -> list[HttpResponse]:
    last = current_feed(game_id).last_position
    nothing = orjson.dumps({"items": [], "next_cursor": last})
    return [
        NoNews(nothing, "application/json") if one.cursor == last else respond(_page(game_id, one))
        for one in queries
    ]


@router.get("/games/{game}/events/{id}/standings", response={200: MovedPage, **PROBLEMS})
def list_moved(
    request: HttpRequest,
    game: str,
    id: Annotated[int, Path(ge=1, lt=2**63)],
    query: Annotated[MovedQuery, Query()],
) -> HttpResponse:
    """Where everyone whom a `ratings.corrected` event reached stands now, up to 500 a page."""
    return respond(moved_by(own_game(request, game).pk, id, after=query.cursor))
