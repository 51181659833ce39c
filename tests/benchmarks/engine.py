"""The fold against skelo, which also keeps players' histories, and openskill, which does not."""

import gc
import random
import sys
import time
from collections import defaultdict

import pandas
from openskill.models import PlackettLuce
from skelo.model.elo import EloEstimator

from ratings.engine.eligibility import Conditions
from ratings.engine.fold import Ladder
from ratings.engine.moments import BEGINNING, HOUR
from ratings.engine.presets import CLUB, TIERED
from ratings.engine.records import Played
from ratings.engine.rulebook import Rulebook
from ratings.engine.sides import Seat
from ratings.settling.memory import sparing_pages_from_collection
from tests.benchmarks.data import OTHER_SIDE, duels
from tests.benchmarks.figures import figure

_ROUNDS = 3
_PAGE_SIZE = 5000
_MOST_TEAM_MATCHES = 100_000  # openskill would take minutes over a million


@sparing_pages_from_collection()  # as in a real replay, and for the peers too
def best_rate(size, work):
    def once():
        gc.collect()
        started = time.perf_counter()
        kept = work()  # noqa: F841 (freeing the history is no part of either's job)
        return size / (time.perf_counter() - started)

    return max(once() for _ in range(_ROUNDS))


def replay_rate(matches, rules, keeps_history=True):
    """A real replay hands on each page's changes, and keeps only the players' records."""

    def replay():
        ladder = Ladder(Rulebook([(BEGINNING, rules)]), 1, [])
        if keeps_history:
            return ladder, ladder.play(matches)
        for start in range(0, len(matches), _PAGE_SIZE):
            ladder.play(matches[start : start + _PAGE_SIZE])
        return ladder

    return best_rate(len(matches), replay)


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

    ours_rate = replay_rate(matches, TIERED)
    skelo_rate = best_rate(size, lambda: EloEstimator(**fields).fit(frame, scores))
    shape = f"{size // players} per player"
    figure(f"engine replay, {shape}", ours_rate, "matches/s")
    figure(f"  baseline: skelo, {shape}", skelo_rate, "matches/s")


def compare_teams(size, team_size):
    dice, everyone = random.Random(1), range(max(100, size // 10))
    endings = {
        result: Conditions(
            "ranked",
            False,
            (Seat(result, team="red"),) * team_size + (Seat(other, team="blue"),) * team_size,
        )
        for result, other in [("win", "loss"), ("loss", "win")]
    }
    results = dice.choices(list(endings), k=size)
    matches = [
        Played(n, n * HOUR, 540, tuple(dice.sample(everyone, 2 * team_size)), endings[result])
        for n, result in enumerate(results)
    ]

    def openskill():
        model = PlackettLuce()
        ratings = defaultdict(model.rating)
        for match, result in zip(matches, results, strict=True):
            # Winners first is its quickest form, as it then has no ranks to sort.
            players = match.players if result == "win" else match.players[::-1]
            before = [ratings[player] for player in players]
            winners, losers = model.rate([before[:team_size], before[team_size:]])
            ratings.update(zip(players, winners + losers, strict=True))
        return ratings

    shape = f"{team_size}v{team_size}"
    for system, rules in ("Elo", TIERED), ("Glicko", CLUB):
        sized = rules.replace(team_size=team_size)
        figure(f"engine replay, {shape}, {system}", replay_rate(matches, sized, False), "matches/s")
        figure(
            f"  keeping the history, {shape}, {system}", replay_rate(matches, sized), "matches/s"
        )
    figure(f"  baseline: openskill, {shape}", best_rate(size, openskill), "matches/s")


if __name__ == "__main__":
    size = int(sys.argv[1])
    for players in size, size // 10, size // 100:
        compare(size, players)
    for team_size in 1, 5:
        compare_teams(min(size, _MOST_TEAM_MATCHES), team_size)
