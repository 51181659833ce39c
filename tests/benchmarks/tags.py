"""What tags' tables and totals of stats cost, in this process's CPU time, on SQLite.

python -m tests.benchmarks.tags PLAYERS
"""

import os
import random
import sys
import tempfile
import time
from datetime import timedelta
from itertools import count
from statistics import median

import django
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from tests.benchmarks.figures import figure

API = "/api/v1/games/chess/formats/blitz"


def cpu(name, work):
    seconds = []
    for n in range(21):
        began = time.process_time()
        work(n)
        seconds.append(time.process_time() - began)
    figure(name, round(1000 * median(seconds), 2), "ms of CPU")


def measure(players):
    from ratings.corrections.tagging import tag_newcomers, tag_player
    from ratings.matches.storing import store_results
    from ratings.models import Player
    from ratings.settling.settle import settle
    from seasons.api import _shared_page
    from tests.factories import make_format, play, report

    format, dice, now, client = (
        make_format(),
        random.Random(1),
        timezone.now(),
        Client(SERVER_NAME="localhost"),
    )
    moments = (now - timedelta(days=30, seconds=-n) for n in count())

    def get(url):
        _shared_page.cache_clear()
        assert client.get(url).status_code == 200

    def result(n):
        play(format, f"p{n}", f"p{n + 30}")

    # One player meets everyone, and has stats in each of those matches.
    for start in range(0, players, 1000):
        reports = [
            report(
                {"player": "busiest", "stats": {"goals": dice.randrange(5), "aim": dice.random()}},
                f"p{n}",
                dice.choice(["win", "loss"]),
                at=next(moments),
            )
            for n in range(start, start + 1000)
        ]
        store_results(format=format, reports=reports, now=now)
    settle(format, now)
    cpu("a result, before any tag", result)
    tag_newcomers(Player.objects.all(), {f"p{n}": {"side": "AB"[n % 2]} for n in range(players)})
    cpu("a result of tagged players", result)
    for name, query in ("first page", ""), ("last page", f"&page={players // 100}"):
        cpu(f"a tag's {name}", lambda _, query=query: get(f"{API}/standings?tag=side:A{query}"))
    cpu("a tag's League Table", lambda n: get(f"/games/chess/blitz/?tag=side:A&uncached={n}"))
    player, signed = Player.objects.get(external_id="p0"), {"actor": "", "reason": "", "now": now}
    cpu(
        "a change of tags",
        lambda n: tag_player(player=player, tags={"side": "BA"[n % 2]}, **signed),
    )
    cpu("the busiest player's card", lambda _: get(f"{API}/players/busiest"))
    cpu("their profile", lambda _: get("/games/chess/blitz/players/busiest/"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"DATABASE_URL": "", "LADDERHOUSE_DATA_DIR": folder}
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        call_command("migrate", verbosity=0, stdout=sys.stderr)
        measure(int(sys.argv[1]))
