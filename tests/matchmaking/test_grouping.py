from itertools import combinations, count, product

from hypothesis import given
from hypothesis import strategies as st

from matchmaking.queue.balancing import Shape, even_sides
from matchmaking.queue.grouping import Party, group_up
from matchmaking.queue.regions import ANYWHERE, best_region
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
