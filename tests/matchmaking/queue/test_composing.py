"""The pure matching with roles, circles and substitutes, against brute force."""

from collections import Counter
from itertools import combinations, count, product
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchmaking.queue.circles import circles_of
from matchmaking.queue.composing import Shortfall, compose, start_short
from matchmaking.queue.ordering import Party
from matchmaking.queue.regions import ANYWHERE
from matchmaking.queue.roles import ANY_ROLE, Composition, one_seat
from matchmaking.queue.substitutes import Vacancy, fill_vacancies
from ratings.engine.balancing import Shape
from tests.benchmarks.queue import POLICY
from tests.benchmarks.roles import MIXES, one_pass
from tests.matchmaking.queue.test_grouping import every_layout, may_meet, parties_of

SETUPS = [
    (Shape(2, 1), {"keeper": 1}),
    (Shape(2, 2), {"tank": 1}),
    (Shape(2, 3), {"tank": 1}),
    (Shape(2, 3), {"tank": 1, "healer": 1}),
    (Shape(3, 2), {"tank": 1}),
]


def can_take(wishes, composition):
    return any(
        all(wish >> role & 1 for wish, role in zip(wishes, roles, strict=True))
        and all(n <= composition.seats[role] for role, n in Counter(roles).items())
        for roles in product(composition.roles, repeat=len(wishes))
    )


@st.composite
def queues(draw):
    shape, roles = draw(st.sampled_from(SETUPS))
    composition, ids, parties = Composition(roles, shape.team_size), count(), []
    dice = draw(st.randoms(use_true_random=True))
    for _ in range(dice.randint(2, 9)):
        size = min(shape.team_size, dice.choice([1, 1, 1, 2, 2, 3]))
        wishes = tuple(dice.randrange(1, 1 << len(composition.seats)) for _ in range(size))
        if can_take(wishes, composition):
            last, avoid = (dice.choices(range(14), k=dice.random() < 0.3) for _ in range(2))
            waited, rating = dice.choice([0, 3, 19, 20, 119, 120]), dice.randint(950, 1100)
            regions = dice.choice([ANYWHERE] * 6 + [0, 1, 2, 3])
            players = [next(ids) for _ in wishes]
            parties.append(Party(players, rating * size, waited, last, avoid, regions, wishes))
    return shape, composition, parties


def has_a_match(anchor, others, shape, composition):
    for size in range(1, shape.players):
        for chosen in combinations(others, size):
            group = [anchor, *chosen]
            sizes = [len(party.players) for party in group]
            if sum(sizes) == shape.players and may_meet(group):
                for layout in every_layout(sizes, shape):
                    sides = [[w for n in side for w in group[n].wishes] for side in layout]
                    if all(can_take(side, composition) for side in sides):
                        return True
    return False


def check_legal(matches, parties, composition):
    taken = [n for sides in matches for side in sides for n, _ in side]
    assert len(taken) == len(set(taken))
    for sides in matches:
        assert may_meet([parties[n] for side in sides for n, _ in side])
        for side in sides:
            given = [
                pair for n, roles in side for pair in zip(parties[n].wishes, roles, strict=True)
            ]
            assert all(wish >> role & 1 for wish, role in given)
            assert Counter(role for _, role in given) <= Counter(dict(enumerate(composition.seats)))


def sizes_of(sides):
    return [sum(len(roles) for _, roles in side) for side in sides]


@given(queues(), st.booleans())
def test_the_oldest_overdue_ticket_gets_a_legal_match_if_it_has_any(queue, may_have_fewer_sides):
    shape, composition, parties = queue
    parties = [party._replace(waited_seconds=500) for party in parties[:1]] + parties[1:]
    least = 2 if may_have_fewer_sides else shape.sides
    matches = compose(parties, POLICY, shape, least, composition)
    check_legal(matches, parties, composition)
    assert all(set(sizes_of(sides)) == {shape.team_size} for sides in matches)
    made = [len(sides) for sides in matches if any(n == 0 for side in sides for n, _ in side)]
    possible = [
        sides
        for sides in range(least, shape.sides + 1)
        if parties
        and has_a_match(parties[0], parties[1:], Shape(sides, shape.team_size), composition)
    ]
    assert made == possible[-1:]


@given(queues(), st.sampled_from([None, 100]))
def test_short_starts_are_legal_and_bots_leave_nobody_waiting(queue, size_advantage):
    shape, composition, parties = queue
    shortfall = Shortfall(19, 119, Shape(2, 1), size_advantage)
    short, with_bots = start_short(parties, POLICY, shape, composition, shortfall)
    check_legal(short + with_bots, parties, composition)
    for sides in short:
        assert max(parties[n].waited_seconds for side in sides for n, _ in side) >= 19
        assert max(sizes_of(sides)) - min(sizes_of(sides)) <= (size_advantage is not None)
    taken = {n for sides in short + with_bots for side in sides for n, _ in side}
    assert taken >= {n for n, p in enumerate(parties) if p.waited_seconds >= 119 and p.regions}


def test_the_sides_are_even_with_each_keeping_its_roles():
    tanks = [([rating], 30, (), (), ANYWHERE, (1,)) for rating in (1000, 1100)]
    others = [([rating], 30, (), (), ANYWHERE, (2,)) for rating in (1010, 1020, 1060, 1150)]
    parties = parties_of(*tanks, *others)
    [sides] = compose(parties, POLICY, Shape(2, 3), 2, Composition({"tank": 1}, 3))
    assert sorted(sorted(n for n, _ in side) for side in sides) == [[0, 3, 5], [1, 2, 4]]


def test_the_smaller_side_gets_the_stronger_players():
    parties = parties_of(([1000], 60), ([1050], 60), ([1100], 60))
    shortfall = Shortfall(60, inf, Shape(2, 1), 200)
    [sides], _ = start_short(parties, POLICY, Shape(2, 3), Composition(None, 3), shortfall)
    assert sorted(sorted(n for n, _ in side) for side in sides) == [[0, 1], [2]]


def test_an_overdue_ticket_finds_the_one_pair_of_tanks_in_a_crowd():
    crowd = [([1000 + n], 500 - n, (), (), ANYWHERE, (2,)) for n in range(300)]
    parties = parties_of(*crowd, *[([3000], 0, (), (), ANYWHERE, (ANY_ROLE,))] * 2)
    [sides] = compose(parties, POLICY, Shape(2, 5), 2, Composition({"tank": 1}, 5))
    assert sorted(n for side in sides for n, _ in side) == [*range(8), 300, 301]


@pytest.mark.parametrize("mix", MIXES)
def test_a_full_queue_places_nearly_all_whom_the_roles_allow(mix):
    _, placed, gap = one_pass(10_000, MIXES[mix])
    assert placed >= 0.97
    assert gap < 1


accepted = st.none() | st.sets(st.integers(0, 2), max_size=2)


@given(st.lists(st.tuples(accepted, accepted), min_size=3, max_size=6))
def test_tickets_share_a_circle_exactly_if_they_all_accept_a_choice_under_each_rule(tickets):
    rules = list(zip(*tickets, strict=True))
    circles = circles_of(rules, range(len(tickets)))
    for a, b, c in combinations(range(len(tickets)), 3):
        agree = all(
            any(all(rule[n] is None or choice in rule[n] for n in (a, b, c)) for choice in range(3))
            for rule in rules
        )
        assert bool(circles[a] & circles[b] & circles[c]) == agree


@given(queues(), st.sampled_from([0, 5, 120]), st.integers(0, 9))
def test_one_vacant_seat_goes_to_a_ticket_that_may_take_it_if_there_is_any(queue, waited, barred):
    _, composition, parties = queue
    vacancy = Vacancy(1, 1, one_seat(0), 1000, waited, playing={13}, barred={barred})

    def may_take(party):
        waits = party.waited_seconds, waited
        return (
            len(party.players) == 1
            and party.wishes[0] & 1
            and party.players != [barred]
            and 13 not in [*party.avoid, *(party.last_opponents if waits[0] < 20 else ())]
            and (max(waits) >= 120 or abs(party.total_rating - 1000) <= 50 + 10 * min(waits))
        )

    [found] = fill_vacancies([vacancy], parties, [], POLICY, composition)
    assert [roles for _, roles in found] == [(0,)] * any(map(may_take, parties))
    assert all(may_take(parties[n]) for n, _ in found)
