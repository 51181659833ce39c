"""A studio runs a 3v3 for 300 players, with only the generated client and the event feed.

It asks about no ticket and no match until the end: whatever it does answers an event.
"""

import random
import time
from collections import Counter

from tests.system.generated import GeneratedClient

GAME = {"game": "brawl"}
TRIOS = GAME | {"format_": "trios"}
PLAYERS = 300
#: Everyone queues until they have been in this many results.
RESULTS_EACH = 2
COMPANY = 18
SET_UP = """
from django.utils import timezone
from matchmaking.queue.configuring import configure_queue
from ratings.models.games import PERMISSIONS
from ratings.site.api_keys import create_api_key
from tests.factories import make_format
format = make_format("brawl/trios", team_size=3, leaver_relief=0.5, placement_matches=0)
settings = {"roles": "healer=1", "ready_seconds": 120, "overdue_seconds": 1, "rematch_seconds": 0}
configure_queue(format, actor="kim", reason="Launch.", now=timezone.now(), **settings)
print(create_api_key(game=format.game, can=PERMISSIONS)[1])
"""


class Studio:
    """Each player has one mishap at most, so that nobody earns a wait."""

    def __init__(self, client):
        self.client, self.models, self.dice = client, client.models, random.Random(1)
        self.players = [f"p{n}" for n in range(PLAYERS)]
        self.flawless = set(self.players)
        self.tickets = {}  # by their ID, the players of those that have not ended
        self.running = {}  # by their ID, the open matches as we last heard of them
        self.resting, self.is_closing = [], False
        self.results, self.seen, self.cursor = Counter(), Counter(), 0

    def call(self, name, shape=None, id=None, **body):
        arguments = {"body": getattr(self.models, shape).from_dict(body)} if shape else {}
        where = {} if name.endswith("_ticket") else TRIOS
        return self.client.call(name, **where, **arguments, **({"id": id} if id else {}))

    def queue(self, player, *party):
        roles = ["other"] if int(player[1:]) % 3 == 1 else []
        self.note(
            self.call("join_queue", "TicketRequest", player=player, party=[*party], roles=roles)
        )

    def note(self, ticket):
        self.tickets[ticket.id] = [ticket.player, *ticket.party]

    def has_mishap(self, player, chance):
        is_possible = player in self.flawless and not self.is_closing
        if happens := is_possible and self.dice.random() < chance:
            self.flawless.remove(player)
        return happens

    def follow_feed(self):
        page = self.client.call("list_events", **GAME, cursor=self.cursor, limit=200, wait=2)
        self.cursor = page.next_cursor
        for event in page.items:
            self.seen[event.type_] += 1
            if answer := getattr(self, f"on_{event.type_.replace('.', '_')}", None):
                answer(event)
        self.send_back()

    def send_back(self):
        """Those who are behind queue again, and enough others to keep the last few company."""
        for player in sorted(self.resting, key=self.results.__getitem__):
            if self.results[player] < RESULTS_EACH or (self.behind and len(self.tickets) < COMPANY):
                self.resting.remove(player)
                self.queue(player)

    def on_ticket_proposed(self, event):
        verb = "decline" if self.has_mishap(event.player, 0.01) else "accept"
        self.call(f"{verb}_ticket", "WhoAnswers", str(event.data.ticket))

    def on_ticket_ended(self, event):
        players = self.tickets.pop(event.data.ticket)
        if not self.is_closing:
            self.queue(*players)

    def on_match_made(self, event):
        match = self.running[event.match.id] = event.match
        players = [one.player for one in match.participants]
        self.seated(players)
        roles = Counter((one.team, one.role) for one in match.participants)
        assert sorted(roles.values()) == [1, 1, 2, 2]
        self.call("set_connection", "NewConnection", match.id, connection={"port": 7777})
        unlucky = self.dice.choice(match.participants)
        if self.has_mishap(unlucky.player, 0.08):
            del self.running[match.id]
            body = {"no_shows": [unlucky.player]}
            for ticket in self.call("cancel_open_match", "Cancellation", match.id, **body).tickets:
                self.note(ticket)
            self.queue(unlucky.player)
        elif self.has_mishap(unlucky.player, 0.3):
            self.client.call("release_seat", **TRIOS, id=match.id, player=unlucky.player)
            self.call("ask_for_backfill", "BackfillWanted", match.id, team=unlucky.team, seats=1)
            self.queue(unlucky.player)
        else:
            self.finish(match)

    def on_roster_changed(self, event):
        self.seen[str(event.data.change)] += 1
        if event.data.change == "released":
            return
        self.seated([event.player])
        [leaver] = [one for one in event.match.participants if one.released]
        [substitute] = [one for one in event.match.participants if one.substitute]
        assert (substitute.team, substitute.role) == (leaver.team, leaver.role)
        assert event.match.connection["port"] == 7777
        self.finish(event.match)

    def on_match_rated(self, event):
        assert event.match.counted
        for one in event.match.participants:
            self.results[one.player] += 1
            # A leaver queued again when they were released.
            if one.result != "abandoned":
                self.resting.append(one.player)

    @property
    def behind(self):
        return [player for player in self.players if self.results[player] < RESULTS_EACH]

    def seated(self, players):
        self.tickets = {id: who for id, who in self.tickets.items() if who[0] not in players}

    def finish(self, match):
        del self.running[match.id]
        winners = self.dice.choice("12")
        ending = [
            {"player": one.player, "part": 0.5 if one.substitute else 1}
            | {"result": "abandoned" if one.released else "win" if one.team == winners else "loss"}
            for one in match.participants
        ]
        report = self.models.MatchReport.from_dict({"id": match.id, "participants": ending})
        self.client.call("report_match", **TRIOS, body=report)

    def close_for_the_night(self):
        """Every search is called off, and matches that still lack a player end without one."""
        self.is_closing = True
        for id in self.tickets:
            self.call("cancel_ticket", id=str(id))
        self.play_until(lambda: not self.tickets)
        for id in list(self.running):
            self.finish(self.call("show_match", id=id))
        over = "match.rated", "match.cancelled"
        self.play_until(lambda: self.seen["match.made"] == sum(self.seen[kind] for kind in over))

    def play_until(self, is_done):
        deadline = time.monotonic() + 300
        while not is_done():
            assert time.monotonic() < deadline, (self.behind, self.tickets, list(self.running))
            self.follow_feed()


def test_300_players_queue_drop_out_and_are_replaced_through_a_seasons_close(embedded, monkeypatch):
    key = embedded.python(SET_UP).split()[-1]
    client = GeneratedClient(embedded.start(), key, "studio_client", monkeypatch)
    season = {"slug": "one", "starts_at": "2020-01-01T00:00:00Z", "ends_at": "2999-01-01T00:00:00Z"}
    client.call("schedule_season", **GAME, body=client.models.NewSeason.from_dict(season))
    studio = Studio(client)
    for pair in zip(studio.players[:60:2], studio.players[1:60:2], strict=True):
        studio.queue(*pair)
    for player in studio.players[60:]:
        studio.queue(player)

    studio.play_until(lambda: studio.seen["match.rated"] >= 30)
    client.call("close_season", **GAME, slug="one", body=client.models.SeasonAction())
    studio.play_until(lambda: not studio.behind and studio.seen["season.closed"])
    studio.close_for_the_night()

    seen = studio.seen
    assert all(seen[kind] for kind in ("ticket.resumed", "match.cancelled", "joined")), seen
    assert not client.call("list_open_matches", **TRIOS).items
    for status in client.models.TicketStatus.WAITING, client.models.TicketStatus.PROPOSED:
        assert not client.call("list_tickets", **TRIOS, status=status).items
    pages = [client.call("show_standings", **TRIOS, page=n + 1) for n in range(PLAYERS // 50)]
    rows = [row for page in pages for row in page.items]
    assert {row.player: row.wins + row.losses for row in rows} == studio.results
    final = client.call("show_standings", **TRIOS, season="one")
    assert final.revision == 1
    assert final.items
    embedded.run("verify_ratings")
