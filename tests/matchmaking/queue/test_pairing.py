from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchmaking.queue.pairing import Seeker, pair_up
from tests.benchmarks.queue import POLICY, against_first_fit


def pairs_of(*seekers):
    """Each seeker is given without its player, which is its place in the list, from 1."""
    numbered = [Seeker(player, *seeker) for player, seeker in enumerate(seekers, 1)]
    return sorted(tuple(sorted((a + 1, b + 1))) for a, b in pair_up(numbered, POLICY))


@pytest.mark.parametrize(
    ("gap", "waits", "is_paired"),
    [
        (50, (0, 0), True),
        (51, (0, 0), False),
        (100, (5, 5), True),
        (101, (5, 5), False),
        (100, (60, 4.9), False),
        (2000, (119.9, 119.9), False),
        (2000, (120, 0), True),
    ],
)
def test_a_gap_must_be_inside_both_tolerances_unless_one_is_overdue(gap, waits, is_paired):
    assert bool(pairs_of((1000, waits[0]), (1000 + gap, waits[1]))) == is_paired


def test_the_whole_queue_is_weighed_and_not_the_first_fit():
    assert pairs_of((1000, 0), (1045, 0), (1002, 0), (1047, 0)) == [(1, 3), (2, 4)]


@pytest.mark.parametrize("newest", [0, 1, 2])
def test_among_equals_the_newest_is_the_one_left_waiting(newest):
    [pair] = pairs_of(*[(1000, 0 if place == newest else 9) for place in range(3)])
    assert newest + 1 not in pair


def test_an_overdue_outlier_takes_the_closest_from_a_pair_of_newcomers():
    assert pairs_of((3000, 120), (1000, 0), (1001, 0)) == [(1, 3)]


def test_the_oldest_overdue_ticket_chooses_first():
    assert pairs_of((1000, 130), (1900, 200), (1400, 0)) == [(2, 3)]


def test_avoiding_holds_both_ways_even_when_overdue():
    assert pairs_of((1000, 500, None, {2}), (1000, 500)) == []
    assert pairs_of((1000, 500), (1000, 0, None, {1}), (1900, 0)) == [(1, 3)]


def test_the_last_opponent_is_passed_over_until_both_have_waited():
    assert pairs_of((1000, 300, 2), (1000, 19.9)) == []
    assert pairs_of((1000, 20, 2), (1000, 20, 1)) == [(1, 2)]


def may_meet(one, other):
    shorter, longer = sorted((one.waited_seconds, other.waited_seconds))
    is_rematch = one.last_opponent == other.player or other.last_opponent == one.player
    return (
        one.player not in other.avoid
        and other.player not in one.avoid
        and (shorter >= 20 or not is_rematch)
        and (longer >= 120 or abs(one.rating - other.rating) <= 50 + 10 * shorter)
    )


_PLAYERS = st.integers(1, 14)
_WAITS = st.sampled_from([0, 0, 1, 3, 19, 20, 119, 120])
_SEEKERS = st.tuples(st.integers(900, 1200), _WAITS, st.none() | _PLAYERS, st.sets(_PLAYERS))


@given(st.lists(_SEEKERS, max_size=14))
def test_every_pair_is_allowed_and_no_allowed_pair_is_left_waiting(queue):
    seekers = [Seeker(player, *seeker) for player, seeker in enumerate(queue, 1)]
    pairs = pair_up(seekers, POLICY)
    taken = [index for pair in pairs for index in pair]
    left = [seeker for index, seeker in enumerate(seekers) if index not in taken]
    assert len(taken) == len(set(taken))
    assert all(may_meet(seekers[one], seekers[other]) for one, other in pairs)
    assert not any(may_meet(one, other) for one, other in combinations(left, 2))


def test_in_simulation_it_keeps_up_with_first_fit_and_is_far_closer_when_busy():
    results = against_first_fit(share=0.25)
    for ours, first_fit in results.values():
        assert ours.mean_gap <= 1.05 * first_fit.mean_gap
        assert ours.mean_wait_seconds <= 1.05 * first_fit.mean_wait_seconds
        assert ours.longest_wait_in_company_seconds < POLICY.overdue_seconds + 3
    ours, first_fit = results[200]
    assert ours.mean_gap <= first_fit.mean_gap / 4
