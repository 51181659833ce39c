import random
from collections import Counter
from itertools import combinations, count, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchmaking.queue.grouping import Party, group_up
from matchmaking.queue.regions import ANYWHERE, best_region
from ratings.engine.balancing import Shape, even_sides
from tests.benchmarks.queue import POLICY
from tests.benchmarks.teams import one_pass, simulate

DOUBLES = Shape(2, 2)


def parties_of(*tickets):
    """Each ticket is its members' ratings, then a `Party`'s other fields. Players count from 0."""
    ids = count()
    return [Party([next(ids) for _ in ratings], sum(ratings), *rest) for ratings, *rest in tickets]


def spread(totals, sides):
    strengths = [sum(totals[n] for n in side) for side in sides]
    return max(strengths) - min(strengths)


def every_layout(sizes, shape):
    for choice in product(range(shape.sides), repeat=len(sizes) - 1):
        sides = [
            [n for n, s in enumerate((0, *choice)) if s == side] for side in range(shape.sides)
        ]
        if all(sum(sizes[n] for n in side) == shape.team_size for side in sides):
            yield sides


def may_meet(group):
    ratings = [party.total_rating / len(party.players) for party in group]
    waits = [party.waited_seconds for party in group]
    regions = ANYWHERE
    for party in group:
        regions &= party.regions
    for one, other in product(group, group):
        is_early = min(one.waited_seconds, other.waited_seconds) < 20
        barred = {*one.avoid, *(one.last_opponents if is_early else ())}
        if one is not other and barred & set(other.players):
            return False
    return regions and (max(waits) >= 120 or max(ratings) - min(ratings) <= 50 + 10 * min(waits))


@st.composite
def queues(draw):
    shape = draw(st.sampled_from([DOUBLES, Shape(2, 3), Shape(3, 1), Shape(3, 2)]))
    some = st.sets(st.integers(0, 14), max_size=1)
    ticket = st.tuples(
        st.lists(st.integers(950, 1100), min_size=1, max_size=shape.team_size),
        st.sampled_from([0, 3, 19, 20, 119, 120]),
        some,
        some,
        st.sampled_from([ANYWHERE, ANYWHERE, ANYWHERE, 0, 1, 2, 3]),
    )
    return shape, parties_of(*draw(st.lists(ticket, min_size=4, max_size=9)))


@given(queues())
def test_every_match_is_full_allowed_and_even_and_none_is_left_unmade(queue):
    shape, parties = queue
    matches = group_up(parties, POLICY, shape, shape.sides)
    taken = [n for sides in matches for side in sides for n in side]
    assert len(taken) == len(set(taken))
    for sides in matches:
        group = [parties[n] for side in sides for n in side]
        filled = [sum(len(parties[n].players) for n in side) for side in sides]
        assert filled == [shape.team_size] * shape.sides
        assert may_meet(group)
        totals, sizes = [p.total_rating for p in group], [len(p.players) for p in group]
        best = min(spread(totals, layout) for layout in every_layout(sizes, shape))
        assert spread([p.total_rating for p in parties], sides) == best
    left = [party for n, party in enumerate(parties) if n not in taken]
    for size in range(2, shape.players + 1):
        for group in combinations(left, size):
            sizes = [len(party.players) for party in group]
            if sum(sizes) == shape.players and may_meet(group):
                assert not any(every_layout(sizes, shape))


def has_a_match(anchor, others, shape):
    """By brute force, over every set of the others."""
    for size in range(1, shape.players):
        for chosen in combinations(others, size):
            group = [anchor, *chosen]
            sizes = [len(party.players) for party in group]
            if sum(sizes) == shape.players and may_meet(group) and any(every_layout(sizes, shape)):
                return True
    return False


@given(queues(), st.booleans())
def test_the_oldest_overdue_ticket_gets_a_match_if_it_has_any(queue, may_start_short):
    shape, (first, *others) = queue
    oldest, least = first._replace(waited_seconds=500), 2 if may_start_short else shape.sides
    matches = group_up([oldest, *others], POLICY, shape, least)
    made = [len(sides) for sides in matches if any(0 in side for side in sides)]
    possible = [
        sides
        for sides in range(least, shape.sides + 1)
        if has_a_match(oldest, others, Shape(sides, shape.team_size))
    ]
    assert made == possible[-1:]


def fills_sides_of_four(own, others, sides):
    """By brute force, over how many sides are 4, 3+1, 2+2, 2+1+1 and 1+1+1+1."""
    have = Counter([own, *others])
    limits = have[4], have[3], have[2] // 2, have[2]
    for fours, threes, two_twos, twos in product(*(range(min(n, sides) + 1) for n in limits)):
        ones = sides - fours - threes - two_twos - twos
        used = {4: fours, 3: threes, 2: 2 * two_twos + twos, 1: threes + 2 * twos + 4 * ones}
        if ones >= 0 and used[own] and all(used[size] <= have[size] for size in used):
            return True
    return False


@pytest.mark.parametrize("sides", [5, 10, 25])
def test_an_overdue_ticket_among_many_sides_gets_a_match_if_it_has_any(sides):
    dice, outcomes = random.Random(sides), Counter()
    for _ in range(60):
        weights = [dice.random() ** 2 for _ in range(4)]
        sizes = dice.choices([1, 2, 3, 4], weights, k=dice.randint(sides, 5 * sides // 2))
        tickets = [([dice.randint(0, 3000)] * n, 0 if t else 500) for t, n in enumerate(sizes)]
        matches = group_up(parties_of(*tickets), POLICY, Shape(sides, 4), sides)
        is_matched = any(0 in side for match in matches for side in match)
        assert is_matched == fills_sides_of_four(sizes[0], sizes[1:], sides)
        assert all(sum(sizes[n] for n in side) == 4 for match in matches for side in match)
        outcomes[is_matched] += 1
    assert min(outcomes[True], outcomes[False]) >= 10


@pytest.mark.parametrize(("sides", "trios"), [(10, 5), (25, 1)])
@pytest.mark.parametrize("waited", [0, 500])
def test_full_squads_meet_although_trios_stand_between_them(sides, trios, waited):
    squads = [([990 + n % 2 * 20] * 4, waited) for n in range(sides)]
    parties = parties_of(*squads, *[([1000] * 3, waited)] * trios)
    [match] = group_up(parties, POLICY, Shape(sides, 4), sides)
    assert sorted(match) == [[n] for n in range(sides)]


def test_an_overdue_ticket_looks_past_a_crowd_that_avoids_each_other():
    crowd = [([1000], 0, (), set(range(1, 41)) - {n}) for n in range(1, 41)]
    parties = parties_of(([1000], 500), *crowd, *[([2000 + 100 * n], 0) for n in range(8)])
    [match] = group_up(parties, POLICY, Shape(2, 5), 2)
    assert sum(1 <= n <= 40 for side in match for n in side) == 1


def test_an_overdue_squad_takes_near_squads_before_a_trio_whose_fourth_is_far_off():
    parties = parties_of(([1000] * 4, 500), ([1001] * 3, 0), ([3000], 0), ([1200] * 4, 0))
    assert group_up(parties, POLICY, Shape(2, 4), 2) == [[[0], [3]]]


def test_a_trio_finds_its_fourth_behind_any_number_of_trios():
    parties = parties_of(([1000], 9), ([1000], 9), *[([1040] * 3, 9)] * 200)
    [sides] = group_up(parties, POLICY, Shape(2, 4), 2)
    assert sorted(map(min, sides)) == [0, 1]


def test_a_free_for_all_starts_short_only_once_a_ticket_is_overdue():
    def sides_made(waited, players):
        parties = parties_of(([1000], waited), *[([1000], 0)] * (players - 1))
        return list(map(len, group_up(parties, POLICY, Shape(8, 1), 3)))

    assert [sides_made(119, 5), sides_made(120, 5), sides_made(120, 2)] == [[], [5], []]


def test_many_sides_are_dealt_evenly_without_trying_every_way():
    totals = list(range(1000, 1100))
    sides = even_sides([1] * 100, totals, Shape(25, 4))
    assert sorted(n for side in sides for n in side) == list(range(100))
    assert set(map(len, sides)) == {4}
    assert spread(totals, sides) <= 2


def test_the_region_is_the_best_for_whoever_is_worst_placed():
    assert best_region([{"eu": 10, "us": 80}, {"eu": 120, "us": 70, "asia": 5}, None]) == "us"


def test_a_full_queue_is_placed_in_even_sides_and_nobody_starves_in_a_thin_one():
    for with_regions in False, True:
        full = one_pass(10_000, with_regions, runs=1)
        assert full.share_placed >= 0.99
        assert full.mean_gap < 0.25
    outcomes, starved = simulate(rate=0.2, seconds=3000)
    assert (list(outcomes), starved) == ([1, 2, 3, 4], 0)
