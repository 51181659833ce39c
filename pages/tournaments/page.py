"""A tournament's page, on which members also sign up, check in and withdraw."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from matchmaking.tournaments import entering
from matchmaking.tournaments.models import Status, System, Tournament
from matchmaking.tournaments.pairing_job import is_pairing
from matchmaking.tournaments.reading import entry_of
from pages.play.buttons import no_button_pressed
from pages.tournaments.bracket import show_bracket
from pages.tournaments.desk import next_step
from pages.tournaments.pairings import show_pairings
from pages.tournaments.people import chosen_players, entrant_size, offered_players
from pages.tournaments.pressing import answer, takes_forms
from pages.tournaments.standings import show_crosstable, show_standings
from pages.tournaments.viewing import Viewing, one_page, tournament_at
from ratings.accounts.players import ensure_player
from ratings.messages.refusals import Conflict, Forbidden


def _show_entrants(request: HttpRequest, viewing: Viewing) -> dict[str, Any]:
    tournament = viewing.tournament
    groups = tournament.format.tournaments.filter(slug__in=tournament.qualified_from).order_by(
        "name"
    )
    return one_page(request, viewing.listed, lambda row: [row]) | {"groups": groups}


_VIEWS: dict[str, Callable[[HttpRequest, Viewing], dict[str, Any]]] = {
    "pairings": show_pairings,
    "bracket": show_bracket,
    "standings": show_standings,
    "crosstable": show_crosstable,
    "entrants": _show_entrants,
}


@takes_forms
def show_tournament(request: HttpRequest, **address: str) -> HttpResponse:
    tournament, user = tournament_at(**address), request.user
    if request.method == "POST":
        if not isinstance(user, User):
            return redirect_to_login(request.get_full_path())
        return answer(request, lambda: _act(request, tournament, user))
    if "until_paired" in request.GET and "HX-Request" in request.headers:
        return HttpResponse(status=204) if is_pairing(tournament) else HttpResponseClientRefresh()
    viewing, view = Viewing(tournament, user), request.GET.get("view", "")
    view = view if view in viewing.views else viewing.usual_view
    context = viewing.context(view) | _VIEWS[view](request, viewing) | _own_part(request, viewing)
    if viewing.is_organiser:
        context |= next_step(viewing)
    if viewing.is_over and tournament.round:
        firsts = set(tournament.entrants.filter(finish=1).values_list("pk", flat=True))
        # All who were still in a knockout that was ended early share the first rank.
        if len(firsts) == 1 or not tournament.is_knockout:
            context["winners"] = [one for one in viewing.listed if one.id in firsts]
    return render(request, f"pages/tournaments/{view}.html", context | {"view": view})


def _takes_check_ins(tournament: Tournament) -> bool:
    """Once a tournament has begun, a late arrival is for its organiser to allow."""
    if tournament.system == System.SOCIAL:
        return tournament.status != Status.FINISHED
    return tournament.status == Status.REGISTERING


def _own_part(request: HttpRequest, viewing: Viewing) -> dict[str, Any]:
    tournament, own = viewing.tournament, viewing.own
    is_in = bool(own and not own.is_withdrawn)
    context: dict[str, Any] = {
        "is_in": is_in,
        "may_sign_up": not is_in and entering.takes_sign_ups(tournament),
        "may_check_in": is_in and _takes_check_ins(tournament),
        "teammates": range(entrant_size(tournament) - 1),
    }
    if context["may_sign_up"] and context["teammates"] and request.user.is_authenticated:
        entered = [one.key for row in viewing.board.entrants.values() for one in row.players]
        besides = [*entered, viewing.player.pk] if viewing.player else entered
        context["offered"] = offered_players(tournament.format, besides=besides)
    return context


def _act(request: HttpRequest, tournament: Tournament, user: User) -> None:
    posted, player, now = request.POST, ensure_player(user), timezone.now()
    button = posted.get("do")
    if button == "sign_up":
        teammates, name = chosen_players(posted.getlist("teammate")), posted.get("team_name")
        entering.sign_up(tournament, player, teammates=teammates, name=name, now=now)
        return
    if button not in ("check_in", "sit_out", "withdraw"):
        raise no_button_pressed()
    entry = entry_of(tournament, player)
    if button == "withdraw":
        if entry:
            entering.withdraw(tournament, entry.pk, now=now)
        messages.success(request, _("You have withdrawn."))
    elif not entry or entry.is_withdrawn:
        raise Conflict("not_entered", _("You are not entered in this tournament."))
    elif not _takes_check_ins(tournament):
        raise Forbidden("check_in_closed", _("It has begun, so tell the organiser."))
    else:
        entering.set_present(tournament, [entry.pk], button == "check_in", now=now)
