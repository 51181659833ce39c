"""An organiser's server, which runs one tournament after another and keeps its own score."""

import random
from collections import Counter
from itertools import cycle

from tests.factories import match_json
from tests.system.faults.games import BLITZ, PLAYERS

#: Each system's entrants, and how many matches they can play. Nobody has a bye.
_SYSTEMS = {
    "knockout": (4, {3}),
    "swiss": (6, {9}),
    "round_robin": (4, {6}),
    "double_knockout": (4, {6, 7}),
}


class Tournaments:
    def __init__(self, load, seed):
        self.load, self._random, self._systems = load, random.Random(seed), cycle(_SYSTEMS)
        self.finished = []
        self._running = None
        self._results = {}  # by tournament, and then by match: its winner and its loser

    def step(self):
        if self._running:
            self._play_on()
        else:
            self._open()

    def finish_the_last(self):
        """One step towards that. Returns whether none is running now."""
        if self._running:
            self._play_on()
        return not self._running

    def _open(self):
        system, slug = next(self._systems), f"cup{len(self.finished)}"
        asked = {"id": slug, "name": slug, "system": system}
        asked |= {"rounds": 3} if system == "swiss" else {}
        self.load.call("POST", f"{BLITZ}/tournaments", asked)
        self._running = f"{BLITZ}/tournaments/{slug}"
        self._results[self._running] = {}
        for player in self._random.sample(PLAYERS, _SYSTEMS[system][0]):
            self.load.call("POST", f"{self._running}/entrants", {"players": [player]})

    def _play_on(self):
        path, call = self._running, self.load.call
        matches = call("GET", f"{path}/matches?status=open")["items"]
        for match in matches:
            assert match["id"] not in self._results[path], f"{match['id']} is open again."
            winner, loser = self._random.sample([p["player"] for p in match["participants"]], 2)
            self.load.report([match_json(winner, loser, id=match["id"])])
            self._results[path][match["id"]] = winner, loser
        tournament = call("GET", path)
        if tournament["status"] == "finished":
            self.finished.append(path)
            self._running = None
        elif not (tournament["round"] and "knockout" in tournament["system"]):
            asked = {"round": tournament["round"] + 1, "allow_rematches": True}
            call("POST", f"{path}/rounds", asked, also_fine=(409,))

    def check(self):
        """Each has the matches that were reported, and standings that follow from them."""
        for path in self.finished:
            tournament, results = self.load.call("GET", path), self._results[path]
            entrants, match_counts = _SYSTEMS[tournament["system"]]
            assert tournament["status"] == "finished"
            assert len(results) in match_counts
            listed = self.load.call("GET", f"{path}/matches")["items"]
            assert sorted(match["id"] for match in listed) == sorted(results)
            rows = [(*row["players"], row["points"]) for row in tournament["standings"]]
            wins = Counter(winner for winner, _ in results.values())
            assert len(rows) == entrants
            assert rows == [(player, wins[player]) for player, _ in rows]
            if "knockout" in tournament["system"]:
                assert (rows[0][0], rows[1][0]) == [*results.values()][-1]
            else:
                assert rows == sorted(rows, key=lambda row: -row[1])
