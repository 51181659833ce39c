"""The fold against skelo, on the same matches, each keeping every player's history."""

import gc
import sys
import time

import pandas
from skelo.model.elo import EloEstimator

from config.server.memory import collect_garbage_rarely
from ratings.engine.eligibility import Conditions
from ratings.engine.fold import Ladder
from ratings.engine.moments import BEGINNING
from ratings.engine.presets import TIERED
from ratings.engine.records import Played
from ratings.engine.rulebook import Rulebook
from ratings.engine.sides import Seat
from tests.benchmarks.data import OTHER_SIDE, duels
from tests.benchmarks.figures import figure

_ROUNDS = 2


def best_rate(size, work):
    def once():
        gc.collect()
        started = time.perf_counter()
        kept = work()  # noqa: F841 (freeing the history is no part of either's job)
        return size / (time.perf_counter() - started)

    return max(once() for _ in range(_ROUNDS))


def compare(size, players):
    log = list(duels(size, players))
    endings = {
        result: Conditions("ranked", False, (Seat(result), Seat(other)))
        for result, other in OTHER_SIDE.items()
    }
    matches = [Played(n, n, 540, (a, b), endings[result]) for n, (a, b, result) in enumerate(log)]
    frame = pandas.DataFrame(
        [(n + 1, a, b) for n, (a, b, _) in enumerate(log)], columns=list("tab")
    )
    scores = [{"win": 1, "draw": 0.5, "loss": 0}[result] for _, _, result in log]
    fields = {"key1_field": "a", "key2_field": "b", "timestamp_field": "t", "initial_time": 0}

    def ours():
        ladder = Ladder(Rulebook([(BEGINNING, TIERED)]), 1, [])
        return ladder, ladder.play(matches)

    ours_rate = best_rate(size, ours)
    skelo_rate = best_rate(size, lambda: EloEstimator(**fields).fit(frame, scores))
    shape = f"{size // players} per player"
    figure(f"engine replay, {shape}", ours_rate, "matches/s")
    figure(f"  baseline: skelo, {shape}", skelo_rate, "matches/s")


if __name__ == "__main__":
    collect_garbage_rarely()  # for both
    size = int(sys.argv[1])
    for players in size, size // 10, size // 100:
        compare(size, players)
