from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from typing_extensions import TypedDict

from ratings.api.auth import actor_of, key_that_can, own_game
from ratings.api.responses import PROBLEMS, respond
from ratings.corrections import renaming
from ratings.corrections.anonymising import erase_for_game
from ratings.corrections.introductions import own_player
from ratings.exporting.player import PlayerExport, all_about
from ratings.matches.schema import Input, Text
from ratings.models import Player

PLAYER = "/games/{game}/players/{path:id}"

router = Router(tags=["Players"], auth=key_that_can("players"))


class NewName(Input):
    name: Text


class PlayerView(TypedDict):
    player: str
    name: str
    ai_level: int | None


def describe_player(player: Player) -> PlayerView:
    return {"player": player.external_id, "name": player.name, "ai_level": player.ai_level}


@router.patch(PLAYER, response={200: PlayerView, **PROBLEMS})
def rename_player(request: HttpRequest, game: str, id: str, wanted: NewName) -> HttpResponse:
    """Rename a player whom this game introduced. 409: staff have fixed their name."""
    player = own_player(own_game(request, game), id)
    renaming.rename_player(
        player=player, name=wanted.name, actor=actor_of(request), now=timezone.now()
    )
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
