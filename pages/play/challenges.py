"""The Challenges page: a player's open and past challenges, and whom to challenge next."""

from datetime import datetime
from typing import Any, NamedTuple

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from matchmaking.challenges import offers
from matchmaking.challenges.opponents import LATELY, find_opponents, suggest_opponents
from matchmaking.challenges.reading import closed_challenges, open_challenges, takes_challenges
from matchmaking.inbox.lines import record_url
from matchmaking.models import Challenge
from pages.accounts.double_clicks import once_per_tap
from pages.layout.namesakes import distinct_names
from pages.play.buttons import no_button_pressed
from ratings.accounts.players import ensure_player, viewing_player
from ratings.formats.registry import get_format
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Forbidden, Refusal
from ratings.models import Format, Player
from ratings.players.identities import get_player

Status = Challenge.Status

_CLOSED_SHOWN = 8
_ANSWERS = {"accept": Status.ACCEPTED, "decline": Status.DECLINED, "withdraw": Status.WITHDRAWN}


class ChallengeRow(NamedTuple):
    challenge: Challenge
    is_own: bool  # whether the viewer offered it
    opponent: Player
    name: str
    record_url: str


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def challenges(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now, user = get_format(game, format), timezone.now(), request.user
    if request.method == "POST":
        if not user.is_authenticated:
            return redirect_to_login(request.path)
        member = ensure_player(user)

        def press() -> str:
            _act(request.POST, found, member, now)
            return request.path

        try:
            once_per_tap(request, press)
        except Refusal as refusal:
            messages.error(request, FormDoor().word(refusal.message))
        return redirect(request.path)
    context: dict[str, Any] = {"format": found, "days": offers.LASTS.days, "lately": LATELY.days}
    if not takes_challenges(found):
        context["is_served"] = True
    elif player := viewing_player(request):
        context |= {"player": player} | _lists(found, player, request.GET.get("q", "").strip(), now)
    return render(request, "pages/play/challenges.html", context)


def _lists(format: Format, player: Player, search: str, now: datetime) -> dict[str, Any]:
    try:
        offers.check_may_challenge(format, player, now)
    except Forbidden as refusal:
        return {"refusal": FormDoor().word(refusal.message)}
    under_way = list(open_challenges(format, player, now).order_by("expires_at", "pk"))
    closed = list(closed_challenges(format, player)[:_CLOSED_SHOWN])
    engaged = {challenge.opponent_of(player).pk for challenge in under_way}
    if search:
        opponents = find_opponents(format, player, search, now)
    else:
        opponents = suggest_opponents(format, player, now, besides=engaged)
    shown = [c.opponent_of(player) for c in under_way + closed] + [o.player for o in opponents]
    names = distinct_names({one.external_id: one.name for one in shown})
    limits = offers.limits_reached(format, player, [o.player for o in opponents], under_way, now)
    why_not = {key: FormDoor().word(refusal.message) for key, refusal in limits.items()}

    def row(challenge: Challenge) -> ChallengeRow:
        other, is_own = challenge.opponent_of(player), challenge.challenger_id == player.pk
        return ChallengeRow(
            challenge, is_own, other, names[other.external_id], record_url(format, other)
        )

    return {
        "under_way": list(map(row, under_way)),
        "closed": [(row(one), Status(one.outcome).label) for one in closed],
        "opponents": [
            (one, names[one.player.external_id], why_not.get(one.player.pk)) for one in opponents
        ],
        "engaged": engaged,
        "search": search,
    }


def _act(posted: QueryDict, format: Format, player: Player, now: datetime) -> None:
    about: dict[str, Any] = {"format": format, "player": player, "now": now}
    if opponent := posted.get("opponent"):
        offers.offer_challenge(opponent=get_player(opponent), **about)
        return
    for button, answer in _ANSWERS.items():
        if (key := posted.get(button, "")).isdecimal() and len(key) < 19:
            offers.answer_challenge(challenge_id=int(key), answer=answer, **about)
            return
    # "Join" only needs the account to have a player, and the view has made one by now.
    if "join" not in posted:
        raise no_button_pressed()
