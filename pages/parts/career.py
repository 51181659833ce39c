"""A player's course through one scope, read by match number so that its length costs nothing."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from pages.parts.charts import Point
from ratings import db
from ratings.engine.decay import DecayRun, decay_runs
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.rulebook import Rulebook
from ratings.engine.vocabulary import DREW, LOST, WON
from ratings.models import Standing

GRAPH_POINTS = 150
RIVALRY_MATCHES = 500
_RIVALS = 8
#: How much of a long graph is given to the decay since the latest match.
_IDLE_SHARE = 0.05

_MINE = "FROM ratings_ratingchange WHERE scope_id = %s AND player_id = %s"


class Rival(NamedTuple):
    player: str
    name: str
    wins: int
    losses: int
    draws: int
    points: int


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


def rating_points(standing: Standing, until: datetime) -> list[Point]:
    """The rating entered with, that after evenly spaced matches, and decay up to `until`."""
    span = matches_in(standing) - 1
    numbers = {standing.played - span * n // GRAPH_POINTS for n in range(GRAPH_POINTS + 1)}
    rows = db.query(
        f"""SELECT played, rating_before, rating_after, ended_at {_MINE}
            AND played {db.IN_NUMBERS} ORDER BY played""",
        standing.scope_id,
        standing.player_id,
        db.listed(numbers),
    )
    points = [Point(n - 1, before, to_datetime(at)) for n, before, _, at in rows[:1]]
    for n, before, after, at in rows:
        if points[-1].played == n - 1 and points[-1].rating != before:
            points.append(Point(n - 0.5, before, to_datetime(at)))
        points.append(Point(n, after, to_datetime(at)))
    if points and standing.rating != standing.undecayed_rating:
        points.append(Point(standing.played + max(1, span * _IDLE_SHARE), standing.rating, until))
    return points


def rivals(standing: Standing) -> list[Rival]:
    """The opponents met most often in the latest `RIVALRY_MATCHES`."""
    tallies = ", ".join(
        f"COUNT(*) FILTER (WHERE half_points = {score}) AS {name}"
        for name, score in {"wins": WON, "losses": LOST, "draws": DREW}.items()
    )
    rows = db.query(
        f"""SELECT who.external_id, who.name, wins, losses, draws, points
            FROM (SELECT opponent_id, COUNT(*) AS met, {tallies},
                         SUM(rating_after - rating_before) AS points
                  {_MINE} AND played > %s
                  GROUP BY opponent_id ORDER BY met DESC, opponent_id LIMIT {_RIVALS}) tally
            JOIN ratings_player who ON who.id = opponent_id ORDER BY met DESC, opponent_id""",
        standing.scope_id,
        standing.player_id,
        standing.played - RIVALRY_MATCHES,
    )
    return list(map(Rival._make, rows))


def decay_before(rulebook: Rulebook, standing: Standing, numbers: Sequence[int]) -> list[DecayLine]:
    """What was charged in the wait before each of a run of counted matches."""
    if not numbers:
        return []
    rows = db.query(
        f"SELECT rating_after, ended_at {_MINE} AND played BETWEEN %s AND %s ORDER BY played",
        standing.scope_id,
        standing.player_id,
        min(numbers) - 1,
        max(numbers),
    )
    return [
        _line(run)
        for (rating, left_at), (_, returned_at) in pairwise(rows)
        for run in decay_runs(rulebook, rating, left_at, returned_at)
    ]


def decay_since(rulebook: Rulebook, standing: Standing, season_ends: datetime) -> list[DecayLine]:
    """What has been charged since the latest match: every day before the one next due."""
    due = standing.decay_due_at
    until = to_moment(due) - 1 if due else to_moment(season_ends)
    last_played = to_moment(standing.last_played_at)
    return list(map(_line, decay_runs(rulebook, standing.undecayed_rating, last_played, until)))


def _line(run: DecayRun) -> DecayLine:
    first, last = to_datetime(run.first_day), to_datetime(run.last_day)
    return DecayLine(first, last, run.days, run.after - run.before, run.after)
