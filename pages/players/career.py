"""How a player's rating moved in one scope: the graph's points, and the decay between matches.

The graph reads only a sample of a long career, which is so about as quick to show as a short one.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from pages.layout.charts import Point
from ratings.engine.decay import DecayRun, decay_runs
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.rulebook import Rulebook
from ratings.matches.verdicts import Career, OwnChange, Position, changes_near
from ratings.models import Standing

GRAPH_POINTS = 150
RIVALRY_MATCHES = 500
#: How much of a long graph is given to the idle time since the latest match.
_IDLE_SHARE = 0.05
#: How often a sample looks into its gaps. A player who plays steadily needs one or two looks.
_MOST_LOOKS = 6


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
    latest: Sequence[OwnChange],
    until: datetime,
    first_deviation: int | None = None,
    last_deviation: int | None = None,
) -> list[Point]:
    """The first rating, the rating after evenly spaced matches, and any change while idle since.

    `latest` are the last changes of the career, which the page has read already.
    """
    span = matches_in(standing) - 1
    points: list[Point] = []
    for ended_at, _, _, change in _sample(standing, latest):
        n, before, at = change.played, change.rating_before, to_datetime(ended_at)
        if not points:
            points.append(Point(n - 1, before, at, first_deviation))
        elif points[-1].played == n - 1 and points[-1].rating != before:
            points.append(Point(n - 0.5, before, at, points[-1].deviation))
        points.append(Point(n, change.rating_after, at, change.deviation))
    has_grown = (last_deviation or 0) - (standing.deviation or 0) >= 100  # a whole point
    if points and (has_grown or standing.rating != standing.undecayed_rating):
        idle = standing.played + max(1, span * _IDLE_SHARE)
        points.append(Point(idle, standing.rating, until, last_deviation))
    return points


def _sample(standing: Standing, latest: Sequence[OwnChange]) -> list[OwnChange]:
    """The changes at, or next after, evenly spaced match numbers.

    No index has those numbers. So this looks at evenly spaced times, and then again wherever
    the numbers that it found are still far apart.
    """
    career, span = Career.of(standing.player_id, standing.scope), matches_in(standing) - 1
    known = {own.change.played: own for own in latest}
    if standing.played - span not in known:
        known |= {own.change.played: own for own in changes_near(career, [(career.starts, 0)])}
    step = max(1, span / GRAPH_POINTS)
    for look in range(_MOST_LOOKS):
        gaps = [(known[a], known[b]) for a, b in pairwise(sorted(known)) if b - a >= 2 * step]
        if not (positions := [at for gap in gaps for at in _positions_between(*gap, step)]):
            break
        # Looking both ways finds both ends of a run of matches that ended at one moment.
        found = changes_near(career, positions, looks_back=look % 2 == 1)
        known |= {own.change.played: own for own in found}
    numbers = sorted(known)
    wanted = {standing.played - span * n // GRAPH_POINTS for n in range(GRAPH_POINTS + 1)}
    indexes = {bisect_left(numbers, number) for number in wanted} - {len(numbers)}
    return [known[numbers[index]] for index in sorted(indexes)]


def _positions_between(first: OwnChange, last: OwnChange, step: float) -> Iterator[Position]:
    """Where every `step`th match would be, if those between these two were evenly spread."""
    parts = int((last.change.played - first.change.played) / step)
    for part in range(1, parts):
        if first.ended_at == last.ended_at:
            yield first.ended_at, first.match_id + (last.match_id - first.match_id) * part // parts
        else:
            yield first.ended_at + 1 + (last.ended_at - first.ended_at - 1) * part // parts, 0


def decay_before(
    rulebook: Rulebook, standing: Standing, ends: Mapping[int, datetime]
) -> list[DecayLine]:
    """The decay before some counted matches, given when each ended by its number."""
    career = Career.of(standing.player_id, standing.scope)
    found = changes_near(career, [(to_moment(at), 0) for at in ends.values()])
    return [
        _line(run)
        for own in sorted(found)
        if own.change.played in ends and (left := own.change.record_before())
        for run in decay_runs(rulebook, left.rating, left.last_played, own.ended_at)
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
