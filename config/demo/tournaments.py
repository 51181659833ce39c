"""The demo's two tournaments: a knockout that is over, and a Swiss that is under way."""

import random
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from config.demo.cast import HUMANS, SAMPLE_PLAYER, Character, play_out
from matchmaking.tournaments.entering import enter
from matchmaking.tournaments.models import Tournament
from matchmaking.tournaments.rounds import Request, pair_round
from matchmaking.tournaments.scoreboard import Scoreboard
from matchmaking.tournaments.setup import create_tournament
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.models import Format, Player

_CAST = {character.id: character for character in HUMANS}
_ROUND = timedelta(minutes=25)
_DRAW_RATE = 0.12


def create_tournaments(format: Format, now: datetime) -> None:
    """The sample player is in both, and has a match to play in the Swiss."""
    dice = random.Random(format.slug)
    others = [character for character in HUMANS if character != SAMPLE_PLAYER]

    at = now - timedelta(days=6)
    settings = {"id": "club-cup", "name": "Club Cup", "system": "knockout", "third_place": True}
    cup = _with_entrants(format, settings, [SAMPLE_PLAYER, *others[:11]], at)
    pair_round(cup, Request(1), actor="demo", now=at)
    while _play(cup, dice, at := at + _ROUND):
        pass

    at = now - 3 * _ROUND
    settings = {"id": "open", "name": "Open Championship", "system": "swiss", "rounds": 5}
    swiss = _with_entrants(format, settings, [SAMPLE_PLAYER, *others[5:22]], at)
    for round in 1, 2, 3:
        pair_round(swiss, Request(round), actor="demo", now=at)
        _play(swiss, dice, at := at + _ROUND, leaves_some=round == 3)


def _with_entrants(
    format: Format, settings: dict[str, Any], cast: Sequence[Character], now: datetime
) -> Tournament:
    tournament, _ = create_tournament(format=format, values=settings, actor="demo", now=now)
    for who in cast:
        player, _ = Player.objects.get_or_create(external_id=who.id, defaults={"name": who.name})
        enter(tournament, [player], now=now)
    return tournament


def _play(
    tournament: Tournament, dice: random.Random, now: datetime, leaves_some: bool = False
) -> bool:
    """Report the open matches, and return whether there were any."""
    reports = []
    for row in Scoreboard(tournament).pairings.values():
        cast = [_CAST[one.players[0].id] for one in row.first + row.second]
        if not (row.outcome or (leaves_some and (SAMPLE_PLAYER in cast or dice.random() < 0.3))):
            participants = play_out(cast[0], cast[1], _DRAW_RATE, dice)
            for one in participants:  # An abandonment would be a strike against the visitor.
                one["result"] = one["result"].replace("abandoned", "loss")
            reports.append(
                MatchReport.model_validate({"id": row.match, "participants": participants})
            )
    if reports:
        store_results(format=tournament.format, reports=reports, now=now)
    return bool(reports)
