"""How a player's rating moved in one scope: the graph's points, and the decay between matches.

Rating changes are looked up by match number, so a long career is as quick to read as a short one.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from django.db.models import QuerySet

from pages.layout.charts import Point
from ratings.engine.decay import DecayRun, decay_runs
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.rulebook import Rulebook
from ratings.models import RatingChange, Standing
from ratings.models.fields import as_moment

GRAPH_POINTS = 150
RIVALRY_MATCHES = 500
#: How much of a long graph is given to the idle time since the latest match.
_IDLE_SHARE = 0.05


class DecayLine(NamedTuple):
    began_at: datetime
    ended_at: datetime
    days: int
    change: int
    after: int
    is_decay: bool = True


class EntryLine(NamedTuple):
    ended_at: datetime
    rating: int
    is_entry: bool = True


def matches_in(standing: Standing) -> int:
    """Unlike `played`, it leaves out what a season carried over."""
    return standing.wins + standing.losses + standing.draws


def rating_points(
    standing: Standing,
    until: datetime,
    first_deviation: int | None = None,
    last_deviation: int | None = None,
) -> list[Point]:
    """The first rating, the rating after evenly spaced matches, and any change while idle since."""
    span = matches_in(standing) - 1
    numbers = {standing.played - span * n // GRAPH_POINTS for n in range(GRAPH_POINTS + 1)}
    rows = list(
        changes_of(standing)
        .filter(played__among=numbers)
        .values_list("played", "rating_before", "rating_after", "ended_at", "deviation")
    )
    points = [Point(n - 1, before, at, first_deviation) for n, before, _, at, _ in rows[:1]]
    for n, before, after, at, deviation in rows:
        if points[-1].played == n - 1 and points[-1].rating != before:
            points.append(Point(n - 0.5, before, at, points[-1].deviation))
        points.append(Point(n, after, at, deviation))
    has_grown = (last_deviation or 0) - (standing.deviation or 0) >= 100  # a whole point
    if points and (has_grown or standing.rating != standing.undecayed_rating):
        idle = standing.played + max(1, span * _IDLE_SHARE)
        points.append(Point(idle, standing.rating, until, last_deviation))
    return points


def decay_before(rulebook: Rulebook, standing: Standing, numbers: Sequence[int]) -> list[DecayLine]:
    """The decay before each of these counted matches, which have consecutive `numbers`."""
    if not numbers:
        return []
    run_of_matches = changes_of(standing).filter(played__range=(min(numbers) - 1, max(numbers)))
    rows = run_of_matches.values_list("rating_after", as_moment("ended_at"))
    return [
        _line(run)
        for (rating, left_at), (_, returned_at) in pairwise(rows)
        for run in decay_runs(rulebook, rating, left_at, returned_at)
    ]


def decay_since(rulebook: Rulebook, standing: Standing, season_ends: datetime) -> list[DecayLine]:
    """The decay since the latest match, up to the day that is next due."""
    due = standing.decay_due_at
    until = to_moment(due) - 1 if due else to_moment(season_ends)
    last_played = to_moment(standing.last_played_at)
    return list(map(_line, decay_runs(rulebook, standing.undecayed_rating, last_played, until)))


def _line(run: DecayRun) -> DecayLine:
    first, last = to_datetime(run.first_day), to_datetime(run.last_day)
    return DecayLine(first, last, run.days, run.after - run.before, run.after)


def changes_of(standing: Standing) -> QuerySet[RatingChange]:
    own = RatingChange.objects.filter(scope=standing.scope_id, player=standing.player_id)
    return own.order_by("played")
