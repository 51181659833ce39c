"""What an open match would do to one player's all-time rating, by the engine's own scoring."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Q

from matchmaking.reporting.endings import sides_from
from ratings.engine.moments import to_moment
from ratings.engine.records import Record
from ratings.matches.reading import MatchView
from ratings.models import Format, Participant
from ratings.predicting.contenders import Contender, known_records
from ratings.predicting.trials import Trial


def records_of(format: Format, players: Sequence[int]) -> list[Record]:
    """As they would enter a match now."""
    known = known_records(format, players)
    return [known.get(player) or Record(format.rules.start_rating) for player in players]


def stakes_in(
    format: Format, match: MatchView, records: Sequence[Record], seat: int, now: datetime
) -> dict[str, Any] | None:
    """None if the match cannot count. `records` are in the order of the seats."""
    participants = match["participants"]
    sides = sides_from([participant["team"] for participant in participants])
    teams = [[Contender(records[n], participants[n]["ai_level"]) for n in side] for side in sides]
    trial = Trial(format.rules, teams, to_moment(now), kind=match["kind"])
    ours = next(number for number, side in enumerate(sides) if seat in side)
    own = [n for side in sides for n in side].index(seat)
    first, last = (trial.changes_with(ours, place)[own] for place in (1, len(sides)))
    if first is None:
        return None
    changes = {"first": first, "last": last}
    if len(sides) == 2:
        changes = {"win": first, "draw": trial.changes_in_a_draw()[own], "loss": last}
    _, expected, _ = trial.terms()[own]
    return {"changes": changes, "expected": expected}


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
