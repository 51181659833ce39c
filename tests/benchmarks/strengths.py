"""Strengths beside evalica's, and their error in simulated arenas."""

import time

import evalica
import numpy as np

from ratings.strengths.doubt import doubt_of
from ratings.strengths.evidence import of_duels
from ratings.strengths.fitting import fit
from ratings.strengths.next_pairs import next_pairs
from tests.benchmarks.figures import figure

SPREAD = 300  # the standard deviation of the bots' true strengths
BOTS, ARENAS = 200, 10


def random_pairs(dice, bots, games):
    first = dice.integers(bots, size=games)
    return np.column_stack([first, (first + dice.integers(1, bots, size=games)) % bots])


def play(dice, truth, pairs):
    chances = 1 / (1 + 10 ** ((truth[pairs[:, 1]] - truth[pairs[:, 0]]) / 400))
    return (dice.random(len(pairs)) < chances).astype(float)


def ours(pairs, scores):
    evidence = of_duels(pairs, scores, np.zeros(pairs.shape, bool), 0)
    solution = fit(evidence, np.zeros(len(evidence.players)), 400)
    return solution.strengths, doubt_of(solution, evidence.played), evidence.played


def for_evalica(pairs, scores):
    winners = [evalica.Winner.X if score else evalica.Winner.Y for score in scores]
    return *pairs.T.tolist(), winners


def error(strengths, truth):
    return np.std(strengths - truth)


def least_cpu(work):
    seconds = []
    for _ in range(3):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def speed(bots, games=1_000_000):
    """Both start from Python's lists, so each pays for its own conversion."""
    dice = np.random.default_rng(bots)
    pairs = random_pairs(dice, bots, games)
    scores = play(dice, dice.normal(0, SPREAD, bots), pairs)
    first, second, winners = for_evalica(pairs, scores)
    listed = scores.tolist()

    def from_lists():
        players = np.column_stack([np.fromiter(one, np.int64, games) for one in (first, second)])
        return ours(players, np.fromiter(listed, float, games))[1].margins

    figure(f"{bots:,} bots, {games:,} games, with margins", least_cpu(from_lists), "s of CPU")
    theirs = least_cpu(lambda: evalica.bradley_terry(first, second, winners))
    figure(f"  evalica, {bots:,} bots, with no margins", theirs, "s of CPU")


def accuracy(games=2000):
    errors, their_errors, inside = [], [], []
    for seed in range(ARENAS):
        dice = np.random.default_rng(seed)
        truth, pairs = dice.normal(0, SPREAD, BOTS), random_pairs(dice, BOTS, games)
        scores = play(dice, truth, pairs)
        strengths, doubt, played = ours(pairs, scores)
        errors.append(error(strengths, truth))
        misses = strengths - truth - np.average(strengths - truth, weights=played)
        inside.append(np.mean(np.abs(misses) <= doubt.margins))
        odds = evalica.bradley_terry(*for_evalica(pairs, scores)).scores.sort_index().to_numpy()
        # It gives odds of 0 to a bot that never won. The worst of the others stands in for those.
        their_errors.append(error(400 * np.log10(np.maximum(odds, odds[odds > 0].min())), truth))
    figure(f"error with {games:,} games among {BOTS}", np.mean(errors), "points")
    figure("  evalica's error", np.mean(their_errors), "points")
    figure("true strengths inside their margins", 100 * np.mean(inside), "%")


def games_saved(random_games=6000, batch=100):
    """After a ring of games that brings in every bot, how many more reach the same error."""
    needed, everyone = [], np.arange(BOTS)
    for seed in range(ARENAS // 2):
        dice = np.random.default_rng(seed)
        truth = dice.normal(0, SPREAD, BOTS)
        pairs = np.column_stack([everyone, np.roll(everyone, 1)])
        scores = play(dice, truth, pairs)
        by_chance = np.vstack([pairs, random_pairs(dice, BOTS, random_games - BOTS)])
        goal = error(ours(by_chance, play(dice, truth, by_chance))[0], truth)
        while error((found := ours(pairs, scores))[0], truth) > goal:
            more = np.array(next_pairs(*found[:2], everyone, batch))
            pairs, scores = np.vstack([pairs, more]), np.append(scores, play(dice, truth, more))
        needed.append(len(pairs))
    figure(f"proposed games that equal {random_games:,} random ones", np.mean(needed), "games")


if __name__ == "__main__":
    speed(200)
    speed(2000)
    accuracy()
    games_saved()
