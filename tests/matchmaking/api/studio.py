"""A game's server, for tests that drive a team format through the API."""

from django.test import Client
from django.utils import timezone

from matchmaking.tasks import pair_queues
from ratings.models.games import PERMISSIONS
from ratings.site.api_keys import create_api_key
from tests.factories import make_format


class Studio:
    """Each player's ID is one letter, so a string is a list of players."""

    def __init__(self, path="pong/teams", **rules):
        self.format = make_format(path, **{"team_size": 2} | rules)
        self.game = f"/api/v1/games/{self.format.game.slug}"
        self.url = f"{self.game}/formats/{self.format.slug}"
        _, secret = create_api_key(game=self.format.game, can=PERMISSIONS)
        self.client, self.cursor = Client(headers={"Authorization": f"Bearer {secret}"}), 0

    def call(self, method, path, expect=(200, 201), **body):
        url = path if path.startswith("/") else f"{self.url}/{path}"
        sent = {"data": body, "content_type": "application/json"} if method != "get" else {}
        response = getattr(self.client, method)(url, **sent)
        assert response.status_code in expect, response.content
        return response.json()

    def refused(self, method, path, status=422, **body):
        problem = self.call(method, path, [status], **body)
        return problem["code"], problem["errors"][0]["field"] if problem.get("errors") else None

    def open(self, red="ab", blue="cd", id="m", **more):
        return self.call("post", "open-matches", id=id, participants=seats(red, blue), **more)

    def join(self, player, **more):
        return self.call("post", "tickets", player=player, **more)["id"]

    def ticket(self, id):
        return self.call("get", f"/api/v1/tickets/{id}")

    def pair(self):
        pair_queues(timezone.now())

    def queue_match(self, players="abcd", **more):
        tickets = [self.join(player, **more) for player in players]
        self.pair()
        return self.ticket(tickets[0])["match"]

    def roster(self, field, id="m"):
        return by_player(self.call("get", f"matches/{id}"), field)

    def news(self, *types):
        """The events of these types since the last call, as their type, player and data."""
        page = self.call("get", f"{self.game}/events?cursor={self.cursor}&limit=1000")
        self.cursor = page["next_cursor"]
        return [(e["type"], e["player"], e["data"]) for e in page["items"] if e["type"] in types]


def seats(red, blue):
    return [{"player": p, "team": t} for t, side in [("red", red), ("blue", blue)] for p in side]


def results(**players):
    """Such as `win="ab", loss="cd"`, with no teams."""
    return [{"player": p, "result": result} for result, side in players.items() for p in side]


def by_player(match, field):
    """Only those who have a value in that field."""
    return {one["player"]: one[field] for one in match["participants"] if one[field]}
