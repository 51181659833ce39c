"""The Strengths page, and the page that explains one player's."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.layout.addresses import whole_number
from pages.layout.namesakes import tell_apart
from pages.layout.scopes import scope_picker, season_asked
from pages.strengths.forest import forest_of
from ratings.formats.registry import get_format
from ratings.models import Fit, Format, Player, Scope
from ratings.players.identities import get_player
from ratings.strengths import showing
from ratings.strengths.publishing import fit_to_show
from ratings.tables.base import PAGE_SIZE
from seasons.tables import find_scope

_MATRIX_SIZE = 12


@require_safe
def show_strengths(request: HttpRequest, game: str, format: str) -> HttpResponse:
    context = _in_scope(request, get_format(game, format))
    fit = context["fit"]
    context |= _paging(request, fit.humans + fit.ais)
    rows = list(showing.listed_rows(fit, (context["page"] - 1) * PAGE_SIZE, PAGE_SIZE).values())
    matrix = showing.matrix_of(fit, _MATRIX_SIZE) if context["page"] == 1 else []
    tell_apart(rows)
    tell_apart([row for row, _ in matrix])
    context |= {"forest": rows and forest_of(rows), "matrix": matrix if matrix[1:] else []}
    return render(request, "pages/strengths/page.html", context)


@require_safe
def show_strength(request: HttpRequest, game: str, format: str, player: str) -> HttpResponse:
    found, who = get_format(game, format), get_player(player)
    if who.external_id != player:
        return redirect(
            reverse("strength", args=[game, format, who.external_id], query=request.GET)
        )
    context = _in_scope(request, found)
    context |= explanation(context["fit"], who, PAGE_SIZE, whole_number(request, "page") or 1)
    return render(request, "pages/strengths/player.html", context)


def about_fit(format: Format, scope: Scope, now: datetime) -> dict[str, Any]:
    fit = fit_to_show(format, scope, now)
    return {
        "format": format,
        "fit": fit,
        "is_fresh": fit.is_fresh(format, now),
        "too_large": str(showing.too_large()) if fit.is_too_large else "",
    }


def explanation(fit: Fit, player: Player, size: int, page: int = 1) -> dict[str, Any]:
    """A player's strength, and one page of their record against each opponent."""
    row = showing.rows_of(fit, [player.pk]).get(player.pk)
    tallies = showing.tallies_of(fit, [player.pk]).get(player.pk, {})
    pages = max(1, -(-len(tallies) // size))
    page = max(1, min(page, pages))
    shown = list(tallies)[(page - 1) * size : page * size]
    opponents = showing.rows_of(fit, shown)
    tell_apart(list(opponents.values()))
    return {
        "player": player,
        "row": row,
        "records": [(opponents[key], tallies[key]) for key in shown if key in opponents],
        "kept": len(tallies),
        "opponents": showing.count_opponents(fit, player.pk),
        "page": page,
        "pages": pages,
    }


def _in_scope(request: HttpRequest, format: Format) -> dict[str, Any]:
    now = timezone.now()
    scope = find_scope(format, season_asked(request, format, now), now)
    return {"picker": scope_picker(request, format, scope, now), **about_fit(format, scope, now)}


def _paging(request: HttpRequest, total: int) -> dict[str, int]:
    pages = max(1, -(-total // PAGE_SIZE))
    return {"page": max(1, min(pages, whole_number(request, "page") or 1)), "pages": pages}
