"""The League Table."""

from datetime import datetime
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from pages.layout.addresses import whole_number
from pages.layout.charts import histogram
from pages.layout.deviations import grow_deviations
from pages.layout.namesakes import tell_apart
from pages.layout.scopes import scope_picker, season_asked
from pages.tables.page_cache import shared_page
from pages.tables.places import has_races, with_average_places
from pages.tables.rows import RowLayout
from pages.tables.search import rows_matching
from pages.tables.tags import tag_picker
from ratings.accounts.players import viewing_player
from ratings.formats.registry import get_format
from ratings.models import Board, Format, Player, Scope
from ratings.models.lookups import find_player_key
from ratings.strengths.showing import too_large
from ratings.tables.base import PAGE_SIZE, Table, TableRow
from ratings.tables.by_strength import StrengthTable
from ratings.tables.by_tag import TagTable
from seasons.tables import Choice, SnapshotTable, choose_table, lists_only_ais

#: Printing the first page prints the whole table, if it has at most this many players.
PRINTS_WHOLE = 200
#: A longer table has a print view, with this many players on a page.
PRINTED_PAGE_SIZE = 1000


@require_safe
def league_table(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found = get_format(game, format)
    return shared_page(request, found, lambda: _table_page(request, found, timezone.now()))


def _table_page(request: HttpRequest, found: Format, now: datetime) -> HttpResponse:
    has_ais = any(era.rules.rate_ai for era in found.rulebook.eras)
    choice, ai = _shown_table(request, found, now)
    table = choice.table
    distribution = table.distribution()
    total = sum(players for _, players in distribution)
    size = PRINTED_PAGE_SIZE if request.GET.get("print") == "1" else PAGE_SIZE
    pages = max(1, -(-total // size))
    sought, sought_position = _sought(request, table)
    number = max(1, min(pages, whole_number(request, "page") or sought_position // size + 1))
    search = request.GET.get("q", "").strip()
    start, prints_whole = (number - 1) * size, number == 1 and total <= PRINTS_WHOLE
    if search:
        rows = rows_matching(search, choice, ai=ai)
    else:
        rows = table.rows(start, PRINTS_WHOLE if prints_whole else size)
    tell_apart(rows)
    choice.scope.format = found
    grow_deviations({choice.scope: rows}, now)

    viewer = viewing_player(request)
    position = table.position_of(viewer.pk) if viewer else None
    # After a merge a snapshot may list the viewer twice. `position_of` prefers their own row too.
    yours = {row["player"]: row for row in table.rows_of([viewer.pk])} if viewer else {}
    you = yours.get(viewer.external_id, next(iter(yours.values()))) if viewer and yours else None
    is_amended = choice.snapshot is not None and choice.snapshot.revision > 1
    picker = scope_picker(request, found, choice.scope, now)
    layout = RowLayout(
        found.get_absolute_url(),
        picker.query,
        get_language(),
        ai,
        has_marks=bool(table.badges.divisions) or any(row["placement"] for row in rows),
        has_deviations=any(row["deviation"] for row in rows),
        is_amended=is_amended,
        is_by_strength=table.is_by_strength,
        has_places=has_races(found),
    )
    podium = [row for row in rows[:3] if row["rank"]] if number == 1 and not search else []
    listed = _beside_the_original(rows, choice, ai) if is_amended else rows
    if layout.has_places:
        listed = with_average_places(listed, choice.scope)
    context = {
        "format": found,
        "picker": picker,
        "scope": choice.scope,
        "snapshot": choice.snapshot,
        "snapshots": choice.snapshots,
        "is_amended": is_amended,
        "missed_closing": not choice.snapshot and _is_closed(found, choice.scope, now),
        "ai": ai,
        "tags": tag_picker(found, choice, ai=ai),
        "has_ais": has_ais,
        "layout": layout,
        "sought": sought,
        "ranks_everyone": not any(era.rules.ranked_from for era in found.rulebook.eras),
        "search": search,
        "search_is_full": len(rows) >= PAGE_SIZE,
        "rows": listed[:size],
        "paper_rows": listed[size:],
        "printed": (start + 1, start + len(rows)) if len(rows) < total and not search else None,
        "has_print_view": total > PRINTS_WHOLE and size == PAGE_SIZE,
        "now": now,
        "podium": podium if len(podium) == 3 else [],
        "total": total,
        "page": number,
        "pages": pages,
        "you": you,
        "your_id": you["player"] if you else None,
        "your_ids": set(yours),
        "your_page": (position or 0) // size + 1,
        "chart": histogram(distribution, table.badges, you["rating"] if you else None),
    }
    if isinstance(whole := table.whole if isinstance(table, TagTable) else table, StrengthTable):
        context |= {"fit": whole.fit, "is_fresh": whole.fit.is_fresh(found, now)}
    elif found.rules.rank_by == "strength" and not choice.snapshot:
        context["too_large"] = str(too_large())
    return render(request, "pages/tables/league_table.html", context)


def _shown_table(request: HttpRequest, format: Format, now: datetime) -> tuple[Choice, bool]:
    """The table, and whether it is the AIs'. Theirs is the default if no human is listed."""
    season, revision = season_asked(request, format, now), whole_number(request, "revision")
    choose = partial(
        choose_table, format, now=now, season=season, revision=revision, tag=request.GET.get("tag")
    )
    choice = choose(ai=_wants_ais(request))
    if "ai" not in request.GET and lists_only_ais(format, choice.table, choose):
        return choose(ai=True), True
    return choice, _wants_ais(request)


def _sought(request: HttpRequest, table: Table) -> tuple[str, int]:
    """The ID and position of the player whose row a link leads to."""
    player = request.GET.get("player", "")
    key = find_player_key(player) if player else None
    return player, (key and table.position_of(key)) or 0


def _is_closed(format: Format, scope: Scope, now: datetime) -> bool:
    if not scope.ends_at or scope.ends_at > now:
        return False
    return format.game.seasons.filter(slug=scope.slug, closed_at__isnull=False).exists()


def _wants_ais(request: HttpRequest) -> bool:
    return request.GET.get("ai") == "1"


def _beside_the_original(rows: list[TableRow], choice: Choice, ai: bool) -> list[dict[str, Any]]:
    first, board = choice.snapshots[0], Board.AIS if ai else Board.HUMANS
    original = SnapshotTable(first, board)
    players = Player.objects.filter(external_id__in=[row["player"] for row in rows])
    keys = dict(players.values_list("external_id", "pk"))
    was = original.row_of_each(keys.values())
    if isinstance(choice.table, TagTable):
        tagged = TagTable(original, choice.scope.pk, first.revision, board, choice.table.tag)
        ranks = {row["player"]: row["rank"] for row in tagged.rows_of(keys.values())}
        for row in was.values():
            row["rank"] = ranks.get(row["player"])
    return [
        {**row, "original_rank": old and old["rank"], "original_rating": old and old["rating"]}
        for row in rows
        for old in [was.get(keys.get(row["player"], 0))]
    ]
