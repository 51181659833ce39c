"""The same work for today's code or the released version, each driven only from outside."""

import random
import resource
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

import psycopg

from tests.benchmarks import data, load
from tests.benchmarks.figures import figure, timed
from tests.system.processes import wait_for
from tests.system.released import released_program
from tests.system.servers import Postgres
from tests.system.site import MANAGE, Site, game_server

LADDER = "bench/duel"
PAGES = f"/games/{LADDER}"
API = "/api/v1/games/bench/formats/duel"
RELEASE = "0.2.0"
MATCHES_A_PLAYER = 20
SECONDS = 2
ROUNDS = 3


def main(part, version, database, size, *tuning):
    with new_site(version, database, tuning) as site:
        {"versus": wide_ladder, "corrections": deep_ladder}[part](site, int(size))


@contextmanager
def new_site(version, database, tuning):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        program = released_program(folder, RELEASE) if version == "released" else MANAGE
        settings = {}
        if database == "postgres":
            postgres = stack.enter_context(Postgres(*tuning))
            settings["DATABASE_URL"] = postgres.url(postgres.create_database())
        site = stack.enter_context(Site(folder / "site", program, **settings))
        site.run("migrate")
        site.run("create_format", LADDER, "--preset", "tiered")
        yield site


def wide_ladder(site, size):
    """As many players as matches."""
    command(site, "import", "import_matches", LADDER, write_log(site, size, players=size))
    # The import is the largest of the processes that have ended so far.
    figure("  its peak memory", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, "MB")
    traffic = Traffic(site, size)
    figure("storage for a match and its player", stored_bytes(site) / size / 1000, "KB")
    traffic.reads()
    traffic.pages()
    traffic.single_results()
    traffic.batches("batches of 500")
    traffic.during("create a season over it all", *season())
    vacuum(site)
    traffic.latency("busiest profile, in a season", f"{PAGES}/players/{data.HERO}/?season=s1")
    traffic.during("verify_ratings", "verify_ratings")
    traffic.batches("batches of 500, in a season")
    void = "void_matches", LADDER, "--reason", "x", "--match", "m1"
    traffic.during("void the busiest player's first match", *void)


def deep_ladder(site, size):
    """Few enough players that a correction has later matches to reach."""
    players = size // MATCHES_A_PLAYER
    site.run(*season())
    site.run("import_matches", LADDER, write_log(site, size, players))
    vacuum(site)
    void = ["void_matches", LADDER, "--reason", "x", "--match"]
    ordinary = f"m{players // 2}"
    command(site, "start-up alone", "standings", LADDER)
    command(
        site, "preview a void of an ordinary player's first match", *void, ordinary, "--dry-run"
    )
    command(site, "void it", *void, ordinary)
    command(site, "void a very busy player's first match", *void, "m2")
    Traffic(site, players).late_results()


def write_log(site, size, players):
    log = site.folder / "log.jsonl"
    data.write_log(log, size, datetime.now(UTC) - timedelta(hours=2), players=players)
    return log


def season():
    today = datetime.now(UTC).date()
    dates = ["--start", today - timedelta(data.DAYS + 2), "--end", today + timedelta(30)]
    return ["create_season", "bench", "s1", *dates]


def command(site, name, *arguments):
    with timed(name):
        site.run(*arguments)


def vacuum(site):
    """Do now what autovacuum would otherwise do in the middle of a measurement."""
    if url := site.environment.get("DATABASE_URL"):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")


def stored_bytes(site):
    if "DATABASE_URL" in site.environment:
        return site.query("SELECT pg_database_size(current_database())")[0][0]
    pages = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    return site.query(f"SELECT (page_count - freelist_count) * page_size FROM {pages}")[0][0]


def rate(name, measure, unit="/s"):
    figure(name, median(measure() for _ in range(ROUNDS)), unit)


class Traffic:
    def __init__(self, site, players):
        vacuum(site)
        self.site, self.players = site, players
        self.key = site.run("create_api_key", "bench").stdout.strip()
        self.port = site.add_web("--workers", 2).wait_until_ready().port
        self.results = data.fresh_matches("live", 10**7, players)

    def reads(self):
        dice = random.Random(1)
        around = [f"{API}/standings?around=p{dice.randrange(self.players)}" for _ in range(20_000)]
        self.read("top 50", [f"{API}/standings"])
        self.read("around me", around)
        friends = (
            "&".join(f"player=p{dice.randrange(self.players)}" for _ in range(50))
            for _ in range(2000)
        )
        self.read("50 friends", [f"{API}/standings?{query}" for query in friends])
        self.read("League Table, signed out", [f"{PAGES}/"])

    def pages(self):
        # The searches differ, so that none is answered from a cache.
        self.latency("a search by name", *(f"{PAGES}/?q=yer+{n}" for n in range(700, 800)))
        for name, path in {
            "busiest profile, with its graph": f"{PAGES}/players/{data.HERO}/",
            "a regular's profile": f"{PAGES}/players/p50/",
            "a newcomer's profile": f"{PAGES}/players/p{self.players - 1}/",
            "busiest player's ratings and form": f"/players/{data.HERO}/",
            "Top": f"{PAGES}/top/",
            "a match's page": f"{PAGES}/matches/m77/",
            "home": "/",
            "counted matches": f"{API}/matches?counted=true",
            "excluded matches": f"{API}/matches?counted=false",
            "busiest player's counted matches": f"{API}/matches?counted=true&player={data.HERO}",
        }.items():
            self.latency(name, path)

    def latency(self, name, *paths):
        requests = cycle(map(load.request, paths))
        load.send(self.port, islice(requests, 30))  # to warm up each of the server's threads
        figure(f"{name}, p50", load.send(self.port, islice(requests, 30)).p50_ms, "ms")

    def during(self, name, *arguments):
        """Time a command, and how long the results that are sent meanwhile wait to be rated."""
        server, url = game_server(self.key), f"http://127.0.0.1:{self.port}{API}/matches"
        waiting, waits = deque(), []
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(command, self.site, name, *arguments)
            while waiting or not running.done():
                if not running.done():
                    sent, match = time.perf_counter(), next(self.results)
                    answer = server.post(url, json=match)
                    answer.raise_for_status()
                    if answer.json()["counted"] is None:
                        waiting.append((sent, match["id"]))
                    else:
                        waits.append(time.perf_counter() - sent)
                while (
                    waiting and server.get(f"{url}/{waiting[0][1]}").json()["counted"] is not None
                ):
                    waits.append(time.perf_counter() - waiting.popleft()[0])
                time.sleep(0.1)
            running.result()
        figure(f"  {name}: longest wait to be rated", max(waits), "s")
        figure(
            f"  {name}: wait of 9 results in 10",
            quantiles(waits, method="inclusive", n=10)[-1],
            "s",
        )

    def single_results(self):
        figure("single result, p50", self.report(self.singles(200), 1).p50_ms, "ms")
        rate("single results, 32 connections", lambda: self.singles_a_second(32))
        rate("single results, 128 connections", lambda: self.singles_a_second(128))
        with ThreadPoolExecutor(1) as pool:
            top = cycle([load.request(f"{API}/standings")])
            reads = pool.submit(load.send, self.port, top, 30, ROUNDS * SECONDS + 1)
            name = "results on 2 connections while 30 read the top 50"
            rate(name, lambda: self.report(self.singles(1000), 2).per_second)
        figure("  those reads", reads.result().per_second, "/s")

    def batches(self, name):
        rate(name, lambda: self.batched_a_second(10_000), "matches/s")

    def late_results(self):
        self.batched_a_second(50_000)
        figure("a result on time, p50", self.report(self.singles(50), 1).p50_ms, "ms")
        late = datetime.now(UTC) - timedelta(hours=1)
        unrelated = range(self.players, self.players + 6, 2)
        matches = (data.match(f"late{n}", n, n + 1, "win", ended_at=late) for n in unrelated)
        run = self.report([self.post("matches", match) for match in matches], 1)
        figure("a result an hour late, p50", run.p50_ms, "ms")
        figure("  its status", max(run.statuses), "")
        figure("  until all are rated", run.seconds, "s")

    def read(self, name, paths):
        requests = cycle([load.request(path) for path in paths])
        load.send(self.port, requests, 32, seconds=1)  # to warm up
        rate(name, lambda: load.send(self.port, requests, 32, SECONDS).per_second)

    def singles_a_second(self, connections):
        return self.report(self.singles(10_000), connections).per_second

    def batched_a_second(self, count):
        batches = [
            self.post("matches/batch", {"matches": list(islice(self.results, 500))})
            for _ in range(count // 500)
        ]
        return 500 * self.report(batches, 2, seconds=600).per_second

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
    main(*sys.argv[1:])
