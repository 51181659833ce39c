"""Inactivity decay, derived from a player's last counted match and so never charged twice."""

from collections.abc import Iterator
from typing import NamedTuple

from ratings.engine.moments import DAY, Moment
from ratings.engine.rulebook import Rulebook


class DecayRun(NamedTuple):
    """Consecutive idle days charged under one ruleset. Days are named by when they end."""

    first_day: Moment
    days: int
    before: int
    after: int

    @property
    def last_day(self) -> Moment:
        return self.first_day + (self.days - 1) * DAY


def decay_runs(
    rulebook: Rulebook, rating: int, last_played: Moment, until: Moment
) -> Iterator[DecayRun]:
    """The charges for every idle day that ends by `until`."""
    for starts, ends, rules in rulebook.eras:
        lowest = max(rules.decay_floor, rules.floor)
        if not rules.decay_enabled or rating <= lowest:
            continue
        first = max(rules.decay_grace_days + 1, -((last_played - starts) // DAY))
        last = (min(until, ends - 1) - last_played) // DAY
        days_to_floor = -((lowest - rating) // rules.decay_per_day)
        days = min(last - first + 1, days_to_floor)
        if days > 0:
            after = max(lowest, rating - days * rules.decay_per_day)
            yield DecayRun(last_played + first * DAY, days, rating, after)
            rating = after


def decayed(rulebook: Rulebook, rating: int, last_played: Moment, until: Moment) -> int:
    for run in decay_runs(rulebook, rating, last_played, until):
        rating = run.after
    return rating


def next_decay(
    rulebook: Rulebook, rating: int, last_played: Moment, after: Moment, season_ends: Moment
) -> Moment | None:
    """When the player next loses points if they stay idle, or None if they never do."""
    for run in decay_runs(rulebook, rating, last_played, season_ends):
        if run.last_day > after:
            return run.first_day + max(0, (after - run.first_day) // DAY + 1) * DAY
    return None
