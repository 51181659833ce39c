import time
from datetime import datetime
from functools import lru_cache
from typing import Annotated

import orjson
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from orjson import Fragment
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.errors import NotFound
from ratings.formats import get_format, get_game
from ratings.models import Format, Player
from ratings.players import player_key
from ratings.tables.base import Table, TableRow
from ratings.tables.live import LiveTable
from seasons.tables import SnapshotTable, choose_table

router = Router(tags=["Standings"])


class StandingsQuery(BaseModel, frozen=True):
    season: str | None = Field(
        None, description="A season's slug, or `current`. Default: all time."
    )
    revision: int | None = Field(None, ge=1, le=2**15 - 1, description="Default: the latest.")
    ai: bool = Field(False, description="List the AIs instead of the humans.")
    page: int = Field(1, ge=1, le=10**7)
    around: str | None = Field(None, description="A player's ID. Gives the rows around theirs.")


class Standings(TypedDict):
    """`revision` is that of the snapshot shown, and null for a live table."""

    count: int
    revision: int | None
    items: list[TableRow]


class SeasonView(TypedDict):
    slug: str
    name: str
    starts_at: datetime
    ends_at: datetime
    closed_at: datetime | None


class Seasons(TypedDict):
    items: list[SeasonView]


@router.get(f"{FORMAT}/standings", response={200: Standings, **PROBLEMS})
def show_standings(
    request: HttpRequest, game: str, format: str, query: Annotated[StandingsQuery, Query()]
) -> HttpResponse:
    """The League Table, 50 rows a page. A closed season shows its snapshot."""
    ladder = get_format(game, format)
    if query.around:
        return respond(_standings(ladder, query))
    return respond(_shared_page(ladder, query, ladder.tables_version, int(time.monotonic())))


@lru_cache(maxsize=256)
def _shared_page(format: Format, query: StandingsQuery, version: int, second: int) -> Fragment:
    """Everyone asks for the same few pages.

    The version is read with each request, so no rating is ever stale. The second is for what can
    change without a rating: a name, or which season is current.
    """
    return Fragment(orjson.dumps(_standings(format, query)))


def _standings(format: Format, query: StandingsQuery) -> Standings:
    table, _, snapshot, _ = choose_table(
        format, now=timezone.now(), season=query.season, ai=query.ai, revision=query.revision
    )
    items = _around(table, query.around) if query.around else table.page(query.page)
    if query.around and not items:
        raise NotFound(f"{query.around!r} is not in this table.", field="around")
    revision = snapshot.revision if snapshot else None
    return {"count": table.count(), "revision": revision, "items": items}


def _around(table: Table, external_id: str) -> list[TableRow]:
    if isinstance(table, LiveTable) and (rows := table.around_id(external_id)):
        return rows
    survivor = player_key(external_id)
    if isinstance(table, SnapshotTable):
        # A snapshot may still list a merged ID, far from the player whom it now stands for.
        named = Player.objects.get(external_id=external_id).pk
        if named != survivor and (rows := table.around(named)):
            return rows
    return table.around(survivor)


@router.get("/games/{game}/seasons", response={200: Seasons, **PROBLEMS})
def list_seasons(request: HttpRequest, game: str) -> HttpResponse:
    """A game's seasons, the latest first."""
    return respond({"items": list(get_game(game).seasons.values(*SeasonView.__annotations__))})
