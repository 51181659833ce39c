"""Endpoints, pages and admin lists, over HTTP, against a real `serve`."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from ratings.formats.registry import get_format
from ratings.matches.history import match_history
from ratings.models import DirtyMark, Match, Player, SiteSettings
from tests.benchmarks import data, load
from tests.benchmarks.figures import figure

LADDER = "bench/duel"
API = "/api/v1/games/bench/formats/duel"
PAGES = f"/games/{LADDER}"
CONNECTIONS = 32
MANY_CONNECTIONS = 128


class Bench:
    def __init__(self, site, size):
        self.site, self.size = site, size
        self.key = site.run("create_api_key", "bench").stdout.strip()
        self.port = site.add_web("--workers", 2).wait_until_ready().port
        self.seconds = 4 if size > 100_000 else 2

    def request(self, path, body=None, method=None):
        return load.request(path, body, method, Authorization=f"Bearer {self.key}")

    def latency(self, name, path, rounds=21, **headers):
        requests = [load.request(path, **headers)] * rounds
        load.send(self.port, requests[:8], 8)  # each thread connects, and each process compiles
        figure(f"{name}, p50", load.send(self.port, requests, seconds=3).p50_ms, "ms")

    def throughput(self, name, paths):
        requests = [load.request(path) for path in paths]
        load.send(self.port, cycle(requests), CONNECTIONS, seconds=1.5)  # to warm up
        run = load.send(self.port, cycle(requests), CONNECTIONS, self.seconds)
        figure(f"{name}, {CONNECTIONS} connections", run.per_second, "/s")
        figure(f"{name}, p50", load.send(self.port, cycle(requests), seconds=1).p50_ms, "ms")

    def report(self, requests, connections):
        """Send results, and count the time until the last of them is rated."""
        started = time.perf_counter()
        run = load.send(self.port, requests, connections, 2 * self.seconds)
        while DirtyMark.objects.exists():
            time.sleep(0.01)
        run.seconds = time.perf_counter() - started
        return run

    def single_results(self, label=""):
        matches = data.fresh_matches(f"single{label}", 80_000, self.size)
        requests = iter([self.request(f"{API}/matches", match) for match in matches])
        figure(f"single result, p50{label}", self.report(islice(requests, 200), 1).p50_ms, "ms")
        self._results_under_reads(requests, label)
        for connections in (CONNECTIONS, MANY_CONNECTIONS):
            run = self.report(islice(requests, 35_000), connections)
            figure(f"single results, {connections} connections{label}", run.per_second, "/s")

    def _results_under_reads(self, results, label):
        top = cycle([load.request(f"{API}/standings")])
        with ThreadPoolExecutor(1) as pool:
            reads = pool.submit(load.send, self.port, top, 30, 2 * self.seconds)
            run = self.report(islice(results, 9000), 2)
        figure(f"results on 2 connections while 30 read the top 50{label}", run.per_second, "/s")
        figure(f"  those reads{label}", reads.result().per_second, "/s")

    def batches(self, label=""):
        matches = data.fresh_matches(f"batch{label}", 60_000, self.size)
        batches = iter(lambda: list(islice(matches, 1000)), [])
        requests = [self.request(f"{API}/matches/batch", {"matches": batch}) for batch in batches]
        run = self.report(requests, 2)
        figure(f"batch API, rated and durable{label}", 1000 * run.per_second, "matches/s")

    def tickets(self):
        joins = (self.request(f"{API}/tickets", {"player": f"p{n}"}) for n in range(100, 300))
        figure("API: join the queue, p50", load.send(self.port, joins).p50_ms, "ms")
        for name, path in {
            "current ticket": f"{API}/tickets/current?player=p100",
            "open matches": f"{API}/open-matches",
            "events": "/api/v1/games/bench/events",
        }.items():
            self.latency(f"API: {name}", path, Authorization=f"Bearer {self.key}")

    def api_reads(self):
        dice = random.Random(1)
        self.throughput("API: top 50", [f"{API}/standings"])
        players = (dice.randrange(self.size) for _ in range(5000))
        self.throughput("API: around me", [f"{API}/standings?around=p{n}" for n in players])
        for name, path in {
            "middle page": f"standings?page={self.size // 100}",
            "one match": "matches/m7",
            "history, halfway back": f"matches?cursor={self._cursor()}",
            "busiest player's history": f"matches?player={data.HERO}",
            "excluded matches": "matches?counted=false",
        }.items():
            self.latency(f"API: {name}", f"{API}/{path}")

    def pages(self):
        self.throughput("page: League Table, signed out", [f"{PAGES}/"])
        hero, cursor = self._signed_in(data.HERO), self._cursor()
        for name, path in {
            "home": "/",
            "My Ratings": "/me/",
            "AI Ratings": "/ai/",
            "League Table": f"{PAGES}/",
            "League Table, middle": f"{PAGES}/?page={self.size // 100}",
            "League Table, last": f"{PAGES}/?page={self.size // 50}",
            "Last": f"{PAGES}/last/",
            "Last, halfway back": f"{PAGES}/last/?cursor={cursor}",
            "Top": f"{PAGES}/top/",
            "Rules": f"{PAGES}/rules/",
            "Play": f"{PAGES}/play/",
            "match": f"{PAGES}/matches/m7/",
            "profile": f"{PAGES}/players/p{self.size // 2}/",
            "busiest profile": f"{PAGES}/players/{data.HERO}/",
            "busiest profile, halfway back": f"{PAGES}/players/{data.HERO}/?cursor={cursor}",
            "name search": f"{PAGES}/?q=yer+791",
            "health": "/healthz?only=database",
        }.items():
            self.latency(f"page: {name}", path, Cookie=hero)

    def admin_lists(self):
        staff = self._signed_in("p1", is_staff=True, is_superuser=True)
        paths = {"overview": reverse("admin:index")}
        for model in admin.site._registry:
            meta = model._meta
            if (
                meta.app_label in ("ratings", "seasons", "matchmaking")
                and model is not SiteSettings
            ):
                url = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
                paths[str(meta.verbose_name_plural)] = url
        paths["players, searched"] = f"{paths['players']}?q=yer+791"
        paths["matches, searched"] = f"{paths['matches']}?q={data.HERO}"
        paths["matches, void"] = f"{paths['matches']}?voided__exact=1"
        for name, path in paths.items():
            self.latency(f"admin: {name}", path, rounds=5, Cookie=staff)

    def snapshot_pages(self):
        self.latency("page: closed season, middle", f"{PAGES}/?season=s1&page={self.size // 100}")
        self.latency("API: closed season, around me", f"{API}/standings?season=s1&around=p9")

    def _cursor(self):
        middle = Match.objects.get(format__slug="duel", external_id=f"m{self.size // 2}")
        format = get_format("bench", "duel")
        return match_history(format, until=middle.ended_at).next_cursor or ""

    def _signed_in(self, player, **flags):
        user, _ = User.objects.get_or_create(username=player, **flags)
        Player.objects.filter(external_id=player).update(user=user)
        client = Client()
        client.force_login(user)
        return f"sessionid={client.cookies['sessionid'].value}"
