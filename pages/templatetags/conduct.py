from typing import Any

from django import template
from django.utils import timezone

from matchmaking.conduct.strikes import conduct_by_game
from ratings.models import Game, Player

register = template.Library()


@register.inclusion_tag("pages/players/conduct.html")
def conduct_notices(player: Player | None, game: Game | None = None) -> dict[str, Any]:
    """A player's warning or restriction in each game, or in one."""
    conduct = conduct_by_game(player.pk, timezone.now()) if player else {}
    games = [game] if game else Game.objects.filter(pk__in=conduct)
    return {"notices": [(game, conduct[game.pk]) for game in games if game.pk in conduct]}
