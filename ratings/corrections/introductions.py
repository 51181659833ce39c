"""Which games know a player, and which one may speak for them."""

from collections.abc import Collection

from django.db.models import BigIntegerField, Exists, OuterRef, Q
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

from ratings.messages.refusals import Forbidden, NotFound
from ratings.models import Format, Game, Player
from ratings.players.identities import get_player, no_such_player


def games_of(player: Player) -> set[int]:
    """The game that introduced them, and those where they have a match, ticket or start."""
    return _games_where(
        player,
        Exists(player.participations.filter(format=OuterRef("pk")))
        | Exists(player.fixture_seats.filter(fixture__format=OuterRef("pk")))
        | Exists(player.starting_ratings.filter(format=OuterRef("pk")))
        | Exists(player.tickets.filter(format=OuterRef("pk"))),  # type: ignore[attr-defined, unused-ignore]
    )


def games_played_by(player: Player) -> set[int]:
    """The game that introduced them, and those where they have finished a match."""
    finished = player.participations.filter(format=OuterRef("pk"))
    return _games_where(player, Exists(finished))


def _games_where(player: Player, condition: Combinable | Q) -> set[int]:
    formats = Format.objects.filter(condition)
    games = set(formats.order_by().values_list("game", flat=True))
    return games | {player.introduced_by_id} if player.introduced_by_id else games


def of_other_games(external_ids: Collection[str], game_id: int) -> set[str]:
    """The IDs of players whom another game introduced, and this one never did under any ID."""
    rows = Player.objects.filter(external_id__among=list(external_ids)).annotate(
        survivor=Coalesce("merged_into", "pk", output_field=BigIntegerField()),
        game=Coalesce("merged_into__introduced_by", "introduced_by"),
    )
    others = rows.filter(game__isnull=False).exclude(game=game_id)
    own_alias = Player.objects.filter(merged_into=OuterRef("survivor"), introduced_by=game_id)
    return set(others.filter(~Exists(own_alias)).values_list("external_id", flat=True))


def player_in(game: Game, external_id: str, *, is_private: bool) -> Player:
    """The player, if the game knows them.

    Any key can give any ID a ticket or a starting rating, so a private site ignores those."""
    player = get_player(external_id, "id")
    games = games_played_by if is_private else games_of
    if player.introduced_by_id != game.pk and game.pk not in games(player):
        raise NotFound.saying(no_such_player(external_id), field="id")
    return player


def own_player(game: Game, external_id: str) -> Player:
    player = get_player(external_id, "id")
    require_own(player, game)
    return player


def require_own(player: Player, game: Game) -> None:
    # Any server can name any ID in a match, so a match alone gives a game no say.
    if player.introduced_by_id != game.pk:
        raise Forbidden(
            "not_this_games_player",
            "This game did not introduce this player. Ask staff.",
            field="id",
        )
