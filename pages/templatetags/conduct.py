from typing import Any

from django import template
from django.utils import timezone

from matchmaking.conduct.strikes import conduct_by_game
from matchmaking.reporting.inbox import awaiting
from ratings.accounts.players import viewing_player
from ratings.models import Game, Player

register = template.Library()


@register.inclusion_tag("pages/parts/conduct.html")
def conduct_notices(player: Player | None, game: Game | None = None) -> dict[str, Any]:
    """A player's warning or restriction in each game, or in one."""
    conduct = conduct_by_game(player.pk, timezone.now()) if player else {}
    games = [game] if game else Game.objects.filter(pk__in=conduct)
    return {"notices": [(game, conduct[game.pk]) for game in games if game.pk in conduct]}


@register.inclusion_tag("pages/play/inbox.html", takes_context=True)
def inbox(context: template.Context) -> dict[str, Any]:
    """What awaits the visitor, but for what the Play page that they are on already asks."""
    request: Any = context.get("request")
    if not hasattr(request, "user") or not (player := viewing_player(request)):
        return {}
    playing = lobby.format if (lobby := context.get("lobby")) else None
    items = [
        item
        for item in awaiting(player, timezone.now())
        if item.kind == "decision" or item.format != playing
    ]
    return {"items": items, "here": request.get_full_path()}
