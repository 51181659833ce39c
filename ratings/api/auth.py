from django.http import HttpRequest
from ninja.security import HttpBearer

from ratings.errors import Forbidden
from ratings.formats import get_format
from ratings.keys import find_api_key
from ratings.models import ApiKey, Format


class GameKey(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiKey | None:
        return find_api_key(token)


game_key = GameKey()


def key_of(request: HttpRequest) -> ApiKey:
    return request.auth  # type: ignore[attr-defined]


def require_game(request: HttpRequest, game_id: int) -> None:
    if key_of(request).game_id != game_id:
        raise Forbidden("This key belongs to another game.", field="Authorization")


def own_format(request: HttpRequest, game: str, format: str) -> Format:
    """The format in the path, if the request's key is for its game."""
    found = get_format(game, format)
    require_game(request, found.game_id)
    return found


def holds_key(request: HttpRequest, format: Format) -> bool:
    """For a public endpoint that shows the game's own servers more."""
    key = game_key(request)
    return key is not None and key.game_id == format.game_id
