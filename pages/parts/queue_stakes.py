"""What an open match would do to one player's all-time rating, by the engine's own scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Q

from matchmaking.reporting.endings import ending_by_places, sides_from
from ratings.engine.eligibility import Conditions, Reason, rule_on
from ratings.engine.moments import to_moment
from ratings.engine.records import Record
from ratings.engine.scoring import scorer
from ratings.engine.sides import Seat
from ratings.engine.systems import system_of
from ratings.matches.reading import MatchView
from ratings.models import Format, Participant, Standing
from ratings.settling.stored import starts_of


def records_of(format: Format, players: Sequence[int]) -> list[Record]:
    """As they would enter a match now."""
    known = {
        player: Record(start.rating, deviation=start.deviation)
        for player, start in starts_of(format.pk, players).items()
    }
    for row in Standing.objects.filter(scope=format.all_time_id, player__in=players):
        last = to_moment(row.last_played_at)
        known[row.player_id] = Record(
            row.rating, row.played, last_played=last, deviation=row.deviation
        )
    return [known.get(player) or Record(format.rules.start_rating) for player in players]


def stakes_in(
    format: Format, match: MatchView, records: Mapping[int, Record], seat: int, now: datetime
) -> dict[str, Any] | None:
    """None if the match cannot count. `records` are by player, in the order of the seats."""
    rules, participants = format.rules, match["participants"]
    sides = sides_from([participant["team"] for participant in participants])
    handicap = 1 if rules.required_handicap is None else rules.required_handicap
    endings = {"win": (1, 2), "draw": (1, 1), "loss": (2, 1)}
    if len(sides) > 2:
        endings = {"first": (1, 2), "last": (2, 1)}
    system, at, changes = system_of(rules), to_moment(now), dict.fromkeys(endings, 0)
    for name, (ours, theirs) in endings.items():
        ending = ending_by_places(sides, [ours if seat in side else theirs for side in sides])
        seats = tuple(
            Seat(finish.result, handicap, p["ai_level"], p["team"], finish.place)
            for finish, p in zip(ending, participants, strict=True)
        )
        ruling = rule_on(Conditions(match["kind"], False, seats), rules)
        if ruling.reasons & ~Reason.DRAW.value:
            return None
        after = [replace(record) for record in records.values()]
        scorer(system, 0, [])(0, at, list(records), after, ruling)
        changes[name] = after[seat].change
    _, expected, _ = system.stakes(list(records.values()), ruling.sides, at)[seat]
    uncounted = {"draw": None} if "draw" in changes and not rules.allow_draws else {}
    return {"changes": {**changes, **uncounted}, "expected": expected}


def is_past_pair_limit(format: Format, players: Sequence[int], now: datetime) -> bool:
    """Whether a match of exactly these players, ending now, would be one too many."""
    if not (limit := format.rules.pair_limit):
        return False
    recent = Participant.objects.filter(
        player=players[0],
        format=format,
        ended_at__gt=now - timedelta(hours=limit.hours),
        match__verdict__counted=True,
    )
    seats = Participant.objects.filter(match__in=recent.values("match")).values("match")
    counts = seats.annotate(all=Count("*"), ours=Count("player", filter=Q(player__in=players)))
    return counts.filter(all=len(players), ours=len(players)).count() >= limit.matches
