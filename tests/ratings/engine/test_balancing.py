from itertools import chain, combinations

from hypothesis import given
from hypothesis import strategies as st

from ratings.engine.balancing import Shape, can_seat, even_sides


def gap(totals, sides):
    strengths = [sum(totals[party] for party in side) for side in sides]
    return max(strengths) - min(strengths)


def every_layout(parties, sizes, team_size):
    if not parties:
        yield []
        return
    first, *others = parties
    for count in range(team_size):
        for mates in combinations(others, count):
            if sum(sizes[party] for party in (first, *mates)) == team_size:
                for rest in every_layout([n for n in others if n not in mates], sizes, team_size):
                    yield [[first, *mates], *rest]


@given(st.lists(st.integers(1, 5), max_size=6), st.integers(1, 3), st.integers(1, 4))
def test_can_seat_agrees_with_trying_every_side_for_every_party(sizes, sides, size):
    def fits(parties, rooms):
        return not parties or any(
            fits(parties[1:], [*rooms[:n], room - parties[0], *rooms[n + 1 :]])
            for n, room in enumerate(rooms)
            if room >= parties[0]
        )

    parties = tuple(sorted(sizes, reverse=True))
    assert can_seat(parties, Shape(sides, size)) == fits(sizes, [size] * sides)


@given(st.data(), st.lists(st.sampled_from([(3,), (2, 1), (1, 1, 1)]), min_size=2, max_size=3))
def test_few_parties_are_dealt_as_evenly_as_any_layout(data, teams):
    sizes = data.draw(st.permutations(list(chain(*teams))))
    totals = [data.draw(st.integers(0, 3000 * size)) for size in sizes]
    sides = even_sides(sizes, totals, Shape(len(teams), 3))
    assert sorted(chain(*sides)) == list(range(len(sizes)))
    assert [sum(sizes[party] for party in side) for side in sides] == [3] * len(teams)
    layouts = every_layout(range(len(sizes)), sizes, 3)
    assert gap(totals, sides) == min(gap(totals, layout) for layout in layouts)


@given(st.lists(st.integers(0, 3000), min_size=16, max_size=16))
def test_sides_of_two_are_as_even_as_the_best_with_the_worst(ratings):
    best_with_worst = [(n, 15 - n) for n in range(8)]
    sides = even_sides([1] * 16, ratings, Shape(8, 2))
    assert gap(ratings, sides) == gap(sorted(ratings), best_with_worst)


def test_every_layout_is_tried_on_request():
    ratings = [n**3 * 37 % 1009 for n in range(12)]
    sides = even_sides([1] * 12, ratings, Shape(4, 3), tries_every_layout=True)
    assert gap(ratings, sides) == min(
        gap(ratings, layout) for layout in every_layout(range(12), [1] * 12, 3)
    )


def test_a_battle_royale_of_pairs_and_trios_is_dealt():
    sizes = [3] * 50 + [2] * 50
    totals = [size * (1000 + 7 * n) for n, size in enumerate(sizes)]
    sides = even_sides(sizes, totals, Shape(25, 10))
    assert sorted(chain(*sides)) == list(range(100))
    assert [sum(sizes[party] for party in side) for side in sides] == [10] * 25
