from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from ratings import db
from ratings.api.auth import actor_of, key_that_can, own_game
from ratings.api.responses import PROBLEMS, respond
from ratings.corrections import renaming
from ratings.corrections.anonymising import erase_for_game
from ratings.corrections.introductions import own_player
from ratings.corrections.tagging import tag_player
from ratings.exporting.player import PlayerExport, all_about
from ratings.matches.schema import Input, Text
from ratings.matches.tag_schema import Tags
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal
from ratings.models import Player
from ratings.players.tags import MAX_TAG_NAME, MAX_TAG_VALUE, MAX_TAGS

PLAYER = "/games/{game}/players/{path:id}"

router = Router(tags=["Players"], auth=key_that_can("players"))


# The title is the name of its class in generated clients.
class PlayerChanges(Input, title="NewName"):
    name: Text | None = None
    tags: Tags | None = Field(
        None,
        description=f"They replace all the player's tags. Up to {MAX_TAGS}, with names of up to "
        f"{MAX_TAG_NAME} characters and no colon, and values of up to {MAX_TAG_VALUE}.",
    )


class PlayerView(TypedDict):
    player: str
    name: str
    ai_level: int | None
    tags: dict[str, str]


def describe_player(player: Player) -> PlayerView:
    return {
        "player": player.external_id,
        "name": player.name,
        "ai_level": player.ai_level,
        "tags": player.tags or {},
    }


@router.patch(PLAYER, response={200: PlayerView, **PROBLEMS})
def rename_player(request: HttpRequest, game: str, id: str, wanted: PlayerChanges) -> HttpResponse:
    """Rename or tag a player whom this game introduced. 409: staff have fixed their name."""
    player = own_player(own_game(request, game), id)
    if wanted.name is None and wanted.tags is None:
        raise Refusal(
            "nothing_to_change_in_player",
            "It is required, unless `{tags}` is given.",
            tags=Named("tags"),
            field="name",
        )
    actor, now = actor_of(request), timezone.now()

    def change() -> None:
        if wanted.name is not None:
            renaming.rename_player(player=player, name=wanted.name, actor=actor, now=now)
        if wanted.tags is not None:
            reason = "The game's server asked."
            tag_player(player=player, tags=wanted.tags, actor=actor, reason=reason, now=now)

    db.atomic_with_retry(change)
    return respond(describe_player(player))


@router.delete(PLAYER, response={200: PlayerView, **PROBLEMS})
def erase_player(request: HttpRequest, game: str, id: str) -> HttpResponse:
    """Forget who a player is, for good. Their matches stay, under the ID in the answer.

    409: they are in a match, or they play another game or have a password, which needs staff.
    """
    found = own_game(request, game)
    player = own_player(found, id)
    erase_for_game(player=player, game=found, actor=actor_of(request), now=timezone.now())
    return respond(describe_player(player))


@router.get("/games/{game}/player-exports/{path:id}", response={200: PlayerExport, **PROBLEMS})
def export_player(request: HttpRequest, game: str, id: str) -> HttpResponse:
    """All that is stored about a player in this game, if it introduced them."""
    found = own_game(request, game)
    return respond(all_about(own_player(found, id), game=found, with_metadata=True))
