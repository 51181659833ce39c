from typing import Any

from django import template
from django.utils import timezone

from matchmaking.inbox.entries import AccountItem, entries_for
from matchmaking.inbox.items import Item, sources_awaiting
from pages.tournaments.appointments import is_told_by, next_appointments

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
    """The first few things that await the visitor, except those that the page already shows.

    Above them is the visitor's table in each of their tournaments.
    """
    request: Any = context.get("request")
    if not hasattr(request, "user") or not request.user.is_authenticated:
        return {}
    page, format = getattr(request.resolver_match, "url_name", ""), context.get("format")
    if page == "inbox":
        return {}

    lobby = context.get("lobby")
    # These cards have buttons of their own to answer or dismiss with.
    reports = (one["report"] for one in context.get("recorded_matches") or ())
    fixtures = [one.fixture for one in reports if one.status in ("pending", "standing")]
    fixtures.append(getattr(lobby, "confirmed_fixture", None))

    def is_on_page(item: Item | AccountItem) -> bool:
        if item.fixture and item.fixture in fixtures:
            return True
        if isinstance(item, Item) and item.note:
            return item.note.pk in dict(context.get("notes") or ())
        return item.kind in _ALREADY_ON.get(page, ()) and format in (None, item.format)

    player, now = getattr(request.user, "player", None), timezone.now()
    own = sources_awaiting(player, now) if player else {}
    entries = entries_for(request.user, now, own)
    # A ready check lasts seconds, so nothing else may push it down the screen.
    checks = [entry for entry in entries if entry[0].kind == "ready_check"]
    appointments = next_appointments(player) if player and "tournaments" in own else []
    entries = [(item, line) for item, line in checks or entries if not is_on_page(item)]
    entries = [(item, line) for item, line in entries if not is_told_by(item, appointments)]
    # Nor may old news push a search or a match off a phone's screen.
    is_busy = getattr(lobby, "stage", "idle") not in ("idle", "reported")
    shown = [(item, line) for item, line in entries if not (is_busy and item.is_news)][:_SHOWN]
    return {
        "entries": shown,
        "more": len(entries) - len(shown),
        "appointments": [] if checks else appointments,
        "here": request.get_full_path(),
    }
