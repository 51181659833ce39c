"""The Play page: join or leave the queue, meet the others, and report the match."""

from datetime import datetime
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from matchmaking.inbox.telling import dismiss_confirmations, dismiss_news
from matchmaking.models import Answer, Mode
from matchmaking.queue import parties
from matchmaking.queue.ready_check import answer_check
from matchmaking.queue.tickets import current_ticket, keep_alive, leave_queue
from matchmaking.reporting.endings import ending_by_places, sides_from
from matchmaking.reporting.reports import (
    MAX_OBJECTION_LENGTH,
    call_off,
    confirm_report,
    dispute_report,
    report_own_match,
    take_back,
)
from pages.accounts.double_clicks import once_per_tap
from pages.layout.addresses import next_address
from pages.play.buttons import no_button_pressed
from pages.play.lobby import Lobby
from pages.play.recorded_matches import recorded_matches
from ratings.accounts.players import ensure_player, viewing_player
from ratings.formats.registry import get_format
from ratings.matches.reading import describe_match
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import Format, Player


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def play(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now = get_format(game, format), timezone.now()
    if request.method == "POST":
        return _act(request, found, now)
    lobby = Lobby(found, viewing_player(request), now, request.GET.get("party", ""))
    if lobby.held:
        keep_alive(lobby.held, now=now)
    if lobby.party and lobby.player:
        parties.note_presence(found, lobby.player, now)
    context: dict[str, Any] = {
        "format": found,
        "lobby": lobby,
        "max_objection": MAX_OBJECTION_LENGTH,
    }
    if "stage" not in request.GET:
        context["address"] = request.build_absolute_uri(request.path)
        context["recorded_matches"] = recorded_matches(found, lobby.player, now)
        return render(request, "pages/play/page.html", context)
    # The rest answers the page's poll. Unless the stage or state has changed, only the numbers
    # are replaced, so that the focus and any half-typed words are kept.
    if (request.GET["stage"], request.GET.get("state", "")) != (lobby.stage, lobby.state):
        return HttpResponseClientRefresh()
    if lobby.stage == "waiting":
        return render(request, "pages/play/search.html", context)
    if lobby.stage == "proposed":
        return render(request, "pages/play/countdown.html", context)
    return HttpResponse(status=204)


def _act(request: HttpRequest, format: Format, now: datetime) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect_to_login(request.path)
    player = ensure_player(request.user)
    back = next_address(request.POST, request.path)

    def press() -> str:
        act = _act_on_match if "match" in request.POST else _act_on_queue
        act(request.POST, format, player, now)
        return back

    try:
        once_per_tap(request, press)
        if "take_back" in request.POST:
            said = _("The record of your game in {format} was taken back.")
            messages.success(request, said.format(format=format))
    except Refusal as refusal:
        busy_in = refusal.extra.get("format", format.slug)
        if busy_in != format.slug and not parties.party_of(format, player):
            messages.warning(request, _("You are already queued or playing here."))
            return redirect("play", format.game.slug, busy_in)
        # Someone else closed the match first. That is no mistake, and the page shows the outcome.
        tell = messages.info if refusal.message.code == "match_not_open" else messages.error
        tell(request, FormDoor().word(refusal.message))
        if "dispute" in request.POST and (objection := _objection(request.POST)):
            unsent = _("Your objection was not sent. You wrote: {objection}")
            messages.warning(
                request, unsent.format(objection=objection[: 4 * MAX_OBJECTION_LENGTH])
            )
    return redirect(back)


def _objection(posted: QueryDict) -> str:
    """A browser counts a line break as one character against the limit, but sends two."""
    return posted.get("objection", "").replace("\r\n", "\n")


def _act_on_queue(posted: QueryDict, format: Format, player: Player, now: datetime) -> None:
    about: dict[str, Any] = {"format": format, "player": player, "now": now}
    if (mode := posted.get("join", "")) in Mode.values:
        parties.queue_from_page(mode=mode, roles=posted.getlist("role"), **about)
        dismiss_confirmations(format=format, player=player)
    elif "choose_roles" in posted:
        parties.choose_roles(format=format, player=player, roles=posted.getlist("role"))
    elif "leave" in posted:
        if ticket := current_ticket(format, player):
            leave_queue(ticket, now=now)
    elif (answer := posted.get("answer", "")) in (Answer.ACCEPTED, Answer.DECLINED):
        if ticket := current_ticket(format, player):
            answer_check(ticket, Answer(answer), player_id=player.pk, now=now)
    elif "start_party" in posted:
        parties.start_party(**about)
    elif token := posted.get("join_party"):
        parties.join_party(token=token, **about)
    elif "leave_party" in posted:
        parties.leave_party(**about)
    elif member := posted.get("remove"):
        parties.remove_member(format=format, leader=player, member=member, now=now)
    else:
        raise no_button_pressed()


def _act_on_match(posted: QueryDict, format: Format, player: Player, now: datetime) -> None:
    about: dict[str, Any] = {"format": format, "match_id": posted["match"], "player": player}
    leavers = set(map(_number, posted.getlist("left")))
    if outcome := posted.get("claim"):
        report_own_match(outcome=outcome, leavers=leavers, now=now, **about)
    elif "places" in posted:
        participants = describe_match(format, about["match_id"])["participants"]
        sides = sides_from([participant["team"] for participant in participants])
        places = [_number(posted.get(f"place-{number}", "")) for number in range(len(sides))]
        report_own_match(outcome=ending_by_places(sides, places, leavers), now=now, **about)
    elif "confirm" in posted:
        confirm_report(now=now, **about)
    elif "dispute" in posted:
        dispute_report(objection=_objection(posted), now=now, **about)
    elif "call_off" in posted:
        call_off(now=now, **about)
    elif "take_back" in posted:
        take_back(now=now, **about)
    elif "dismiss" not in posted:
        raise no_button_pressed()
    # What their own button did is no news to them.
    dismiss_news(state=posted.get("state", ""), **about)


def _number(typed: str) -> int:
    """Text that is not a small whole number becomes -1, which is neither a seat nor a place."""
    return int(typed) if typed.isdecimal() and len(typed) < 5 else -1
