"""The pure fit, held to the rule as it is written: a sum to minimise, and that sum's Hessian."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from ratings.strengths import doubt, limits
from ratings.strengths.doubt import doubt_of
from ratings.strengths.evidence import WeightedSide, of_duels, of_matches
from ratings.strengths.fitting import fit, groups_of
from ratings.strengths.matchups import matchups_of
from ratings.strengths.next_pairs import next_pairs
from ratings.strengths.ordering import Contender, in_order, rank_ranges


def any_matches(seed, players=14, count=80):
    dice = random.Random(seed)
    for _ in range(count):
        present, sides = dice.sample(range(players), 12), []
        for _ in range(dice.choice([2, 2, 3, 4])):
            parts = [dice.choice([1, 1, 0.4]) for _ in range(dice.choice([1, 1, 2, 3]))]
            weights, members = [p / sum(parts) for p in parts], [present.pop() for _ in parts]
            sides.append(WeightedSide(members, weights, dice.choice([0, 35]), dice.randint(1, 3)))
        yield sides


def duels(*games):
    """Each is a first player, a second, and the first's score."""
    table = np.array(games, float)
    players = table[:, :2].astype(np.int64)
    return of_duels(players, table[:, 2], np.zeros(players.shape, bool), 0)


def solved(evidence):
    solution = fit(evidence, np.full(len(evidence.players), 1000.0), 400)
    return solution, doubt_of(solution, evidence.played)


def slope_and_curvature(matches, strengths, starts, divisor):
    q = np.log(10) / divisor
    slope, curvature = (strengths - starts) / 400**2, np.eye(len(starts)) / 400**2
    for sides in matches:
        for one, other in combinations(sides, 2):
            row = np.zeros(len(starts))
            row[one.players], row[other.players] = one.weights, np.negative(other.weights)
            chance = 1 / (1 + 10 ** -((row @ strengths + one.offset - other.offset) / divisor))
            score, weight = (np.sign(other.place - one.place) + 1) / 2, 3 / (len(sides) + 1)
            slope += weight * q * (chance - score) * row
            curvature += weight * q**2 * chance * (1 - chance) * np.outer(row, row)
    return slope, curvature


@pytest.mark.parametrize(("divisor", "spread"), [(400, 0), (150, 300), (10, 100), (9000, 40_000)])
def test_strengths_are_the_minimum_and_margins_come_from_its_hessian(divisor, spread):
    matches = list(any_matches(divisor))
    starts = 1000 + spread * np.random.default_rng(1).random(14)
    evidence = of_matches(matches)
    solution = fit(evidence, starts, divisor)
    slope, curvature = slope_and_curvature(matches, solution.strengths, starts, divisor)
    assert np.abs(np.linalg.solve(curvature, slope)).max() < 0.005
    played = Counter(player for sides in matches for side in sides for player in side.players)
    assert evidence.played.tolist() == [played[player] for player in range(14)]
    centred = np.eye(14) - evidence.played / evidence.played.sum()
    margins = 1.96 * np.sqrt(np.diag(centred @ np.linalg.inv(curvature) @ centred.T))
    assert doubt_of(solution, evidence.played).margins == pytest.approx(margins, abs=0.01)


def test_duels_give_what_matches_of_any_shape_give_and_in_any_order():
    dice = np.random.default_rng(0)
    players = np.array([dice.choice([3, 8, 70, 10**9], 2, replace=False) for _ in range(60)])
    scores, advantaged = dice.integers(3, size=60) / 2, dice.random((60, 2)) < 0.4
    matches = [
        [WeightedSide([pair[n]], [1], 50 * marks[n], place) for n, place in enumerate([1, 2 * s])]
        for pair, s, marks in zip(players, scores.astype(object), advantaged, strict=True)
    ]
    matches = [[side._replace(place=int(side.place)) for side in sides] for sides in matches]
    quick, _ = solved(of_duels(players, scores, advantaged, 50))
    assert quick.strengths == pytest.approx(solved(of_matches(matches[::-1]))[0].strengths)


def test_estimated_margins_are_close_to_the_exact_ones(monkeypatch):
    evidence = of_matches(any_matches(3, players=150, count=600))
    solution, exact = solved(evidence)
    monkeypatch.setattr(doubt, "MOST_EXACT", 10)
    assert doubt_of(solution, evidence.played).margins == pytest.approx(exact.margins, rel=0.1)


def test_groups_are_numbered_from_the_largest_and_teammates_are_in_one():
    teams = [WeightedSide([5, 6], [0.5, 0.5], 0, 1), WeightedSide([7, 8], [0.5, 0.5], 0, 2)]
    pair = [WeightedSide([1], [1], 0, 1), WeightedSide([2], [1], 0, 2)]
    assert groups_of(of_matches([pair, teams])).tolist() == [2, 2, 1, 1, 1, 1]


def test_matchups_count_everyone_on_another_side():
    matches = list(any_matches(5))
    evidence = of_matches(matches)
    solution, _ = solved(evidence)

    def strength(side):
        return solution.strengths[side.players] @ side.weights + side.offset

    wanted = np.zeros((14, 14, 4))
    for sides in matches:
        for one, other in [*combinations(sides, 2), *combinations(sides[::-1], 2)]:
            chance = 1 / (1 + 10 ** ((strength(other) - strength(one)) / 400))
            record = [1, one.place < other.place, one.place == other.place, 100 * chance]
            wanted[np.ix_(one.players, other.players)] += record
    for player, (opponents, rows) in enumerate(matchups_of(evidence, solution.chances)):
        assert opponents == len(rows) == np.count_nonzero(wanted[player, :, 0])
        assert rows[:, 1:] == pytest.approx(wanted[player, rows[:, 0]], abs=0.51)
        assert rows[:, 1].tolist() == sorted(rows[:, 1], reverse=True)
    assert player == 13


def test_the_next_pair_joins_groups_that_have_never_met():
    solution, unsure = solved(duels(*[(0, 1, 0.5), (2, 3, 0.5)] * 30))
    pairs = next_pairs(solution.strengths, unsure, np.arange(4), 100)
    assert pairs[0][0] < 2 <= pairs[0][1]
    assert sorted(pairs) == list(combinations(range(4), 2))


def test_in_a_large_field_the_next_pair_has_the_newcomer():
    ring = [(n, (n + step) % 300, 0.5) for n in range(300) for step in (1, 7, 31, 90)]
    solution, unsure = solved(duels(*ring * 3, (300, 0, 0.5)))
    assert 300 in next_pairs(solution.strengths, unsure, np.arange(301), 1)[0]


@pytest.mark.parametrize("limit", ["MOST_PLAYERS", "MOST_TERMS"])
def test_too_much_is_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(limits.TooLargeError):
        duels((0, 1, 1), (1, 2, 1))
    with pytest.raises(limits.TooLargeError):
        of_matches(any_matches(0))


def test_equal_strengths_share_a_rank_and_placement_comes_last():
    field = [
        Contender(True, 1200, player_id=1, margin=10),
        Contender(True, 1100, player_id=2, margin=60),
        Contender(True, 1100, player_id=3, margin=95),
        Contender(True, 1000, player_id=4, margin=20),
        Contender(False, 1900, player_id=5, margin=500),
    ]
    listed = [(rank, one.player_id) for _, rank, one in in_order(field)]
    assert listed == [(1, 1), (2, 3), (2, 2), (4, 4), (None, 5)]
    assert rank_ranges(field) == {1: (1, 2), 2: (2, 3), 3: (1, 4), 4: (3, 4)}
