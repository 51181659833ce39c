"""The API of standings and players' cards."""

import time
from contextlib import nullcontext
from functools import lru_cache, partial
from typing import Annotated, NotRequired

import orjson
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from ninja import Query, Router
from orjson import Fragment
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ratings import db
from ratings.api import players
from ratings.api.games import FormatView, GameView, describe_format
from ratings.api.players import PLAYER, PlayerView, describe_player
from ratings.api.responses import FORMAT, PROBLEMS, refused, respond
from ratings.corrections.introductions import player_in
from ratings.formats.registry import get_format, get_game
from ratings.live.deferred import Work, defer
from ratings.live.lanes import Lane, in_lane
from ratings.matches.schema import Text
from ratings.messages.message import Named
from ratings.messages.refusals import NotFound, Refusal
from ratings.models import Format, Player
from ratings.models.site_lease import current_site
from ratings.players.identities import player_key
from ratings.tables.base import Table, TableRow
from ratings.tables.by_tag import TagTable
from ratings.tables.cards import Card
from ratings.tables.live import LiveTable
from seasons.cards import cards_of, rows_of_friends
from seasons.schedule_api import SeasonView, seasons_of
from seasons.tables import SnapshotTable, choose_table, lists_only_ais

MAX_FRIENDS = 200

router = Router(tags=["Standings"])


_SEASON = Field(None, description="A season's slug, or `current`. Default: all time.")


class StandingsQuery(BaseModel, frozen=True):
    season: str | None = _SEASON
    revision: int | None = Field(None, ge=1, le=2**15 - 1, description="Default: the latest.")
    ai: bool = Field(False, description="List the AIs instead of the humans.")
    tag: Text | None = Field(
        None, description="Such as `country:NO`. Lists and ranks only those who have it."
    )
    page: int = Field(1, ge=1, le=10**7)
    around: str | None = Field(None, description="A player's ID. Gives the rows around theirs.")
    player: tuple[Text, ...] = Field(
        (), max_length=MAX_FRIENDS, description="Repeat it to get only these players' rows."
    )


class CardQuery(BaseModel):
    season: str | None = _SEASON


class Standings(TypedDict):
    """`revision` is that of the snapshot shown, and null for a live table."""

    count: int
    revision: int | None
    items: list[TableRow]
    hint: NotRequired[Annotated[str, Field(description="Comes when only AIs are listed.")]]


class GameDetails(GameView):
    formats: list[FormatView]
    seasons: list[SeasonView]


class PlayerCards(PlayerView):
    """A card for each format whose table lists them."""

    cards: list[Card]


@router.get(f"{FORMAT}/standings", response={200: Standings, **PROBLEMS})
@in_lane(Lane.QUICK)
def show_standings(
    request: HttpRequest, game: str, format: str, query: Annotated[StandingsQuery, Query()]
) -> HttpResponseBase:
    """The League Table, 50 rows a page. A closed season shows its snapshot."""
    if query.player and (query.around or query.page > 1):
        raise Refusal(
            "players_with_paging",
            "It cannot be given with `{around}` or `{page}`.",
            around=Named("around"),
            page=Named("page"),
            field="player",
        )
    if query.around or query.player:
        answer_all = partial(_answer_standings, game, format)
        return defer(request, Work(Lane.READS, ("standings", game, format), query, answer_all))
    ladder = get_format(game, format)
    return respond(_shared_page(ladder, query, ladder.tables_version, int(time.monotonic())))


@db.snapshot()
def _answer_standings(game: str, format: str, queries: list[StandingsQuery]) -> list[HttpResponse]:
    ladder, answers = get_format(game, format), []
    for query in queries:
        try:
            answers.append(respond(_standings(ladder, query)))
        except Refusal as refusal:
            answers.append(refused(refusal))
    return answers


@lru_cache(maxsize=256)
def _shared_page(format: Format, query: StandingsQuery, version: int, second: int) -> Fragment:
    """A page of standings as JSON, cached because everyone asks for the same few.

    `version` and `second` only key the cache. The version changes with any rating, so none is ever
    stale. The second limits how long other changes go unseen: a name, or which season is current.
    """
    # A tag's order and its figures are separate reads, and a result must not come between them.
    with db.snapshot() if query.tag else nullcontext():
        return Fragment(orjson.dumps(_standings(format, query)))


def _standings(format: Format, query: StandingsQuery) -> Standings:
    choose = partial(
        choose_table,
        format,
        now=timezone.now(),
        season=query.season,
        revision=query.revision,
        tag=query.tag,
    )
    table, scope, snapshot, _ = choose(ai=query.ai)
    revision = snapshot.revision if snapshot else None
    if query.player:
        count, items = rows_of_friends(format, table, scope, query.player, ai=query.ai)
        return {"count": count, "revision": revision, "items": items}
    items = _around(format, table, query.around) if query.around else table.page(query.page)
    if query.around and not items:
        raise _not_in_table(query.around, field="around")
    answer: Standings = {"count": table.count(), "revision": revision, "items": items}
    if not (answer["count"] or query.ai) and lists_only_ais(format, table, choose):
        answer["hint"] = "This table of humans is empty. Add `ai=true` to list the AIs."
    return answer


def _not_in_table(external_id: str, *, field: str) -> NotFound:
    return NotFound(
        "not_in_this_table", "{player!r} is not in this table.", player=external_id, field=field
    )


def _around(format: Format, table: Table, external_id: str) -> list[TableRow]:
    if isinstance(table, LiveTable) and (
        rows := table.around_id(external_id, format.tables_version)
    ):
        return rows
    survivor = player_key(external_id)
    if isinstance(table, SnapshotTable | TagTable):
        # A snapshot may still list a merged ID, far from the player whom it now stands for.
        named = Player.objects.get(external_id=external_id).pk
        if named != survivor and (rows := table.around(named)):
            return rows
    return table.around(survivor)


@router.get("/games/{game}", response={200: GameDetails, **PROBLEMS}, tags=["Games"])
def show_game(request: HttpRequest, game: str) -> HttpResponse:
    """A game, with its formats and seasons."""
    found = get_game(game)
    formats = list(map(describe_format, found.formats.all()))
    return respond(
        {"slug": found.slug, "name": found.name, "formats": formats, "seasons": seasons_of(found)}
    )


@router.get(f"{FORMAT}/players/{{path:id}}", response={200: Card, **PROBLEMS}, tags=["Players"])
@in_lane(Lane.QUICK)
def show_card(
    request: HttpRequest, game: str, format: str, id: str, query: Annotated[CardQuery, Query()]
) -> HttpResponseBase:
    """A player's row, with their peak and streak. 404: the table does not list them."""
    table = game, format, query.season
    return defer(request, Work(Lane.READS, ("cards", *table), id, partial(_answer_cards, *table)))


@db.snapshot()
def _answer_cards(game: str, format: str, season: str | None, ids: list[str]) -> list[HttpResponse]:
    cards = cards_of(get_format(game, format), ids, season=season, now=timezone.now())
    return [
        respond(cards[id]) if id in cards else refused(_not_in_table(id, field="id")) for id in ids
    ]


# On the router of the path's other methods, since Django gives a path to one view.
@players.router.get(PLAYER, response={200: PlayerCards, **PROBLEMS}, auth=None)
def show_player(
    request: HttpRequest, game: str, id: str, query: Annotated[CardQuery, Query()]
) -> HttpResponse:
    """A player, with their card in each of the game's formats."""
    found, now = get_game(game), timezone.now()
    player = player_in(found, id, is_private=current_site().is_private)
    with db.snapshot():
        each = [cards_of(one, [id], season=query.season, now=now) for one in found.formats.all()]
    return respond({**describe_player(player), "cards": [cards[id] for cards in each if cards]})
