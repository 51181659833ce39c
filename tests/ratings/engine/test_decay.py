import pytest

from ratings.engine.decay import decayed, next_decay
from ratings.engine.moments import BEGINNING, DAY, FOREVER
from ratings.engine.presets import TIERED
from ratings.engine.rulebook import Rulebook

DECAYING = TIERED.replace(decay_enabled=True)
ALWAYS = Rulebook([(BEGINNING, DECAYING)])


@pytest.mark.parametrize(
    ("idle", "loss"), [(14 * DAY, 0), (15 * DAY - 1, 0), (15 * DAY, 2), (20 * DAY, 12)]
)
def test_each_whole_day_past_the_grace_costs_two_points(idle, loss):
    assert decayed(ALWAYS, 1200, 0, idle) == 1200 - loss


@pytest.mark.parametrize(("rating", "after"), [(1005, 1000), (1000, 1000), (900, 900)])
def test_decay_stops_at_its_floor_and_never_raises(rating, after):
    assert decayed(ALWAYS, rating, 0, 400 * DAY) == after


def test_a_day_is_judged_by_the_rules_in_force_when_it_ends():
    steeper = DECAYING.replace(decay_per_day=10)
    rulebook = Rulebook(
        [(0, TIERED), (20 * DAY, DECAYING), (22 * DAY, steeper), (23 * DAY, TIERED)]
    )
    losses = [1200 - decayed(rulebook, 1200, 0, days * DAY) for days in range(19, 25)]
    assert losses == [0, 2, 4, 14, 14, 14]


@pytest.mark.parametrize(
    ("rating", "now", "season_ends", "due"),
    [
        (1200, 0, FOREVER, 15 * DAY),
        (1200, 15 * DAY, FOREVER, 16 * DAY),
        (1200, 0, 15 * DAY, 15 * DAY),
        (1200, 0, 15 * DAY - 1, None),
        (1003, 15 * DAY, FOREVER, 16 * DAY),
        (1003, 16 * DAY, FOREVER, None),
    ],
)
def test_the_next_charge(rating, now, season_ends, due):
    assert next_decay(ALWAYS, rating, 0, now, season_ends) == due
