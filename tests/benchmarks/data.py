"""A generated ladder: as many players as matches, a few of whom play most of them."""

import random
from datetime import timedelta

import orjson

DAYS = 100
#: Plays one match in twenty, so 50,000 of a million.
HERO = "p0"


def name_of(number):
    return f"Player {number * 7919 % 1_000_003}"


def duels(size, players=None, seed=1):
    """Pairs of player numbers, each with whether the first won, lost or drew.

    Everyone plays once, so most players end tied on a few ratings. The other seat follows a
    power law.
    """
    dice = random.Random(seed)
    players = players or size
    strengths = [dice.gauss(0, 250) for _ in range(players)]
    for n in range(size):
        first = n % players
        second = 0 if n % 20 == 1 else int(players * dice.random() ** 4)
        if second == first:
            second = (first + 1) % players
        luck = dice.random()
        wins = luck < 1 / (1 + 10 ** ((strengths[second] - strengths[first]) / 400))
        yield first, second, "draw" if int(luck * 1000) % 20 == 0 else "win" if wins else "loss"


OTHER_SIDE = {"win": "loss", "loss": "win", "draw": "draw"}


def match(match_id, first, second, result, **fields):
    sides = [(first, result), (second, OTHER_SIDE[result])]
    participants = [{"player": f"p{n}", "name": name_of(n), "result": r} for n, r in sides]
    return {"id": match_id, "duration": 540, "participants": participants, **fields}


def write_log(path, size, ends, days=DAYS, players=None):
    with path.open("wb") as file:
        for n, duel in enumerate(duels(size, players)):
            ended_at = ends - timedelta(days=days) * (1 - n / size)
            file.write(orjson.dumps(match(f"m{n}", *duel, ended_at=ended_at)) + b"\n")


def fresh_matches(prefix, count, players):
    """Results that end as they arrive, among the ladder's players, with the same skew."""
    dice = random.Random(prefix)
    for n in range(count):
        first = dice.randrange(players)
        second = (first + 1 + int((players - 1) * dice.random())) % players
        second = int(players * dice.random() ** 4) if n % 2 else second
        yield match(f"{prefix}{n}", first, second, dice.choice(["win", "loss"]))
