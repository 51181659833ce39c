"""Log loss on the last 30% of any log, beside the openskill and trueskill packages' defaults.

    python -m tests.benchmarks.predictions EXPORT.jsonl

Every system sees the same matches in the same order, and predicts each before it learns from it.
"""

import argparse
import time
from collections import defaultdict
from datetime import UTC, datetime
from itertools import combinations
from math import log, sqrt
from pathlib import Path
from statistics import fmean

import orjson
import trueskill
from openskill.models import PlackettLuce

from ratings.engine.eligibility import Conditions
from ratings.engine.moments import to_moment
from ratings.engine.presets import CLUB, TIERED
from ratings.engine.records import Played
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.engine.sides import Seat, sides_of
from ratings.tuning.proposal import tune
from ratings.tuning.trials import Sample, counted, score

ANY_SHAPE = {"sides": [2, MAX_PARTICIPANTS], "team_size": [1, MAX_PARTICIPANTS]}
SUREST = 1e-15


def read_log(path):
    """As ranked matches between humans, so that the presets count the same ones."""
    numbers, matches = {}, []
    with path.open("rb") as file:
        lines = [orjson.loads(line) for line in file if line.strip()]
    for n, match in enumerate(line for line in lines if "participants" in line):
        ended_at = datetime.fromisoformat(match["ended_at"])
        players = tuple(
            numbers.setdefault(p["player"], len(numbers)) for p in match["participants"]
        )
        seats = tuple(
            Seat(p.get("result") or "", 1, None, p.get("team"), p.get("place"), p.get("advantage"))
            for p in match["participants"]
        )
        at = to_moment(ended_at if ended_at.tzinfo else ended_at.replace(tzinfo=UTC))
        matches.append(
            Played(n, at, None, players, Conditions("ranked", match.get("voided", False), seats))
        )
    return sorted(matches, key=lambda match: match.ended_at)


def peer_loss(history, newcomer, chance, rate):
    ratings, losses = defaultdict(newcomer), []
    first_unseen = len(history.fitted)
    for n, match in enumerate(history.matches):
        sides = sides_of(match.conditions.seats)
        players = [[match.players[seat] for seat in side.seats] for side in sides]
        teams = [[ratings[player] for player in team] for team in players]
        places = [side.place for side in sides]
        if n >= first_unseen:
            pairs = combinations(zip(teams, places, strict=True), 2)
            losses.append(fmean(pair_loss(chance(a, b), i, j) for (a, i), (b, j) in pairs))
        for team, rated in zip(players, rate(teams, ranks=places), strict=True):
            ratings.update(zip(team, rated, strict=True))
    return fmean(losses)


def pair_loss(chance, place, other_place):
    chance = min(max(chance, SUREST), 1 - SUREST)
    scored = 0.5 if place == other_place else float(place < other_place)
    return -(scored * log(chance) + (1 - scored) * log(1 - chance))


def openskill_loss(history):
    model = PlackettLuce()
    return peer_loss(history, model.rating, lambda a, b: model.predict_win([a, b])[0], model.rate)


def trueskill_loss(history):
    world = trueskill.TrueSkill()

    def chance(ours, theirs):
        """The package has no such function. This is its model's chance of performing better."""
        lead = sum(r.mu for r in ours) - sum(r.mu for r in theirs)
        return world.cdf(lead / sqrt(sum(r.sigma**2 + world.beta**2 for r in ours + theirs)))

    return peer_loss(history, world.create_rating, chance, world.rate)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path, help="JSON Lines, as export_matches writes them")
    tiered, club = TIERED.replace(**ANY_SHAPE), CLUB.replace(**ANY_SHAPE)
    history = Sample(counted(read_log(parser.parse_args().log), tiered), {})
    if not history.matches:
        parser.error("that log has no match that counts")
    print(f"Log loss on the last {len(history.unseen):,} of {len(history.matches):,} matches")
    print(f"tiered     {score(history, tiered).log_loss:.4f}")
    print(f"club       {score(history, club).log_loss:.4f}", flush=True)
    started = time.process_time()
    tuning = tune(history, tiered)
    best, seconds = tuning.best, time.process_time() - started
    found = f"{best.score.log_loss:.4f}  {best.changes}" if best else tuning.verdict
    print(f"tuned      {found}  ({seconds:.0f} s of CPU)", flush=True)
    print(f"openskill  {openskill_loss(history):.4f}", flush=True)
    print(f"trueskill  {trueskill_loss(history):.4f}")
