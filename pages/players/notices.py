"""The corrections to a player's ratings.

A correction leaves a `Notice` in each scope that it moved. Pages show those together, as one.
"""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from ratings.models import Format, Notice, Player
from ratings.players.identities import get_player
from ratings.settling.notices import KEPT_FOR

_A_PAGE = 25


class Correction(NamedTuple):
    format: Format
    created_at: datetime
    explanation: str
    parts: list[Notice]  # all time first
    matches_url: str


def corrections_of(player: Player, format: Format | None = None) -> list[Correction]:
    """The newest first. Similar notices are combined and old ones deleted, so they are few."""
    notices = player.notices.order_by("-created_at", "-pk")
    if format:
        notices = notices.filter(scope__format=format).select_related("scope")
    else:
        notices = notices.select_related("scope__format__game")
    occasions = defaultdict(list)
    for notice in notices:
        notice.scope.format = format or notice.scope.format
        occasion = notice.occasion or notice.created_at
        occasions[notice.scope.format_id, occasion, notice.causes].append(notice)
    return [_correction(player, parts) for parts in occasions.values()]


def _correction(player: Player, parts: list[Notice]) -> Correction:
    latest, format = parts[0], parts[0].scope.format
    # A notice that combines several late results has only the last one's `since`. That would hide
    # the earlier matches, so such a notice links to the whole history.
    since = min((p.since for p in parts if p.since and p.times == 1), default=None)
    url = reverse(
        "profile",
        args=[format.game.slug, format.slug, player.external_id],
        query={"since": since.isoformat()} if since else None,
        fragment="matches",
    )
    parts = sorted(parts, key=lambda part: part.scope.slug)
    return Correction(format, latest.created_at, latest.explanation, parts, url)


@require_safe
def show_corrections(request: HttpRequest, player: str) -> HttpResponse:
    who = get_player(player)
    corrections = Paginator(corrections_of(who), _A_PAGE).get_page(request.GET.get("page"))
    context = {
        "player": who,
        "corrections": corrections,
        "page": corrections.number,
        "pages": corrections.paginator.num_pages,
        "kept_days": KEPT_FOR.days,
    }
    return render(request, "pages/players/notices.html", context)
