"""The 4v4 queue's speed and fairness, with 70% solo, 20% pairs and 10% larger parties."""

import random
import time
from collections import defaultdict
from itertools import count, islice
from statistics import fmean
from typing import NamedTuple

from matchmaking.queue.grouping import Party, group_up
from matchmaking.queue.regions import within_reach
from ratings.engine.balancing import Shape
from tests.benchmarks.figures import figure
from tests.benchmarks.queue import POLICY, RATES

SHAPE = Shape(sides=2, team_size=4)
REGIONS = ["eu", "us-east", "us-west", "asia", "oceania"]


def draw_party(dice):
    """Its members' ratings, each drawn alone."""
    [size] = dice.choices([1, 2, 3, 4], [70, 20, 5, 5])
    return [round(dice.gauss(1500, 300)) for _ in range(size)]


def draw_latencies(dice):
    """Near one region, and further from each of the others in turn."""
    home = dice.randrange(len(REGIONS))
    return {name: 70 * abs(n - home) + dice.randrange(10, 60) for n, name in enumerate(REGIONS)}


def side_gap(parties, sides):
    first, second = (sum(parties[n].total_rating for n in side) for side in sides)
    return abs(first - second) / SHAPE.team_size


class OnePass(NamedTuple):
    cpu_seconds: float
    share_placed: float
    mean_gap: float


def one_pass(tickets, with_regions=False, runs=3):
    dice, ids, bits, parties = random.Random(1), count(), {}, []
    for _ in range(tickets):
        ratings, waited = draw_party(dice), dice.uniform(0, 30)
        near = within_reach(draw_latencies(dice) if with_regions else None, 60 + 3 * waited, bits)
        parties.append(Party([next(ids) for _ in ratings], sum(ratings), waited, regions=near))
    times = []
    for _ in range(runs):
        started = time.process_time()
        matches = group_up(parties, POLICY, SHAPE, SHAPE.sides)
        times.append(time.process_time() - started)
    gap = fmean(side_gap(parties, sides) for sides in matches)
    return OnePass(min(times), len(matches) * SHAPE.players / next(ids), gap)


def overdue_pass_seconds(shape, party_sizes, tickets=10_000):
    dice, ids = random.Random(1), count()
    sizes = dice.choices(party_sizes, k=tickets)
    parties = [
        Party(list(islice(ids, n)), n * round(dice.gauss(1500, 300)), POLICY.overdue_seconds)
        for n in sizes
    ]
    started = time.process_time()
    group_up(parties, POLICY, shape, shape.sides)
    return time.process_time() - started


class Outcome(NamedTuple):
    """For the tickets of one size."""

    mean_wait_seconds: float
    longest_wait_seconds: float
    mean_gap: float


def simulate(rate, seconds, seed=1):
    """An outcome for each size of party, and how often a pass left an overdue ticket waiting
    although those left with it could have made a match."""
    dice, ids = random.Random(seed), count()
    waiting, waits, gaps, starved = [], defaultdict(list), defaultdict(list), 0
    arrives_at = dice.expovariate(rate)
    for now in range(1, seconds + 1):
        while arrives_at <= now:
            ratings = draw_party(dice)
            waiting.append(([next(ids) for _ in ratings], sum(ratings), arrives_at))
            arrives_at += dice.expovariate(rate)
        parties = [Party(players, total, now - since) for players, total, since in waiting]
        taken = set()
        for sides in group_up(parties, POLICY, SHAPE, SHAPE.sides):
            for n in sides[0] + sides[1]:
                taken.add(n)
                waits[len(parties[n].players)].append(parties[n].waited_seconds)
                gaps[len(parties[n].players)].append(side_gap(parties, sides))
        waiting = [ticket for n, ticket in enumerate(waiting) if n not in taken]
        sizes = [len(players) for players, *_ in waiting]
        starved += any(
            now - since >= POLICY.overdue_seconds and could_play(sizes, n)
            for n, (*_, since) in enumerate(waiting)
        )
    outcomes = {s: Outcome(fmean(waits[s]), max(waits[s]), fmean(gaps[s])) for s in sorted(waits)}
    return outcomes, starved


def could_play(sizes, ticket, team_size=SHAPE.team_size):
    """Whether two sides can be filled with this ticket on one, by trying every way."""
    filled = {(sizes[ticket], 0)}
    for size in sizes[:ticket] + sizes[ticket + 1 :]:
        grown = [pair for a, b in filled for pair in ((a + size, b), (a, b + size))]
        filled |= {pair for pair in grown if max(pair) <= team_size}
    return (team_size, team_size) in filled


def main():
    for with_regions in False, True:
        name = "4v4 with regions" if with_regions else "4v4"
        small, large = one_pass(10_000, with_regions), one_pass(100_000, with_regions, runs=1)
        figure(f"{name}, 10,000 tickets", 1000 * small.cpu_seconds, "ms")
        figure(f"{name}: placed", 100 * small.share_placed, "%")
        figure(f"{name}: mean gap", small.mean_gap, "points")
        figure(f"{name}, 100,000 against 10,000", large.cpu_seconds / small.cpu_seconds, "times")
    for shape in Shape(2, 5), Shape(10, 5):
        for name, sizes in ("any party", [1, 2, 3, 4, 5]), ("no match possible", [3, 4]):
            label = f"{shape.sides} sides of 5, 10,000 overdue tickets, {name}"
            figure(label, 1000 * overdue_pass_seconds(shape, sizes), "ms")
    for rate, seconds in RATES.items():
        outcomes, starved = simulate(rate, seconds // 2)
        for size, outcome in outcomes.items():
            name = f"4v4 at {rate} a second, parties of {size}"
            figure(f"{name}: mean wait", outcome.mean_wait_seconds, "s")
            figure(f"{name}: longest wait", outcome.longest_wait_seconds, "s")
            figure(f"{name}: mean gap", outcome.mean_gap, "points")
        figure(f"4v4 at {rate} a second: passes that starved a ticket", starved, "passes")
