"""Finding a request's API key, and checking its game and its permissions."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from ratings.formats.registry import get_format, get_game
from ratings.messages.message import Message
from ratings.messages.refusals import Forbidden
from ratings.models import ApiKey, Format, Game
from ratings.site.api_keys import find_api_key

KEY_OF_ANOTHER_GAME = Message("key_of_another_game", "This key belongs to another game.")


class GameKey(HttpBearer):
    def __init__(self, permission: str | None = None) -> None:
        super().__init__()
        self.permission = permission

    def authenticate(self, request: HttpRequest, token: str) -> ApiKey | None:
        key = find_api_key(token)
        if key and self.permission and not key.can(self.permission):
            raise Forbidden(
                "key_lacks_permission",
                "This key lacks the permission `{permission}`. Staff can allow it.",
                permission=self.permission,
                field="Authorization",
            )
        return key


#: Finds a request's key, whatever it may do. An endpoint's `auth` is `key_that_can`.
game_key = GameKey()


def key_that_can(permission: str) -> GameKey:
    """The `auth` of a router or an endpoint."""
    return GameKey(permission)


def key_of(request: HttpRequest) -> ApiKey:
    return request.auth  # type: ignore[attr-defined]


def actor_of(request: HttpRequest) -> str:
    """How the audit log names the request's key."""
    return f"API {key_of(request)}"


def require_game(request: HttpRequest, game_id: int) -> None:
    if key_of(request).game_id != game_id:
        raise Forbidden.saying(KEY_OF_ANOTHER_GAME, field="Authorization")


def own_game(request: HttpRequest, game: str) -> Game:
    """The game in the path, if the request's key is for it."""
    found = get_game(game)
    require_game(request, found.pk)
    return found


def own_format(request: HttpRequest, game: str, format: str) -> Format:
    """The format in the path, if the request's key is for its game."""
    found = get_format(game, format)
    require_game(request, found.game_id)
    return found


def holds_key(request: HttpRequest, format: Format) -> bool:
    """For a public endpoint that shows the game's own servers more."""
    key = game_key(request)
    return key is not None and key.game_id == format.game_id
