"""No client holds a thread, a transaction or a connection to the database."""

import codecs
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import orjson
import psycopg
import pytest

from tests.factories import match_json
from tests.system import stalls
from tests.system.processes import wait_for
from tests.system.site import Site, game_server
from tests.system.test_serve import MATCHES

TIMEOUT = 2
PLAYERS = 6000
EXPORT = "/admin/ratings/import/export/1.jsonl"
_STAFF_COOKIE = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.create(username="ann", is_staff=True, is_superuser=True))
print(client.cookies["sessionid"].value)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated_site):
    """On SQLite, with a table and an export that are too large for a socket's buffers."""
    folder = tmp_path_factory.mktemp("stalled")
    with Site(folder, LADDERHOUSE_CLIENT_TIMEOUT=str(TIMEOUT)).start_from(migrated_site) as site:
        site.key = site.create_ladder()
        site.cookie = f"sessionid={site.python(_STAFF_COOKIE)}"
        site.start()
        for first in range(0, PLAYERS, 1000):
            batch = [wordy_match(number) for number in range(first, first + 1000, 2)]
            answer = game_server(site.key).post(
                f"{site.url}{MATCHES}/batch", json={"matches": batch}
            )
            assert answer.ok, answer.text
        wait_for(lambda: not site.query("SELECT 1 FROM ratings_dirtymark"), "the ratings")
        site.port = site.webs[0].port
        yield site
        assert "Traceback" not in site.webs[0].log


def wordy_match(number):
    names = [f"{n}{'♞' * 190}" for n in (number, number + 1)]
    seats = [
        {"player": name, "name": f"{name}!", "result": result}
        for name, result in zip(names, ("win", "loss"), strict=True)
    ]
    return match_json() | {"participants": seats}


def report(site, key=None, **fields):
    return game_server(key or site.key).post(site.url + MATCHES, json=match_json() | fields)


def has_hung_up(client):
    """Without reading, which would let the server go on."""
    try:
        client.send(b"\r\n")
    except OSError:
        return True
    return False


def test_stalled_clients_stop_nobody_and_are_dropped(site):
    with stalls.stalled_clients(site.port, each=20) as clients:
        assert game_server().get(f"{site.url}/healthz?only=database").ok
        assert game_server().get(f"{site.url}/games/chess/blitz/").ok
        assert report(site).status_code == 201
        # They were not merely outlasted.
        assert not any(has_hung_up(client) for client in clients[-20:])
        assert {stalls.read_to_end(client)[:12] for client in clients[40:60]} == {b"HTTP/1.1 408"}
        assert not any(b" 200 " in stalls.read_to_end(client) for client in clients[:40])
        wait_for(lambda: all(map(has_hung_up, clients[-20:])), "the downloads to be dropped", 20)


def test_a_body_that_trickles_is_dropped(site):
    with stalls.half_body(site.port, length=10_000) as client:
        wait_for(lambda: has_hung_up(client), "the deadline", 20)


def test_paused_downloads_hold_no_transaction(site):
    with ExitStack() as stack:
        for path in [stalls.TABLE_CSV, EXPORT] * 3:
            client = stack.enter_context(
                stalls.paused_download(site.port, path, Cookie=site.cookie)
            )
            assert client.recv(12) == b"HTTP/1.1 200"
        assert report(site).status_code == 201
        with closing(sqlite3.connect(site.data_dir / "ladderhouse.sqlite3", 30)) as database:
            [(is_blocked, *_)] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert not is_blocked
        assert not has_hung_up(client)


def test_downloads_arrive_whole(site):
    with ThreadPoolExecutor(8) as pool:
        [table] = set(
            pool.map(lambda _: game_server().get(site.url + stalls.TABLE_CSV).content, range(8))
        )
    assert table.startswith(codecs.BOM_UTF8 + b"rank,player")
    assert table.count("♞!".encode()) == PLAYERS
    export = game_server().get(site.url + EXPORT, headers={"Cookie": site.cookie})
    [(matches,)] = site.query("SELECT COUNT(*) FROM ratings_match")
    assert len([orjson.loads(line) for line in export.content.splitlines()]) == matches
    for path in (stalls.TABLE_CSV, "/static/logo.svg"):
        whole, head = game_server().get(site.url + path), game_server().head(site.url + path)
        assert int(head.headers["Content-Length"]) == len(whole.content)
        assert head.headers["X-Content-Type-Options"] == "nosniff"


def test_a_large_body_is_read_only_from_staff(site):
    path, size = "/admin/ratings/import/add/", 5 * 2**20
    with stalls.half_body(site.port, path, size, Cookie="sessionid=nobody") as visitor:
        assert visitor.recv(12) == b"HTTP/1.1 413"
    staff = game_server()
    staff.cookies["sessionid"] = site.cookie.partition("=")[2]
    staff.get(site.url + path)
    # The token comes last, so the form is taken only if all before it was read.
    form = {
        "file": ("big.csv", b"x" * size),
        "csrfmiddlewaretoken": (None, staff.cookies["csrftoken"]),
    }
    assert staff.post(site.url + path, files=form).status_code == 200


def test_results_wait_together_without_threads_and_each_gets_its_own_answer(production):
    key, revoked = (
        production.create_ladder(),
        production.run("create_api_key", "chess").stdout.strip(),
    )
    production.key, url = key, production.environment["DATABASE_URL"]
    production.start(workers=0, beat=False)
    assert report(production, revoked, id="taken").status_code == 201
    odd = [
        {"id": "taken", "voided": True},
        {"ended_at": "2999-01-01"},
        {"id": "twice"},
        {"id": "twice"},
    ]
    with psycopg.connect(url) as blocker, ExitStack() as stack:
        blocker.execute("LOCK ratings_match")
        clients = [
            stack.enter_context(stalls.posted(production.webs[0].port, match_json() | fields, key))
            for fields in [{}] * 40 + odd
        ]
        wait_for(lambda: production.query("SELECT 1 FROM pg_locks WHERE NOT granted"), "a result")
        with psycopg.connect(url) as staff:
            staff.execute(
                "UPDATE ratings_apikey SET revoked_at = now() WHERE prefix = %s", [revoked[:9]]
            )
        # It is answered in its turn, so by then the others have been through their view.
        assert report(production, revoked).status_code == 401
        assert game_server().get(f"{production.url}/games/chess/blitz/rules/").ok
        blocker.rollback()
        answers = [stalls.read_to_end(client) for client in clients]
    statuses = [int(answer[9:12]) for answer in answers]
    assert (statuses[:42], sorted(statuses[42:])) == ([201] * 40 + [409, 422], [200, 201])
    assert b'"field":"ended_at"' in answers[41]
    assert all(b"x-content-type-options: nosniff" in answer for answer in answers)
    [(commits,)] = production.query("SELECT COUNT(DISTINCT xmin::text) FROM ratings_participant")
    assert commits < 15


def test_health_answers_while_every_other_thread_waits_and_bursts_open_no_more_connections(
    production,
):
    production.create_ladder()
    production.start(workers=0, beat=False)
    port = production.webs[0].port
    backends = """SELECT pid FROM pg_stat_activity WHERE datname = current_database()
                  AND backend_type = 'client backend' AND pid <> pg_backend_pid()"""
    waiting = "SELECT pid FROM pg_locks WHERE NOT granted"
    seen = []
    with psycopg.connect(production.environment["DATABASE_URL"]) as blocker:
        for _ in range(2):
            blocker.execute("LOCK ratings_format")
            with ExitStack() as stack:
                standings = MATCHES.replace("matches", "standings")
                clients = [
                    stack.enter_context(stalls.paused_download(port, f"{standings}?player=a"))
                ]
                wait_for(lambda: production.query(waiting), "a read that is handed on to wait")
                paths = ["/games/chess/blitz/", standings] * 20
                clients += [
                    stack.enter_context(stalls.paused_download(port, path)) for path in paths
                ]
                wait_for(lambda: len(production.query(waiting)) == 6, "every thread to wait")
                assert game_server().get(f"{production.url}/healthz?only=database").ok
                seen.append(set(production.query(waiting)))
                blocker.rollback()
                assert {client.recv(12) for client in clients} == {b"HTTP/1.1 200"}
    assert seen[0] == seen[1]
    wait_for(lambda: len(production.query(backends)) == 7, "one connection for each thread", 10)
