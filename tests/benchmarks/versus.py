"""The same work for today's code or the released version, each driven only from outside."""

import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

from tests.benchmarks import data, load
from tests.benchmarks.figures import figure, timed
from tests.system.processes import wait_for
from tests.system.servers import Postgres
from tests.system.site import MANAGE, Site, released_program

LADDER = "bench/duel"
API = "/api/v1/games/bench/formats/duel"
MATCHES_A_PLAYER = 20
SECONDS = 3


def main(version, database, size):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        program = released_program(folder) if version == "released" else MANAGE
        settings = {}
        if database == "postgres":
            postgres = stack.enter_context(Postgres())
            settings["DATABASE_URL"] = postgres.url(postgres.create_database())
        site = stack.enter_context(Site(folder / "site", program, **settings))
        commands(site, size)
        Traffic(site, size // MATCHES_A_PLAYER).measure()


def commands(site, size):
    now, log = datetime.now(UTC), site.folder / "log.jsonl"
    data.write_log(log, size, now - timedelta(hours=2), players=size // MATCHES_A_PLAYER)
    site.run("migrate")
    site.run("create_format", LADDER, "--preset", "tiered")
    today = now.date()
    dates = ["--start", today - timedelta(data.DAYS + 2), "--end", today + timedelta(30)]
    void = ["void_matches", LADDER, "--reason", "x", "--match"]
    ordinary, busy = f"m{size // MATCHES_A_PLAYER // 2}", "m2"  # p2 plays one match in 75
    for name, arguments in {
        "start-up alone": ["standings", LADDER],
        "import": ["import_matches", LADDER, log],
        "create a season over it all": ["create_season", "bench", "s1", *dates],
        "preview a void of an ordinary player's first match": [*void, ordinary, "--dry-run"],
        "void it": [*void, ordinary],
        "verify_ratings": ["verify_ratings"],
        "preview a void of a very busy player's first match": [*void, busy, "--dry-run"],
        "void that": [*void, busy],
    }.items():
        with timed(name):
            site.run(*arguments)


class Traffic:
    def __init__(self, site, players):
        self.site, self.players = site, players
        self.key = site.run("create_api_key", "bench").stdout.strip()
        self.port = site.add_web("--workers", 2).wait_until_ready().port
        self.results = data.fresh_matches("live", 10**7, players)

    def measure(self):
        dice = random.Random(1)
        around = [f"{API}/standings?around=p{dice.randrange(self.players)}" for _ in range(5000)]
        self.read("top 50", [f"{API}/standings"])
        self.read("around me", around)
        self.read("League Table, signed out", [f"/games/{LADDER}/"])
        figure("single result, p50", self.report(self.singles(200), 1).p50_ms, "ms")
        for connections in (32, 128):
            run = self.report(self.singles(10_000), connections)
            figure(f"single results, {connections} connections", run.per_second, "/s")
        with ThreadPoolExecutor(1) as pool:
            top = cycle([load.request(f"{API}/standings")])
            reads = pool.submit(load.send, self.port, top, 30, SECONDS)
            run = self.report(self.singles(3000), 2)
        figure("results on 2 connections while 30 read the top 50", run.per_second, "/s")
        figure("  those reads", reads.result().per_second, "/s")
        self.batches_and_late_results()

    def batches_and_late_results(self):
        batches = [
            self.post("matches/batch", {"matches": list(islice(self.results, 500))})
            for _ in range(100)
        ]
        figure("batches of 500", 500 * self.report(batches, 2, seconds=600).per_second, "matches/s")
        late = datetime.now(UTC) - timedelta(hours=1)
        unrelated = range(self.players, self.players + 6, 2)
        matches = (data.match(f"late{n}", n, n + 1, "win", ended_at=late) for n in unrelated)
        run = self.report([self.post("matches", match) for match in matches], 1)
        figure("a result an hour late, p50", run.p50_ms, "ms")
        figure("  its status", max(run.statuses), "")
        figure("  until all are rated", run.seconds, "s")

    def read(self, name, paths):
        requests = [load.request(path) for path in paths]
        load.send(self.port, cycle(requests), 32, seconds=1.5)  # to warm up
        figure(name, load.send(self.port, cycle(requests), 32, SECONDS).per_second, "/s")

    def post(self, path, body):
        return load.request(f"{API}/{path}", body, Authorization=f"Bearer {self.key}")

    def singles(self, count):
        return [self.post("matches", match) for match in islice(self.results, count)]

    def report(self, requests, connections, seconds=SECONDS):
        """The time counts until the last of them is rated."""
        started = time.perf_counter()
        run = load.send(self.port, requests, connections, seconds)
        wait_for(lambda: not self.site.query("SELECT 1 FROM ratings_dirtymark LIMIT 1"))
        run.seconds = time.perf_counter() - started
        return run


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
