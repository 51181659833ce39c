"""A game's own bans. Those for the whole site are made and lifted in admin alone."""

from datetime import datetime
from typing import Annotated

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from matchmaking.conduct.bans import ban_player, bans_in_force, lift_ban
from matchmaking.models import Ban
from ratings.api.auth import actor_of, key_that_can, own_game
from ratings.api.matches import MAX_PAGE_SIZE
from ratings.api.parameters import NumberInPath
from ratings.api.responses import PROBLEMS, respond
from ratings.journal.audit import MAX_REASON_LENGTH
from ratings.matches.schema import Input, Text, Time
from ratings.messages.refusals import NotFound
from ratings.players.identities import get_player

router = Router(tags=["Bans"], auth=key_that_can("correct"))

_BANS = "/games/{game}/bans"


class BanRequest(Input):
    player: Text
    reason: str = Field(min_length=1, max_length=MAX_REASON_LENGTH, description="They see it.")
    until: Time | None = Field(None, description="Without it, the ban lasts until it is lifted.")


class BansQuery(BaseModel):
    player: Text | None = None
    cursor: int = Field(0, ge=0, lt=2**63, description="The `next_cursor` of the answer before.")


class BanView(TypedDict):
    id: int
    player: str
    reason: str
    created_at: datetime
    until: datetime | None
    lifted_at: datetime | None


class Bans(TypedDict):
    items: list[BanView]
    next_cursor: str | None


@router.post(_BANS, response={frozenset({200, 201}): BanView, **PROBLEMS}, operation_id="ban")
def make_ban(request: HttpRequest, game: str, asked: BanRequest) -> HttpResponse:
    """Close both queues and their own reports to a player. 200: the same ban is in force."""
    found = own_game(request, game)
    ban, is_new = ban_player(
        player=get_player(asked.player),
        game=found,
        until=asked.until,
        actor=actor_of(request),
        reason=asked.reason,
        now=timezone.now(),
    )
    return respond(_describe(ban), 201 if is_new else 200)


@router.get(_BANS, response={200: Bans, **PROBLEMS}, operation_id="list_bans")
def list_bans(
    request: HttpRequest, game: str, query: Annotated[BansQuery, Query()]
) -> HttpResponse:
    """The game's bans that are in force, the oldest first."""
    bans = bans_in_force(timezone.now()).filter(game=own_game(request, game), pk__gt=query.cursor)
    if query.player:
        bans = bans.filter(player=get_player(query.player))
    page = list(bans.select_related("player").order_by("pk")[:MAX_PAGE_SIZE])
    cursor = str(page[-1].pk) if len(page) == MAX_PAGE_SIZE else None
    return respond({"items": list(map(_describe, page)), "next_cursor": cursor})


@router.delete(f"{_BANS}/{{ban_id}}", response={200: BanView, **PROBLEMS}, operation_id="lift_ban")
def end_ban(request: HttpRequest, game: str, ban_id: NumberInPath) -> HttpResponse:
    """Lift a ban. A repeat is harmless."""
    bans = Ban.objects.filter(game=own_game(request, game))
    if ban_id.isdecimal() and len(ban_id) < 19 and (ban := bans.filter(pk=int(ban_id)).first()):
        reason = "Lifted by the game's server."
        lift_ban(ban, actor=actor_of(request), reason=reason, now=timezone.now())
        return respond(_describe(ban))
    raise NotFound("no_such_ban", "This game has no ban {id!r}.", id=ban_id, field="ban_id")


def _describe(ban: Ban) -> BanView:
    return {
        "id": ban.pk,
        "player": ban.player.external_id,
        "reason": ban.reason,
        "created_at": ban.created_at,
        "until": ban.until,
        "lifted_at": ban.lifted_at,
    }
