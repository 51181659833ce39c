"""A game's servers: they report results, queue players and follow the feed, and always retry."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import requests

from tests.factories import match_json
from tests.system.processes import PATIENCE_SECONDS
from tests.system.site import game_server

GAME = "/api/v1/games/chess"
BLITZ = f"{GAME}/formats/blitz"
DOUBLES = f"{GAME}/formats/doubles"
_PARTIES = [[f"party{n}:{m}" for m in range(1 + n % 2)] for n in range(12)]
PLAYERS = [f"player{n}" for n in range(500)]
_QUEUERS = [f"queuer{n}" for n in range(24)]
_ENDINGS = ["win"] * 50 + ["loss"] * 40 + ["draw"] * 9 + ["abandoned"]


class Load:
    """Runs for the length of a `with`. Any thread's failure is raised at its end."""

    def __init__(self, site, key, seed):
        self.site, self.key = site, key
        self.acknowledged = {}  # each result's ID, with its first participant's result
        self.voided, self.queue_matches, self.doubles = set(), set(), set()
        self.feed = []
        self.answers = Counter()
        self._random = random.Random(seed)
        self._serial = 0
        self._local = threading.local()
        self._is_over = threading.Event()
        self._reporters, self._others = ThreadPoolExecutor(4), ThreadPoolExecutor(5)
        self._jobs = []

    def __enter__(self):
        loops = (self._join_queue, self._join_queue, self._finish_open_matches, self.read_feed)
        loops += (self._play_doubles,)
        self._loops = [self._others.submit(self._repeat, step) for step in loops]
        return self

    def __exit__(self, error_type, *_):
        self._reporters.shutdown(cancel_futures=bool(error_type))
        self._is_over.set()
        for job in [] if error_type else [*self._jobs, *self._loops]:
            job.result()

    def send(self, count):
        """Start on this many new results, singly and in batches, repeated and out of order."""
        # One falls in a season that is about to close, and a few just behind their neighbours.
        delays = [290, *[2] * 3, *[0] * (count - 4)]
        self._random.shuffle(delays)
        results = [self._result(seconds_late) for seconds_late in delays]
        work = [(self._report_and_void, results[1])]
        while results:
            size = self._random.choice([1] * 6 + [max(2, count // 8)])
            batch, results = results[:size], results[size:]
            work += [(self._report, batch)] * self._random.choice([1] * 4 + [2])
        # Roughly in order, so that a repeat often races its original.
        order = sorted(range(len(work)), key=lambda place: place + self._random.uniform(0, 8))
        jobs = [self._reporters.submit(*work[place]) for place in order]
        self._jobs += jobs
        return jobs

    def read_feed(self):
        cursor = self.feed[-1][0] if self.feed else 0
        events = self._call("GET", f"{GAME}/events?cursor={cursor}&limit=1000")["items"]
        self.feed += [(e["id"], e["type"], e["match"] and e["match"]["id"]) for e in events]
        return events

    def _result(self, seconds_late):
        self._serial += 1
        ended_at = datetime.now(UTC) - timedelta(seconds=seconds_late) if seconds_late else None
        sides = self._random.sample(PLAYERS, 2)
        return match_json(*sides, self._random.choice(_ENDINGS), at=ended_at, id=f"r{self._serial}")

    def _report(self, results):
        if len(results) == 1:
            self._call("POST", f"{BLITZ}/matches", results[0])
        else:
            self._call("POST", f"{BLITZ}/matches/batch", {"matches": results})
        self.acknowledged.update({r["id"]: r["participants"][0]["result"] for r in results})

    def _report_and_void(self, result):
        self._report([result])
        self._call("POST", f"{BLITZ}/corrections/void", {"matches": [result["id"]], "reason": "x"})
        self.voided.add(result["id"])

    def _join_queue(self):
        for player in random.sample(_QUEUERS, 4):
            self._call("POST", f"{BLITZ}/tickets", {"player": player}, also_fine=(409,))

    def _finish_open_matches(self):
        """Nothing else ends a match, so a player who was paired twice would show here twice."""
        matches = self._call("GET", f"{BLITZ}/open-matches?limit=200")["items"]
        pairs = {match["id"]: [p["player"] for p in match["participants"]] for match in matches}
        playing = [player for pair in pairs.values() for player in pair]
        assert len(playing) == len(set(playing)), f"Somebody is in two matches: {pairs}"
        for match_id, pair in list(pairs.items())[:2]:  # the rest stay open for a while
            self._report([match_json(*pair, "draw", id=match_id)])
            self.queue_matches.add(match_id)

    def _play_doubles(self):
        """Asking again is how a party learns of its ready check, which one in twenty declines."""
        for player, *party in random.sample(_PARTIES, 6):
            asked = {"player": player, "party": party}
            ticket = self._call("POST", f"{DOUBLES}/tickets", asked, also_fine=(403, 409))
            if ticket["status"] == "proposed":
                answer = "decline" if random.random() < 0.05 else "accept"
                self._call("POST", f"/api/v1/tickets/{ticket['id']}/{answer}", {})
        matches = self._call("GET", f"{DOUBLES}/open-matches")["items"]
        playing = [p["player"] for match in matches for p in match["participants"]]
        assert len(playing) == len(set(playing)), f"Somebody is in two matches: {matches}"
        for match in matches[:1]:
            teams = {p["player"]: p["team"] for p in match["participants"]}
            assert sorted(teams.values()) == ["1", "1", "2", "2"]
            assert all(len(set(map(teams.get, party))) == 1 for party in _PARTIES), teams
            seats = [{"player": player, "result": "draw"} for player in teams]
            self._call("POST", f"{DOUBLES}/matches", {"id": match["id"], "participants": seats})
            self.acknowledged[match["id"]] = "draw"
            self.doubles.add(match["id"])

    def _repeat(self, step):
        while not self._is_over.wait(0.5):
            step()

    def _call(self, method, path, body=None, also_fine=()):
        if not hasattr(self._local, "session"):
            self._local.session = game_server(self.key)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            url = random.choice(self.site.webs).url + path
            try:
                answer = self._local.session.request(method, url, json=body, timeout=60)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.answers["no answer"] += 1
            else:
                self.answers[answer.status_code] += 1
                if answer.ok or answer.status_code in also_fine:
                    return answer.json()
                assert answer.status_code == 503, f"{method} {path}: {answer.text}"
            time.sleep(0.1)
        raise AssertionError(f"{method} {path} was never answered.")
