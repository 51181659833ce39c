from typing import Any

from django import template
from django.utils import timezone

from matchmaking.inbox.items import Item, awaiting
from matchmaking.inbox.lines import line_for
from ratings.accounts.players import viewing_player

register = template.Library()

_SHOWN = 3
#: The kinds of item that each page already shows. A format's page shows only that format's.
_ALREADY_ON = {
    "play": {"ready_check", "report"},
    "challenges": {"challenge"},
    "me": {"correction"},
}


@register.inclusion_tag("pages/accounts/inbox_items.html", takes_context=True)
def inbox(context: template.Context) -> dict[str, Any]:
    """The first few things that await the visitor, except those that the page already shows."""
    request: Any = context.get("request")
    if not hasattr(request, "user") or not (player := viewing_player(request)):
        return {}
    page, format = getattr(request.resolver_match, "url_name", ""), context.get("format")
    if page == "inbox":
        return {}

    def is_on_page(item: Item) -> bool:
        return item.kind in _ALREADY_ON.get(page, ()) and format in (None, item.format)

    items = awaiting(player, timezone.now())
    # A ready check lasts seconds, so nothing else may push it down the screen.
    items = [item for item in items if item.kind == "ready_check"] or items
    items = [item for item in items if not is_on_page(item)]
    return {
        "entries": [(item, line_for(item, player)) for item in items[:_SHOWN]],
        "more": len(items[_SHOWN:]),
        "here": request.get_full_path(),
    }
