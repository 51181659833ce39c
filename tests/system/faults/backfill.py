"""A server on which someone leaves every match, and the queue must send a substitute."""

from tests.system.faults.games import GAME

SQUADS = f"{GAME}/formats/squads"
SQUAD_PLAYERS = [f"squad{n}" for n in range(7)]  # enough for one match, and some who wait


class Backfill:
    def __init__(self, load):
        self.load = load
        self.finished = set()
        self._requests_sent = {}  # by match, with each retry

    def step(self):
        call = self.load.call
        for player in SQUAD_PLAYERS:
            call("POST", f"{SQUADS}/tickets", {"player": player}, also_fine=(409,))
        for match in call("GET", f"{SQUADS}/open-matches")["items"]:
            if match["id"] not in self._requests_sent:
                self._lose_a_player(match)
            elif len(match["participants"]) > 4:
                self._finish(match)

    def _lose_a_player(self, match):
        """It never asks again once it has an answer, so a lost request leaves the match stuck."""
        path, leaver = f"{SQUADS}/open-matches/{match['id']}", match["participants"][0]
        self.load.call("DELETE", f"{path}/seats/{leaver['player']}")
        self.load.call("POST", f"{path}/backfill", {"team": leaver["team"], "seats": 1})
        self._requests_sent[match["id"]] = self.load.attempts_at_last_call

    def _finish(self, match):
        # A retry that comes after the seat was filled asks for another, who must be named too.
        team = match["participants"][0]["team"]
        self.load.call("DELETE", f"{SQUADS}/open-matches/{match['id']}/backfill/{team}")
        seats = self.load.call("GET", f"{SQUADS}/matches/{match['id']}")["participants"]
        assert len({seat["player"] for seat in seats}) == len(seats), seats
        assert len(seats) - 4 <= self._requests_sent[match["id"]], seats
        assert {seat["team"] for seat in seats[4:]} == {team}, seats
        parts = {team: {"part": 0.25}}
        ending = [
            {"player": s["player"], "result": "draw", **parts.get(s["team"], {})} for s in seats
        ]
        self.load.report([{"id": match["id"], "participants": ending}], SQUADS)
        self.finished.add(match["id"])
