"""Simulated players, who queue, play and now and then leave, through the functions real ones use.

All that they know is read from the database, so they carry on after a restart.
"""

import random
from contextlib import suppress
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any

from config.demo.cast import FORMATS, HUMANS, SAMPLE_PLAYER, DemoFormat, play_out
from matchmaking.models import Answer, QueueSettings, Ticket
from matchmaking.queue.reading import list_open
from matchmaking.queue.ready_check import answer_check
from matchmaking.queue.tickets import join_queue
from matchmaking.reporting.endings import ending_by_places, sides_from
from matchmaking.reporting.reports import call_off, confirm_report
from ratings.formats.registry import get_format
from ratings.jobs.sweeps import sweep
from ratings.live.results import report_results
from ratings.matches.reading import describe_fixtures
from ratings.matches.schema import MatchReport
from ratings.matches.shapes import MatchView
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Format, Scope, Standing
from ratings.models.fixtures import FixtureSeat, Origin, State
from ratings.players.identities import get_player

_SIMULATED = {character.id: character for character in HUMANS if character != SAMPLE_PLAYER}
#: The chance of an arrival on each beat, for each match a day in the format's history.
_LIVELINESS = 1 / 300
_CHANCE_TO_END = 0.06  # on each beat, so a match takes half a minute or so
_PARTY_SHARE = 0.3
_LUCK = 200  # in points: how far a side may play above or below its strength
_VISITOR_WAITS = timedelta(seconds=3)  # long enough to see the search widen


@sweep(lock="demo")
def play_on(now: datetime) -> None:
    dice = random.Random(now.timestamp())
    for demo in FORMATS:
        with suppress(Refusal):  # staff are free to rename a format or cancel a match
            _play_format(demo, now, dice)


def _play_format(demo: DemoFormat, now: datetime, dice: random.Random) -> None:
    format = get_format(demo.game, demo.slug)
    shape = QueueSettings.of(format).shape_under(format.rules)
    for match in list_open(format, after=0, limit=1000)["items"]:
        if any(seat["player"] not in _SIMULATED for seat in match["participants"]):
            _agree_with_visitor(format, match, now)
        elif dice.random() < _CHANCE_TO_END:
            result = {
                "id": match["id"],
                "duration": round(dice.lognormvariate(6.5, 0.45)),  # the demo's clock runs fast
                "participants": _play(match, demo, dice),
            }
            report_results(format=format, reports=[MatchReport.model_validate(result)], now=now)
    reported = format.fixtures.filter(origin=Origin.TOURNAMENT, state=State.REPORTED)
    for match in describe_fixtures(format, list(reported)):
        _agree_with_visitor(format, match, now)

    tickets = Ticket.objects.filter(format=format, leader=None)
    for ticket in tickets.proposed().filter(player__external_id__in=_SIMULATED):
        answer_check(ticket, Answer.ACCEPTED, now=now)
    waiting = tickets.waiting().filter(joined_at__lte=now - _VISITOR_WAITS)
    for ticket in waiting.exclude(player__external_id__in=_SIMULATED):
        _send_company(format, ticket, shape.players - ticket.rows.count(), now)
    keenness = [character.keenness for character in _SIMULATED.values()]
    for _ in range(shape.players // 2):
        if dice.random() < demo.matches_a_day * _LIVELINESS:
            size = dice.randint(1, shape.team_size) if dice.random() < _PARTY_SHARE else 1
            player, *party = dice.choices(list(_SIMULATED), keenness, k=size)
            _joins(format, player, now, party=party)


def _play(match: MatchView, demo: DemoFormat, dice: random.Random) -> list[dict]:
    cast = [_SIMULATED[seat["player"]] for seat in match["participants"]]
    if len(cast) == 2:
        return play_out(cast[0], cast[1], demo.draw_rate, dice)
    sides = sides_from([seat["team"] for seat in match["participants"]])
    form = [dice.gauss(fmean(cast[seat].strength for seat in side), _LUCK) for side in sides]
    is_drawn = len(sides) == 2 and dice.random() < demo.draw_rate
    places = [1 if is_drawn else 1 + sum(other > own for other in form) for own in form]
    return [
        {"player": who.id, "name": who.name, "result": result or None, "place": place}
        for who, (result, place, _) in zip(cast, ending_by_places(sides, places), strict=True)
    ]


def _agree_with_visitor(format: Format, match: MatchView, now: datetime) -> None:
    about: dict[str, Any] = {"format": format, "match_id": match["id"], "now": now}
    seats = FixtureSeat.objects.filter(fixture__format=format, fixture__external_id=match["id"])
    awaited = seats.filter(
        fixture__state=State.REPORTED, is_awaited=True, player__external_id__in=_SIMULATED
    )
    while seat := awaited.first():
        confirm_report(player=seat.player, **about)
    if seats.filter(calls_off=True).exists():
        with suppress(Conflict):  # it is off as soon as every side has agreed
            for participant in match["participants"]:
                if participant["player"] in _SIMULATED:
                    call_off(player=get_player(participant["player"]), **about)


def _send_company(format: Format, ticket: Ticket, wanted: int, now: datetime) -> None:
    """The closest in rating who are free."""
    standings = Standing.objects.filter(
        scope__format=format, scope__slug=Scope.ALL_TIME, player__external_id__in=_SIMULATED
    ).exclude(player__in=ticket.last_opponents or ())
    ratings = dict(standings.values_list("player__external_id", "rating"))
    closest = sorted(ratings, key=lambda player: abs(ratings[player] - ticket.rating))
    for player in closest[: 10 + wanted]:
        if wanted > 0:
            wanted -= _joins(format, player, now, mode=ticket.mode, pool=ticket.pool)


def _joins(format: Format, player: str, now: datetime, **terms: Any) -> bool:
    try:
        return join_queue(format=format, player=player, now=now, **terms)[1]
    except Refusal:  # playing already, or restricted
        return False
