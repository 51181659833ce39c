"""What an open match would do to one player's all-time rating, and whether it can count."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Q

from matchmaking.reporting.endings import sides_from
from ratings.engine.moments import to_moment
from ratings.engine.records import Record
from ratings.matches.shapes import MatchView
from ratings.matches.verdicts import stored_reasons
from ratings.models import Format, Participant
from ratings.predicting.contenders import Contender, known_records
from ratings.predicting.stakes import TrialStakes
from ratings.predicting.trials import Trial


def records_of(format: Format, players: Sequence[int]) -> list[Record]:
    """The all-time records with which these players would enter a match now."""
    known = known_records(format, players)
    return [known.get(player) or Record(format.rules.start_rating) for player in players]


def stakes_in(
    format: Format, match: MatchView, records: Sequence[Record], seat: int, now: datetime
) -> dict[str, Any] | None:
    """None if the match cannot count. `records` are in the order of the seats."""
    participants = match["participants"]
    sides = sides_from([participant["team"] for participant in participants])
    teams = [[Contender(records[n], participants[n]["ai_level"]) for n in side] for side in sides]
    stakes = TrialStakes(Trial(format.rules, teams, to_moment(now), kind=match["kind"]))
    own = [n for side in sides for n in side].index(seat)
    changes = stakes.by_result(own)
    if changes["win"] is None:
        return None
    if len(sides) > 2:
        changes = {"first": changes["win"], "last": changes["loss"]}
    return {"changes": changes, "expected": stakes.expected(own)}


def is_past_pair_limit(format: Format, players: Sequence[int], now: datetime) -> bool:
    """Whether a match of exactly these players, ending now, would be one too many."""
    if not (limit := format.rules.pair_limit):
        return False
    recent = Participant.objects.alias(reasons=stored_reasons("match", format.all_time_id)).filter(
        player=players[0],
        format=format,
        ended_at__gt=now - timedelta(hours=limit.hours),
        reasons=0,
    )
    seats = Participant.objects.filter(match__in=recent.values("match")).values("match")
    counts = seats.annotate(all=Count("*"), ours=Count("player", filter=Q(player__in=players)))
    return counts.filter(all=len(players), ours=len(players)).count() >= limit.matches
