"""The League Table."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.parts.addresses import whole_number
from pages.parts.charts import histogram
from pages.parts.scopes import scope_picker
from ratings.accounts.players import viewing_player
from ratings.formats import get_format
from ratings.models import Board, Format, Player, Scope
from ratings.search import search_players
from ratings.tables.base import PAGE_SIZE, TableRow
from seasons.tables import Choice, SnapshotTable, choose_table


@require_safe
def league_table(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now = get_format(game, format), timezone.now()
    choice = _chosen_table(request, found, now)
    table, ai = choice.table, _wants_ais(request)
    distribution = table.distribution()
    total = sum(players for _, players in distribution)
    pages = max(1, -(-total // PAGE_SIZE))
    number = max(1, min(pages, whole_number(request, "page") or 1))

    if search := request.GET.get("q", "").strip():
        # A snapshot may list a player whom a correction has since taken out of the live scope.
        within = None if choice.snapshot else choice.scope.pk
        named = search_players(search, PAGE_SIZE, within, merged_names=bool(choice.snapshot))
        rows = table.rows_of(named)
    else:
        rows = table.page(number)

    viewer = viewing_player(request)
    position = table.position_of(viewer.pk) if viewer else None
    # After a merge a snapshot may list the viewer twice. `position_of` prefers their own line too.
    yours = {row["player"]: row for row in table.rows_of([viewer.pk])} if viewer else {}
    you = yours.get(viewer.external_id, next(iter(yours.values()))) if viewer and yours else None
    is_amended = choice.snapshot is not None and choice.snapshot.revision > 1
    context = {
        "format": found,
        "picker": scope_picker(request, found, choice.scope, now),
        "scope": choice.scope,
        "snapshot": choice.snapshot,
        "snapshots": choice.snapshots,
        "is_amended": is_amended,
        "missed_closing": not choice.snapshot and _is_closed(found, choice.scope, now),
        "ai": ai,
        "has_ais": any(era.rules.rate_ai for era in found.rulebook.eras),
        "has_marks": bool(table.badges.divisions or table.badges.placement_matches),
        "search": search,
        "search_is_full": len(rows) >= PAGE_SIZE,
        "rows": _beside_the_original(rows, choice, ai) if is_amended else rows,
        "podium": rows[:3] if number == 1 and not search and len(rows) >= 3 else [],
        "total": total,
        "page": number,
        "pages": pages,
        "you": you,
        "your_id": you["player"] if you else None,
        "your_ids": set(yours),
        "your_page": (position or 0) // PAGE_SIZE + 1,
        "chart": histogram(distribution, table.badges, you["rating"] if you else None),
    }
    return render(request, "pages/table.html", context)


def _is_closed(format: Format, scope: Scope, now: datetime) -> bool:
    if not scope.ends_at or scope.ends_at > now:
        return False
    return format.game.seasons.filter(slug=scope.slug, closed_at__isnull=False).exists()


def _wants_ais(request: HttpRequest) -> bool:
    return request.GET.get("ai") == "1"


def _chosen_table(request: HttpRequest, format: Format, now: datetime) -> Choice:
    return choose_table(
        format,
        now=now,
        season=request.GET.get("season"),
        ai=_wants_ais(request),
        revision=whole_number(request, "revision"),
    )


def _beside_the_original(rows: list[TableRow], choice: Choice, ai: bool) -> list[dict[str, Any]]:
    original = SnapshotTable(choice.snapshots[0], Board.AIS if ai else Board.HUMANS)
    players = Player.objects.filter(external_id__in=[row["player"] for row in rows])
    keys = dict(players.values_list("external_id", "pk"))
    was = original.row_of_each(keys.values())
    return [{**row, "original": was.get(keys.get(row["player"], 0))} for row in rows]
