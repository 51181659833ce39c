"""Simulated players, who queue, play and now and then leave, through the functions real ones use.

All that they know is read from the database, so they carry on after a restart.
"""

import random
from contextlib import suppress
from datetime import datetime, timedelta

from config.demo.cast import FORMATS, HUMANS, SAMPLE_PLAYER, Character, DemoFormat, play_out
from matchmaking.models import Mode, PlayerReport, QueueSettings, Ticket
from matchmaking.queue.reading import OpenMatchView, list_open
from matchmaking.queue.tickets import join_queue
from matchmaking.reporting.claims import confirm_report
from ratings.errors import Refusal
from ratings.formats import get_format
from ratings.live.results import report_results
from ratings.matches.schema import MatchReport
from ratings.models import Format, Scope, Standing
from ratings.players import get_player
from ratings.sweeps import sweep

_SIMULATED = {character.id: character for character in HUMANS if character != SAMPLE_PLAYER}
#: The chance of an arrival on each beat, for each match a day in the format's history.
_LIVELINESS = 1 / 300
_CHANCE_TO_END = 0.06  # on each beat, so a match takes half a minute or so
_VISITOR_WAITS = timedelta(seconds=3)  # long enough to see the search widen


@sweep(lock="demo")
def play_on(now: datetime) -> None:
    dice = random.Random(now.timestamp())
    for demo in FORMATS:
        with suppress(Refusal):  # staff are free to rename a format or cancel a match
            _play_format(demo, now, dice)


def _play_format(demo: DemoFormat, now: datetime, dice: random.Random) -> None:
    format = get_format(demo.game, demo.slug)
    QueueSettings.objects.get_or_create(format=format, defaults={"player_reporting": True})
    for match in list_open(format, after=0, limit=1000)["items"]:
        players = [side["player"] for side in match["participants"]]
        simulated = [_SIMULATED[player] for player in players if player in _SIMULATED]
        if len(simulated) == 1:
            _agree_with_visitor(format, match, simulated[0], now)
        elif simulated and dice.random() < _CHANCE_TO_END:
            result = {
                "id": match["id"],
                "duration": round(dice.lognormvariate(6.5, 0.45)),  # the demo's clock runs fast
                "participants": play_out(simulated[0], simulated[1], demo.draw_rate, dice),
            }
            report_results(format=format, reports=[MatchReport.model_validate(result)], now=now)

    waiting = Ticket.objects.waiting().filter(format=format, joined_at__lte=now - _VISITOR_WAITS)
    for ticket in waiting.exclude(player__external_id__in=_SIMULATED):
        _send_opponent(format, ticket, now)
    if dice.random() < demo.matches_a_day * _LIVELINESS:
        keenness = [character.keenness for character in _SIMULATED.values()]
        _joins(format, dice.choices(list(_SIMULATED), keenness)[0], now)


def _agree_with_visitor(
    format: Format, match: OpenMatchView, character: Character, now: datetime
) -> None:
    if PlayerReport.objects.filter(format=format, match=match["id"]).exists():
        confirm_report(
            format=format, match_id=match["id"], player=get_player(character.id), now=now
        )


def _send_opponent(format: Format, ticket: Ticket, now: datetime) -> None:
    """The closest in rating who is free."""
    standings = Standing.objects.filter(
        scope__format=format, scope__slug=Scope.ALL_TIME, player__external_id__in=_SIMULATED
    ).exclude(player=ticket.last_opponent_id or 0)
    ratings = dict(standings.values_list("player__external_id", "rating"))
    for player in sorted(ratings, key=lambda player: abs(ratings[player] - ticket.rating))[:10]:
        if _joins(format, player, now, ticket.mode, ticket.pool):
            return


def _joins(
    format: Format, player: str, now: datetime, mode: str = Mode.RANKED, pool: str = ""
) -> bool:
    try:
        return join_queue(format=format, player=player, mode=mode, pool=pool, now=now)[1]
    except Refusal:  # playing already, or restricted
        return False
