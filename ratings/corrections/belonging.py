"""Which games know a player, and which one may speak for them."""

from django.db.models import Exists, OuterRef

from ratings.errors import Forbidden, NotFound
from ratings.models import Format, Game, Player
from ratings.players import get_player


def games_of(player: Player) -> set[int]:
    """The game that introduced them, and those where they have a match, ticket or start."""
    formats = Format.objects.filter(
        Exists(player.participations.filter(format=OuterRef("pk")))
        | Exists(player.starting_ratings.filter(format=OuterRef("pk")))
        | Exists(player.tickets.filter(format=OuterRef("pk")))  # type: ignore[attr-defined, unused-ignore]
    )
    games = set(formats.order_by().values_list("game", flat=True))
    return games | {player.introduced_by_id} if player.introduced_by_id else games


def player_in(game: Game, external_id: str) -> Player:
    player = get_player(external_id, "id")
    if player.introduced_by_id != game.pk and game.pk not in games_of(player):
        raise NotFound(f"There is no player {external_id!r}.", field="id")
    return player


def own_player(game: Game, external_id: str) -> Player:
    player = get_player(external_id, "id")
    require_own(player, game)
    return player


def require_own(player: Player, game: Game) -> None:
    # Any server can name any ID in a match, so a match alone gives a game no say.
    if player.introduced_by_id != game.pk:
        raise Forbidden("This game did not introduce this player. Ask staff.", field="id")
