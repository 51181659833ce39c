"""Fair teams for whoever asks, with no club night. Nothing is stored."""

from datetime import datetime
from itertools import chain
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from matchmaking.reporting.people import nameable_players
from pages.layout.namesakes import distinct_names
from ratings.accounts.players import viewing_player
from ratings.engine.moments import to_moment
from ratings.matches.reading import latest_match_ids
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import Format, Participant, Player
from ratings.models.players import ANONYMOUS_ID
from ratings.players.search import search_players
from ratings.predicting.lineups import MOST_LINED_UP, even_round
from ratings.predicting.predictions import forecast, shape_in_words
from ratings.predicting.trials import Trial

_OFFERED = 36
_FOUND = 12
_RECENT_MATCHES = 60


def show_lineups(request: HttpRequest, format: Format) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    # Read at most one player over the limit, which is enough to have the line-up refused.
    asked = request.GET.getlist("player")[: MOST_LINED_UP + 1]
    known = Player.objects.filter(external_id__among=asked).select_related("merged_into")
    by_id = {player.external_id: player.merged_into or player for player in known}
    present = list(dict.fromkeys(by_id[one] for one in asked if one in by_id))
    matching = _offerable(search_players(search, _FOUND))
    offered = dict.fromkeys(chain(present, matching, _regulars(format, viewing_player(request))))
    names = distinct_names({player.external_id: player.name for player in offered})
    context = {
        "format": format,
        "shape": shape_in_words(format.rules),
        "search": search,
        "nobody_matches": search and not matching,
        "offered": [(p.external_id, names[p.external_id], p in present) for p in offered],
    }
    if present and "find" not in request.GET:
        try:
            context |= _matches(format, present, names, timezone.now())
        except Refusal as refusal:
            context["refusal"] = FormDoor().word(refusal.message)
    return render(request, "pages/tournaments/lineups.html", context)


def _offerable(keys: list[int]) -> QuerySet[Player]:
    shown = Player.objects.filter(pk__in=keys, hidden=False)
    return shown.exclude(external_id__startswith=ANONYMOUS_ID)


def _regulars(format: Format, viewer: Player | None) -> list[Player]:
    """The viewer, then whoever played last or was given a rating. A member sees newcomers too."""
    seats = Participant.objects.filter(match__in=latest_match_ids([format], _RECENT_MATCHES))
    latest = dict.fromkeys(seats.order_by("-match_id").values_list("player", flat=True))
    seeded = format.starting_ratings.values_list("player", flat=True)[:_OFFERED]
    newest = nameable_players(None).order_by("-pk").values_list("pk", flat=True)[:_OFFERED]
    keys = list(dict.fromkeys([*latest, *seeded, *(newest if viewer else ())]))[:_OFFERED]
    players = _offerable(keys).order_by("folded_name")
    return [viewer, *players] if viewer else list(players)


def _matches(
    format: Format, present: list[Player], names: dict[str, str], now: datetime
) -> dict[str, Any]:
    lineups, left_out = even_round(format=format, players=[one.external_id for one in present])
    matches: list[Any] = [forecast(Trial(format.rules, teams, to_moment(now))) for teams in lineups]
    for match in matches:
        for side in match["sides"]:
            for stakes in side["players"]:
                stakes["name"] = names[stakes["player"]]
    return {"matches": matches, "waiting": [names[one.player] for one in left_out]}
