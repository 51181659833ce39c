"""What other pages show of tournaments."""

from typing import Any

from django import template

from matchmaking.tournaments.reading import event_of, finishes_of, has_entered_any
from ratings.models import Format, Player

register = template.Library()

_MOST_FINISHES = 20


@register.inclusion_tag("pages/tournaments/finishes.html")
def tournament_finishes(player: Player, format: Format | None = None) -> dict[str, Any]:
    """A hidden player has no ranks."""
    if player.hidden or not has_entered_any(player):
        return {}
    finishes = finishes_of(player).filter(tournament__round__gt=0)
    finishes = finishes.filter(tournament__format=format) if format else finishes
    return {"finishes": finishes[:_MOST_FINISHES], "names_format": not format}


@register.inclusion_tag("pages/tournaments/event.html")
def match_event(format: Format, match_id: str) -> dict[str, Any]:
    return {"event": event_of(format, match_id), "format": format}
