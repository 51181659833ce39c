"""A game's servers: they report results, queue players and follow the feed, and always retry."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain

import requests

from tests.factories import match_json
from tests.system.faults.backfill import SQUAD_PLAYERS, SQUADS, Backfill
from tests.system.faults.games import BLITZ, DOUBLES, GAME, PLAYERS
from tests.system.faults.tournaments import Tournaments
from tests.system.processes import PATIENCE_SECONDS, wait_for
from tests.system.site import game_server

_PARTIES = [[f"party{n}:{m}" for m in range(1 + n % 2)] for n in range(12)]
_QUEUERS = [f"queuer{n}" for n in range(24)]
_WHO_QUEUES = {BLITZ: _QUEUERS, DOUBLES: list(chain(*_PARTIES)), SQUADS: SQUAD_PLAYERS}
_ENDINGS = ["win"] * 50 + ["loss"] * 40 + ["draw"] * 9 + ["abandoned"]


class Load:
    """Runs for the length of a `with`. Any thread's failure is raised at its end."""

    def __init__(self, site, key, seed):
        self.site, self.key = site, key
        self.acknowledged = {}  # each result's ID, with its first participant's result
        self.voided, self.queue_matches, self.doubles = set(), set(), set()
        self.backfill, self.tournaments = Backfill(self), Tournaments(self, seed)
        self.feed = []
        self.answers = Counter()
        self._random = random.Random(seed)
        self._serial = 0
        self._local = threading.local()
        self._is_over = threading.Event()
        self._reporters, self._others = ThreadPoolExecutor(4), ThreadPoolExecutor(7)
        self._jobs = []

    def __enter__(self):
        loops = (self._join_queue, self._join_queue, self._finish_open_matches, self.read_feed)
        loops += (self._play_doubles, self.backfill.step, self.tournaments.step)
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
            work += [(self.report, batch)] * self._random.choice([1] * 4 + [2])
        # Roughly in order, so that a repeat often races its original.
        order = sorted(range(len(work)), key=lambda place: place + self._random.uniform(0, 8))
        jobs = [self._reporters.submit(*work[place]) for place in order]
        self._jobs += jobs
        return jobs

    def played(self):
        """How many of each kind have been played to their end."""
        return {
            "queue matches": len(self.queue_matches),
            "doubles matches": len(self.doubles),
            "matches with a substitute": len(self.backfill.finished),
            "tournaments": len(self.tournaments.finished),
        }

    def wait_for_more_than(self, played):
        def has_more(kind):
            for loop in filter(Future.done, self._loops):
                loop.result()
            return self.played()[kind] > played[kind]

        for kind in played:
            wait_for(lambda kind=kind: has_more(kind), f"more {kind}")

    def leave_and_queue_again(self):
        """Once their tickets and matches are cancelled, nothing may keep anyone from queueing."""
        for (ticket,) in self.site.query(
            "SELECT id FROM matchmaking_ticket WHERE ended_at IS NULL"
        ):
            self.call("DELETE", f"/api/v1/tickets/{ticket}")
        for format in _WHO_QUEUES:
            for match in self.call("GET", f"{format}/open-matches?limit=200")["items"]:
                self.call("POST", f"{format}/open-matches/{match['id']}/cancel", {})
        for format, players in _WHO_QUEUES.items():
            for player in players:
                # Each has a pool to themselves, so that no match is made. A decliner must wait.
                asked = {"player": player, "pool": player}
                join = partial(self.call, "POST", f"{format}/tickets", asked, also_fine=(403,))
                wait_for(lambda join=join: join()["status"] == "waiting", f"{player} to queue")

    def read_feed(self):
        cursor = self.feed[-1][0] if self.feed else 0
        events = self.call("GET", f"{GAME}/events?cursor={cursor}&limit=1000")["items"]
        self.feed += [(e["id"], e["type"], e["match"] and e["match"]["id"]) for e in events]
        return events

    def _result(self, seconds_late):
        self._serial += 1
        ended_at = datetime.now(UTC) - timedelta(seconds=seconds_late) if seconds_late else None
        sides = self._random.sample(PLAYERS, 2)
        return match_json(*sides, self._random.choice(_ENDINGS), at=ended_at, id=f"r{self._serial}")

    def report(self, results, format=BLITZ):
        if len(results) == 1:
            self.call("POST", f"{format}/matches", results[0])
        else:
            self.call("POST", f"{format}/matches/batch", {"matches": results})
        self.acknowledged.update({r["id"]: r["participants"][0]["result"] for r in results})

    def _report_and_void(self, result):
        self.report([result])
        self.call("POST", f"{BLITZ}/corrections/void", {"matches": [result["id"]], "reason": "x"})
        self.voided.add(result["id"])

    def _join_queue(self):
        for player in random.sample(_QUEUERS, 4):
            self.call("POST", f"{BLITZ}/tickets", {"player": player}, also_fine=(409,))

    def _finish_open_matches(self):
        """Nothing else ends a match, so a player who was paired twice would show here twice."""
        matches = self.call("GET", f"{BLITZ}/open-matches?limit=200")["items"]
        pairs = {match["id"]: [p["player"] for p in match["participants"]] for match in matches}
        playing = [player for pair in pairs.values() for player in pair]
        assert len(playing) == len(set(playing)), f"Somebody is in two matches: {pairs}"
        for match_id, pair in list(pairs.items())[:2]:  # the rest stay open for a while
            self.report([match_json(*pair, "draw", id=match_id)])
            self.queue_matches.add(match_id)

    def _play_doubles(self):
        """Asking again is how a party learns of its ready check, which one in twenty declines."""
        for player, *party in random.sample(_PARTIES, 6):
            asked = {"player": player, "party": party}
            ticket = self.call("POST", f"{DOUBLES}/tickets", asked, also_fine=(403, 409))
            if ticket["status"] == "proposed":
                answer = "decline" if random.random() < 0.05 else "accept"
                self.call("POST", f"/api/v1/tickets/{ticket['id']}/{answer}", {})
        matches = self.call("GET", f"{DOUBLES}/open-matches")["items"]
        playing = [p["player"] for match in matches for p in match["participants"]]
        assert len(playing) == len(set(playing)), f"Somebody is in two matches: {matches}"
        for match in matches[:1]:
            teams = {p["player"]: p["team"] for p in match["participants"]}
            assert sorted(teams.values()) == ["1", "1", "2", "2"]
            assert all(len(set(map(teams.get, party))) == 1 for party in _PARTIES), teams
            seats = [{"player": player, "result": "draw"} for player in teams]
            self.report([{"id": match["id"], "participants": seats}], DOUBLES)
            self.doubles.add(match["id"])

    def _repeat(self, step):
        while not self._is_over.wait(0.5):
            step()

    @property
    def attempts_at_last_call(self):
        """Of this thread."""
        return self._local.attempts

    def call(self, method, path, body=None, also_fine=()):
        if not hasattr(self._local, "session"):
            self._local.session = game_server(self.key)
        deadline, self._local.attempts = time.monotonic() + PATIENCE_SECONDS, 0
        while time.monotonic() < deadline:
            self._local.attempts += 1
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
