"""The 5v5 queue with one tank, one healer and three who deal damage."""

import random
import time
from itertools import combinations, count
from statistics import fmean

from matchmaking.queue.composing import compose
from matchmaking.queue.ordering import Party
from matchmaking.queue.roles import Composition
from ratings.engine.balancing import Shape
from tests.benchmarks.figures import figure
from tests.benchmarks.queue import POLICY

SHAPE = Shape(sides=2, team_size=5)
ROLES = {"tank": 1, "healer": 1, "damage": 3}
WISHES = [["tank"], ["healer"], ["damage"], ["tank", "damage"], ["healer", "damage"], list(ROLES)]
#: How often a player has each of those wishes.
MIXES = {
    "enough of each role": [14, 14, 48, 8, 8, 8],
    "few tanks": [5, 12, 68, 4, 8, 3],
    "no flexible player": [20, 20, 60, 0, 0, 0],
}


def draw_ticket(dice, mix):
    """Its members' ratings, and the roles that each will play."""
    [size] = dice.choices([1, 2, 3, 4, 5], [70, 20, 5, 3, 2])
    while True:
        roles = dice.choices(WISHES, mix, k=size)
        if _could_seat(roles):
            return [round(dice.gauss(1500, 300)) for _ in range(size)], roles


def _subsets():
    return [set(some) for n in (1, 2, 3) for some in combinations(ROLES, n)]


def _could_seat(wishes):
    return all(sum(set(w) <= s for w in wishes) <= sum(map(ROLES.get, s)) for s in _subsets())


def most_placeable(tickets):
    """A bound from the supply of roles alone, as if ratings were no obstacle.

    A party plays on one side, so it supplies no more of a role than one side has seats for.
    """

    def sides_supplied(roles):
        seats = sum(map(ROLES.get, roles))
        takers = [sum(not roles.isdisjoint(wish) for wish in wishes) for wishes in tickets]
        return sum(min(seats, count) for count in takers) // seats

    return min(map(sides_supplied, _subsets())) * SHAPE.team_size


def one_pass(tickets, mix, waits=(0, 30)):
    """The seconds of CPU, the share of the bound that is placed, and the sides' mean gap."""
    dice, ids, composition = random.Random(1), count(), Composition(ROLES, 5)
    drawn = [draw_ticket(dice, mix) for _ in range(tickets)]
    parties = [
        Party(
            [next(ids) for _ in ratings],
            sum(ratings),
            dice.uniform(*waits),
            wishes=tuple(map(composition.wish, roles)),
        )
        for ratings, roles in drawn
    ]
    started = time.process_time()
    matches = compose(parties, POLICY, SHAPE, SHAPE.sides, composition)
    seconds = time.process_time() - started
    totals = [[sum(parties[n].total_rating for n, _ in side) for side in m] for m in matches]
    bound = most_placeable([roles for _, roles in drawn])
    return seconds, len(matches) * 10 / bound, fmean(abs(a - b) / 5 for a, b in totals)


def main():
    for name, mix in MIXES.items():
        for label, waits in ("", (0, 30)), (", all overdue", (120, 200)):
            seconds, placed, gap = one_pass(10_000, mix, waits)
            figure(f"5v5, {name}{label}, 10,000 tickets", 1000 * seconds, "ms")
            figure(f"5v5, {name}{label}: placed", 100 * placed, "%")
            figure(f"5v5, {name}{label}: mean gap", gap, "points")
