"""The choice of Current Season, All Time or a past season, which is kept in the URL."""

from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import BooleanField, Func, Manager, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from pages.layout.navigation import Link
from ratings.models import Format, Scope
from seasons.tables import CURRENT

# The parameters that survive a change of scope. A page number or a cursor would not make sense.
_KEPT = ("ai", "excluded", "q", "tag")


class ScopePicker(NamedTuple):
    main: list[Link]
    past: list[Link]
    scope: Scope  # a season has `is_closed`
    is_running: bool
    is_between: bool  # the current season was asked for, and there is none

    @property
    def query(self) -> str:
        """The query string that keeps a link in this scope."""
        return (
            f"?season={CURRENT if self.is_running else self.scope.slug}" if self.scope.slug else ""
        )

    @property
    def is_past(self) -> bool:
        return any(link.is_current for link in self.past)


def with_closing(scopes: Manager[Scope]) -> QuerySet[Scope]:
    """Adds `is_closed` to each scope: whether its final standings are kept as a snapshot."""
    # Django's `Exists` would take longer to build than this takes to run.
    sql = "EXISTS (SELECT 1 FROM seasons_snapshot WHERE scope_id = %(expressions)s)"
    return scopes.annotate(is_closed=Func("pk", template=sql, output_field=BooleanField()))


def scope_picker(request: HttpRequest, format: Format, chosen: Scope, now: datetime) -> ScopePicker:
    kept = {name: request.GET[name] for name in _KEPT if name in request.GET}

    def link(label: str, season: str, is_current: bool) -> Link:
        query = urlencode(kept | {"season": season} if season else kept)
        return Link(label, f"?{query}", is_current)

    main, past, is_running = [link(_("All Time"), "", chosen.is_all_time)], [], False
    scopes = format.scopes.all() if chosen.is_all_time else with_closing(format.scopes)
    for scope in scopes.filter(starts_at__lte=now, is_shown=True).order_by("-starts_at"):
        chosen = scope if scope == chosen else chosen
        if scope.ends_at and scope.ends_at > now:
            is_running = scope == chosen
            main.insert(0, link(_("Current Season"), CURRENT, is_running))
        else:
            past.append(link(scope.name, scope.slug, scope == chosen))
    is_between = request.GET.get("season") == CURRENT and not is_running
    return ScopePicker(main, past, chosen, is_running, is_between)


def season_asked(request: HttpRequest, format: Format, now: datetime) -> str | None:
    """Between seasons, a saved link to the current one shows the last, or else all time."""
    if (season := request.GET.get("season")) != CURRENT:
        return season
    begun = format.scopes.filter(starts_at__lte=now, is_shown=True).order_by("-starts_at")
    return begun.values_list("slug", flat=True).first()
