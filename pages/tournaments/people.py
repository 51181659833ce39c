"""Whom these pages offer to enter, and entering those who were ticked."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from matchmaking.reporting.people import nameable_players
from matchmaking.tournaments.entering import enter
from matchmaking.tournaments.models import Member, System, Tournament
from pages.layout.namesakes import distinct_names
from ratings.matches.reading import latest_match_ids
from ratings.messages.refusals import Refusal
from ratings.models import Format, Participant, Player
from ratings.players.identities import player_key
from ratings.players.search import search_players

_MOST_OF_A_KIND = 100
_MOST_FOUND = 30


def offered_players(
    format: Format,
    *,
    search: str = "",
    besides: Collection[int] = (),
    including: Collection[str] = (),
) -> list[tuple[str, str]]:
    """IDs and names. Without a search: the newest members, and whoever played or entered last."""
    nameable = nameable_players(None).exclude(pk__among=list(besides))
    if search:
        keys = search_players(search, _MOST_FOUND)
    else:
        seats = Participant.objects.filter(match__in=latest_match_ids([format], _MOST_OF_A_KIND))
        entries = Member.objects.filter(entrant__tournament__format=format).order_by("-pk")
        keys = [
            *seats.order_by("-match_id").values_list("player", flat=True)[: 2 * _MOST_OF_A_KIND],
            *entries.values_list("player", flat=True)[:_MOST_OF_A_KIND],
            *nameable.order_by("-pk").values_list("pk", flat=True)[:_MOST_OF_A_KIND],
        ]
    found = nameable.filter(Q(pk__among=keys) | Q(external_id__among=list(including)))
    found = found.order_by("folded_name", "pk")
    return list(distinct_names(dict(found.values_list("external_id", "name"))).items())


def chosen_players(ids: Sequence[str]) -> list[Player]:
    """Nobody can name a player who is hidden or erased, or an AI."""
    keys = [player_key(one) for one in ids if one]
    players = nameable_players(None).in_bulk(keys)
    if not players.keys() >= set(keys):
        raise Refusal("player_not_on_offer", _("One of those players can no longer be chosen."))
    return [players[key] for key in keys]


def entrant_size(tournament: Tournament) -> int:
    if tournament.system == System.SOCIAL:
        return 1
    return tournament.team_size or tournament.format.rules.team_size.least


@transaction.atomic
def enter_players(
    tournament: Tournament, players: Sequence[Player], *, now: datetime, team_name: str = ""
) -> None:
    """Each alone, or all as one team where entrants are teams."""
    if entrant_size(tournament) > 1:
        enter(tournament, players, name=team_name, now=now)
        return
    for player in players:
        enter(tournament, [player], now=now)
