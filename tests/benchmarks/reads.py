"""What a game asks for to draw its own screens."""

import random

from ratings.events.feed import complete_feed
from ratings.models import Event
from tests.benchmarks import data
from tests.benchmarks.web import API

GAME = "/api/v1/games/bench"


def game_reads(bench):
    dice = random.Random(2)

    def friends():
        return "&".join(f"player=p{dice.randrange(bench.size)}" for _ in range(50))

    cards = [f"{API}/players/p{dice.randrange(bench.size)}" for _ in range(5000)]
    bench.throughput("API: a player's card", cards)
    bench.throughput("API: 50 friends", [f"{API}/standings?{friends()}" for _ in range(500)])
    for name, path in {
        "games": "/api/v1/games",
        "a game": GAME,
        "a format": API,
        "cards in every format": f"{GAME}/players/{data.HERO}",
        "head to head with the busiest": f"{API}/matches?player={data.HERO}&opponent=p9",
    }.items():
        bench.latency(f"API: {name}", path)
    key = bench.site.run("create_api_key", "bench", "--can", "read,players").stdout.strip()
    for name, path in {
        "a player's export": f"{GAME}/player-exports/p9",
        "a correction's players": f"{GAME}/events/{_first_correction()}/standings",
    }.items():
        bench.latency(f"API: {name}", path, Authorization=f"Bearer {key}")


def _first_correction():
    corrections = Event.objects.filter(type=Event.Type.RATINGS_CORRECTED)
    complete_feed(corrections.earliest("pk").game_id)
    return corrections.earliest("pk").position
