"""The Play page: join or leave the queue, meet the opponent, and report the match."""

from datetime import datetime
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from matchmaking.models import Mode
from matchmaking.queue.tickets import current_ticket, join_queue, keep_alive, leave_queue
from matchmaking.reporting.claims import (
    MAX_OBJECTION_LENGTH,
    confirm_report,
    dispute_report,
    report_own_match,
)
from pages.parts.lobby import Lobby
from ratings.accounts.players import ensure_player, viewing_player
from ratings.errors import Refusal
from ratings.formats import get_format
from ratings.models import Format


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def play(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now = get_format(game, format), timezone.now()
    if request.method == "POST":
        return _act(request, found, now)
    lobby = Lobby(found, viewing_player(request), now)
    if lobby.held:
        keep_alive(lobby.held, now=now)
    context = {"format": found, "lobby": lobby, "max_objection": MAX_OBJECTION_LENGTH}
    if "stage" not in request.GET:
        return render(request, "pages/play.html", context)
    # A poll. Only the numbers are ever swapped, so focus and half-typed words stay put.
    if request.GET["stage"] != lobby.stage:
        return HttpResponseClientRefresh()
    if lobby.stage == "waiting":
        return render(request, "pages/play/search.html", context)
    return HttpResponse(status=204)


def _act(request: HttpRequest, format: Format, now: datetime) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect_to_login(request.path)
    player, posted = ensure_player(request.user), request.POST
    about: dict[str, Any] = {"format": format, "match_id": posted.get("match", ""), "now": now}
    try:
        if posted.get("join") in Mode.values:
            who, mode = player.external_id, posted["join"]
            join_queue(format=format, player=who, mode=mode, from_browser=True, now=now)
        elif "leave" in posted:
            if ticket := current_ticket(format, player):
                leave_queue(ticket, now=now)
        elif "claim" in posted:
            report_own_match(player=player, claim=posted["claim"], **about)
        elif "confirm" in posted:
            confirm_report(player=player, **about)
        elif "dispute" in posted:
            dispute_report(player=player, objection=posted.get("objection", ""), **about)
        else:
            raise Refusal("Use one of the buttons on this page.")
    except Refusal as refusal:
        if busy_in := refusal.extra.get("format"):
            messages.warning(request, "You are already queued or playing here.")
            return redirect("play", format.game.slug, busy_in)
        messages.error(request, str(refusal))
    return redirect(request.path)
