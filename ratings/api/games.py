from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ratings.api.auth import game_key
from ratings.api.matches import MAX_PAGE_SIZE
from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.tiers import Badges
from ratings.formats.registry import get_format
from ratings.matches.schema import Text
from ratings.models import Format, Game

router = Router(tags=["Games"])


class GamesQuery(BaseModel):
    cursor: Text | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(MAX_PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)


class GameView(TypedDict):
    slug: str
    name: str


class Games(TypedDict):
    items: list[GameView]
    next_cursor: str | None


class FormatView(TypedDict):
    slug: str
    name: str


class DivisionView(TypedDict):
    name: str
    tier_level: int
    from_rating: int


class ComingRules(TypedDict):
    starts_at: datetime
    rules: dict[str, Any]


class FormatDetails(FormatView):
    """`rules` are today's, under the names that `create_format --set` takes."""

    game: str
    rules: dict[str, Any]
    divisions: list[DivisionView]
    coming_rules: list[ComingRules]


def describe_format(format: Format) -> FormatView:
    return {"slug": format.slug, "name": format.name}


@router.get("/games", response={200: Games, **PROBLEMS})
def list_games(request: HttpRequest, query: Annotated[GamesQuery, Query()]) -> HttpResponse:
    """The games, by slug. With a key, only its own."""
    games = Game.objects.filter(slug__gt=query.cursor or "").order_by("slug")
    if key := game_key(request):
        games = games.filter(pk=key.game_id)
    found = list(games.values("slug", "name")[: query.limit + 1])
    items = found[: query.limit]
    return respond({"items": items, "next_cursor": items[-1]["slug"] if found != items else None})


@router.get(FORMAT, response={200: FormatDetails, **PROBLEMS})
def show_format(request: HttpRequest, game: str, format: str) -> HttpResponse:
    """A format, with its rules."""
    found, now = get_format(game, format), to_moment(timezone.now())
    rules = found.rulebook.at(now)
    details: FormatDetails = {
        **describe_format(found),
        "game": found.game.slug,
        "rules": rules.model_dump(mode="json"),
        "divisions": [
            {"name": str(one), "tier_level": one.level, "from_rating": one.from_rating}
            for one in Badges(rules).divisions
        ],
        "coming_rules": [
            {"starts_at": to_datetime(era.starts), "rules": era.rules.model_dump(mode="json")}
            for era in found.rulebook.eras
            if era.starts > now
        ],
    }
    return respond(details)
