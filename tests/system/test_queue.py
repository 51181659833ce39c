"""The queue on PostgreSQL and Redis. The tests share one site, and each has a game of its own."""

import random
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from celery import Celery

from ratings.engine.moments import HOUR
from tests.factories import match_json
from tests.system.processes import wait_for
from tests.system.servers import Redis
from tests.system.site import CHECKOUT, Site, game_server

GAMES = ["chess", "crowd", "first", "second", "retry", "timeout", "ladder", "killed"]
SET_UP = f"""
from ratings.site.api_keys import create_api_key
from tests.factories import make_format
for game in {GAMES}:
    print(create_api_key(game=make_format(game + "/blitz").game)[1])
"""
PARDON = """
from django.utils import timezone
from matchmaking.conduct.restrictions import pardon
from matchmaking.conduct.strikes import abandonments
now = timezone.now()
pardon(abandonments(now).filter(match__external_id__in={}), actor="mod", reason="Outage.", now=now)
"""


class Game:
    """One game's server."""

    def __init__(self, site, slug):
        self.api, self.key = f"{site.url}/api/v1", site.keys[slug]
        self.format = f"/games/{slug}/formats/blitz"

    def call(self, method, path, body=None):
        with game_server(self.key) as session:
            response = session.request(method, self.api + path, json=body)
        assert response.status_code < 500, response.text
        return response

    def join(self, player, **fields):
        return self.call("POST", f"{self.format}/tickets", {"player": player, **fields})

    def look(self, ticket):
        return self.call("GET", f"/tickets/{ticket['id']}").json()

    def ended(self, ticket):
        wait_for(lambda: self.look(ticket)["status"] != "waiting", "a ticket to end")
        return self.look(ticket)

    def match(self, first, second):
        self.join(first)
        return self.ended(self.join(second).json())["match"]["id"]

    def status_of(self, match_id):
        return self.call("GET", f"{self.format}/matches/{match_id}").json()["status"]


@pytest.fixture(scope="module")
def site(cluster, migrated_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("queue")
    url = cluster.url(cluster.create_database(migrated_template))
    with (
        Redis(folder) as redis,
        Site(folder, DATABASE_URL=url, CELERY_BROKER_URL=redis.url) as site,
        Celery(broker=redis.url, set_as_current=False) as broker,
    ):
        site.keys = dict(zip(GAMES, site.python(SET_UP).split(), strict=True))
        # Runs a sweep now, on top of beat's own.
        site.hurry = lambda task: broker.send_task(f"matchmaking.tasks.{task}")
        yield site.start(workers=2)


def test_the_guides_example_prints_what_the_guide_says(site):
    guide = (CHECKOUT / "docs/integration.md").read_text()
    example, output = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", guide, re.S).groups()
    settings = {"LADDERHOUSE_URL": site.url, "LADDERHOUSE_KEY": site.keys["chess"]}
    command = [sys.executable, "-c", example]
    assert subprocess.check_output(command, env=settings, text=True, timeout=60) == output


def test_with_workers_pairing_while_players_come_and_go_nobody_is_in_two_matches(site):
    game = Game(site, "crowd")

    def come_and_go(number):
        dice, player = random.Random(number), f"crowd{number % 60}"  # each from two threads
        told = set()
        for _ in range(2):
            joined = game.join(player)
            site.hurry("pair_queues")
            if joined.ok and dice.random() < 0.7:
                ticket = game.call("DELETE", f"/tickets/{joined.json()['id']}").json()
                told.add((ticket["id"], ticket["status"]))
        return told

    with ThreadPoolExecutor(8) as pool:
        told = set().union(*pool.map(come_and_go, sorted(range(120), key=lambda n: n % 60)))
    tickets = """SELECT t.id, status, f.external_id FROM matchmaking_ticket t
                 LEFT JOIN ratings_fixture f ON f.id = fixture_id
                 JOIN ratings_game g ON g.id = game_id WHERE g.slug = 'crowd'"""
    wait_for(lambda: sum(row[1] == "waiting" for row in site.query(tickets)) <= 1)

    matches = game.call("GET", f"{game.format}/open-matches?limit=200").json()["items"]
    players = [side["player"] for match in matches for side in match["participants"]]
    rows = site.query(tickets)
    assert len(players) == len(set(players)) > 10
    assert Counter(match for *_, match in rows if match) == {match["id"]: 2 for match in matches}
    assert told <= {(id, status) for id, status, _ in rows}


def test_a_player_in_two_queues_is_matched_once(site):
    games = [Game(site, "first"), Game(site, "second")]
    for round in range(5):
        tickets = [game.join(f"both{round}", pool=str(round)).json() for game in games]
        for number, game in enumerate(games):
            game.join(f"other{round}-{number}", pool=str(round))
        site.hurry("pair_queues")
        site.hurry("pair_queues")
        reasons = {
            game.ended(ticket)["reason"] for game, ticket in zip(games, tickets, strict=True)
        }
        assert reasons == {"matched", "matched_elsewhere"}


def test_a_retried_join_keeps_its_place(site):
    game = Game(site, "retry")
    first = game.join("patient").json()
    wait_for(lambda: game.look(first)["waited_seconds"] > 1)
    with ThreadPoolExecutor(4) as pool:
        retries = [answer.json() for answer in pool.map(game.join, ["patient"] * 4)]
    assert all(t["id"] == first["id"] and t["waited_seconds"] > 1 for t in retries)
    game.join("late")
    assert game.ended(first)["status"] == "matched"


def test_an_old_matchs_timeout_never_touches_a_newer_match(site):
    game = Game(site, "timeout")

    def age(match_id):
        with psycopg.connect(site.environment["DATABASE_URL"]) as connection:
            sql = "UPDATE ratings_fixture SET started_at = started_at - %s WHERE external_id = %s"
            connection.execute(sql, [6 * HOUR, match_id])

    finished = game.match("ann", "bob")
    game.call("POST", f"{game.format}/matches", match_json("ann", "bob", id=finished))
    age(finished)
    forgotten = game.match("ann", "cat")
    age(forgotten)
    site.hurry("close_stale_matches")
    wait_for(lambda: game.status_of(forgotten) == "cancelled")

    newer, bystander = game.match("ann", "cat"), game.match("dan", "eve")
    age(bystander)  # shows when a sweep has been by
    site.hurry("close_stale_matches")
    wait_for(lambda: game.status_of(bystander) == "cancelled")
    late = game.call("POST", f"{game.format}/matches", match_json("ann", "cat", id=forgotten))
    assert late.ok
    assert (game.status_of(finished), game.status_of(newer)) == ("finished", "open")
    assert game.join("ann").json()["match"] == newer


def test_the_whole_restriction_ladder_with_expiry_and_pardon(site):
    game = Game(site, "ladder")

    def abandon(at):
        match = match_json("quitter", "stayer", "abandoned", at=at)
        assert game.call("POST", f"{game.format}/matches", match).ok
        return match["id"]

    def closed_until():
        return datetime.fromisoformat(game.join("quitter").json()["restricted_until"])

    def wait_for_restrictions(*statuses):
        def are_recorded():
            site.hurry("update_restrictions")
            time.sleep(0.2)
            rows = site.query("SELECT status FROM matchmaking_restriction ORDER BY starts_at")
            return tuple(status for (status,) in rows) == statuses

        wait_for(are_recorded, f"restrictions that are {statuses}")

    abandon(datetime.now(UTC) - timedelta(hours=1))
    ticket = game.join("quitter").json()
    assert ticket["status"] == "waiting"

    nearly_served = datetime.now(UTC) - timedelta(minutes=10) + timedelta(seconds=6)
    abandon(nearly_served)
    wait_for_restrictions("active")
    assert game.ended(ticket)["reason"] == "restricted"
    assert closed_until() == nearly_served + timedelta(minutes=10)
    wait_for_restrictions("expired")
    assert game.call("DELETE", f"/tickets/{game.join('quitter').json()['id']}").ok

    later_strikes = []
    for hours in (1, 24, 24):
        later_strikes.append(abandon(now := datetime.now(UTC)))
        assert closed_until() == now + timedelta(hours=hours)
    wait_for_restrictions("expired", "active", "active", "active")
    assert game.join("quitter", mode="casual").status_code == 201

    site.python(PARDON.format(later_strikes))
    wait_for_restrictions("expired", "withdrawn", "withdrawn", "withdrawn")
    assert game.join("quitter").status_code == 201


def test_workers_killed_in_the_middle_of_a_pass_leave_no_ticket_stuck(site):
    game = Game(site, "killed")
    blocked = """SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'
                 AND query LIKE '%INSERT INTO ratings_fixtureseat%'"""
    with psycopg.connect(site.environment["DATABASE_URL"]) as obstacle:
        # Stops a pass when it has locked its tickets and written half of a match.
        obstacle.execute("LOCK TABLE ratings_fixtureseat IN SHARE MODE")
        tickets = [game.join(player).json() for player in ("left", "right")]
        wait_for(lambda: site.query(blocked), "a pass to start writing")
        for worker in site.workers:
            worker.kill()
    assert [game.look(ticket)["status"] for ticket in tickets] == ["waiting", "waiting"]

    site.workers[0].start().wait_until_ready()
    [match_id] = {game.ended(ticket)["match"]["id"] for ticket in tickets}
    made = site.query("""SELECT external_id FROM ratings_fixture
                         JOIN ratings_format f ON f.id = format_id
                         JOIN ratings_game g ON g.id = game_id WHERE g.slug = 'killed'""")
    assert made == [(match_id,)]
