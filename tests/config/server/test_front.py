"""The web front, called in this process as Granian would call it."""

import asyncio
from threading import Barrier, Event
from typing import NamedTuple
from unittest import mock

import orjson
import pytest
from django.db import connections

from config.server.front import Front
from config.server.lanes import THREADS
from config.server.routing import lane_for
from ratings.live.lanes import Lane
from ratings.models import Game, Match
from ratings.site.api_keys import create_api_key
from tests.factories import make_format, match_json

API = "/api/v1/games/chess/formats/blitz"
STALL, LEAVE = object(), object()


class Reply(NamedTuple):
    status: int
    body: bytes

    @property
    def problem(self):
        return self.status, orjson.loads(self.body)["code"]


async def call(front, method, path, pieces=(), **headers):
    """Each piece of the body is bytes, `STALL` or `LEAVE`. Returns None if nothing is sent back."""
    left, sent = list(pieces), []

    async def receive():
        piece = left.pop(0) if left else STALL
        if piece is STALL:
            await asyncio.Future()
        if piece is LEAVE:
            return {"type": "http.disconnect"}
        return {"type": "http.request", "body": piece, "more_body": bool(left)}

    async def send(message):
        sent.append(message)

    headers |= {"host": "localhost"} | ({"transfer-encoding": "chunked"} if pieces else {})
    scope = {
        "method": method,
        "scheme": "http",
        "path": path.partition("?")[0],
        "query_string": path.partition("?")[2].encode(),
        "server": ("127.0.0.1", 8000),
        "client": ("127.0.0.1", 50000),
        "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
    }
    await asyncio.wait_for(front(scope, receive, send), 30)
    return Reply(sent[0]["status"], b"".join(m["body"] for m in sent[1:])) if sent else None


async def close_connections(front):
    def close(all_threads):
        all_threads.wait()  # So that each thread takes one of these calls.
        connections.close_all()

    for lane, count in THREADS.items():
        barrier = Barrier(count)
        await asyncio.gather(*(front._lanes[lane].run(close, barrier) for _ in range(count)))


@pytest.fixture
def run():
    """Runs a coroutine. All of a test's calls share one event loop, as in a web process."""
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def front(transactional_db, run):
    with mock.patch("config.server.front.hang_up_on_those_who_stop_reading"):
        front = Front()
        yield front
    run(close_connections(front))


@pytest.fixture
def post(front):
    _, secret = create_api_key(game=make_format().game, can=["report"])
    return lambda *pieces: call(
        front, "POST", f"{API}/matches", pieces, authorization=f"Bearer {secret}"
    )


@pytest.mark.parametrize(
    ("method", "path", "lane"),
    [
        ("GET", "/healthz", Lane.HEALTH),
        ("GET", "/static/admin/css/base.css", Lane.QUICK),
        ("GET", f"{API}/standings", Lane.QUICK),
        ("HEAD", f"{API}/standings", Lane.QUICK),
        ("GET", f"{API}/players/a/b", Lane.QUICK),
        ("POST", f"{API}/matches", Lane.QUICK),
        ("GET", f"{API}/matches", Lane.GENERAL),
        ("POST", f"{API}/matches/batch", Lane.GENERAL),
        ("DELETE", f"{API}/standings", Lane.GENERAL),
        ("GET", "/games/chess/blitz/", Lane.GENERAL),
        ("GET", "/no/such/page", Lane.GENERAL),
    ],
)
def test_a_request_takes_the_lane_of_its_view(method, path, lane):
    assert lane_for(method, path) is lane


def test_results_sent_together_each_get_their_own_answer(front, post, run):
    async def together():
        bodies = [orjson.dumps(match_json(f"zoë{n}", f"l{n}", id=f"m{n}")) for n in range(5)]
        return await asyncio.gather(*(post(body[:9], body[9:]) for body in bodies))

    answers = [(reply.status, orjson.loads(reply.body)["id"]) for reply in run(together())]
    assert answers == [(201, f"m{n}") for n in range(5)]
    for path in f"{API}/players/zoë0", "/games/chess/blitz/", "/games/chess/blitz/table.csv":
        reply = run(call(front, "GET", path))
        assert (reply.status, "zoë0" in reply.body.decode()) == (200, True), path
    assert run(call(front, "GET", "/no/such/page/")).status == 404


def test_a_body_that_does_not_arrive_whole_stores_nothing(post, run, settings):
    settings.CLIENT_TIMEOUT, body = 0.05, orjson.dumps(match_json())
    assert run(post(body, STALL)).problem == (408, "body_too_slow")
    assert run(post(body, LEAVE)) is None
    assert run(post(body, b" " * 4 * 2**20)).problem == (413, "body_too_large")
    assert not Match.objects.exists()


def test_a_full_lane_turns_requests_away_while_the_others_go_on(front, post, run):
    async def while_the_general_lane_is_full():
        release, general = Event(), front._lanes[Lane.GENERAL]
        blocked = [general.run(release.wait) for _ in range(THREADS[Lane.GENERAL] + 2)]
        try:
            return await call(front, "GET", API), await post(orjson.dumps(match_json()))
        finally:
            release.set()
            await asyncio.gather(*blocked)

    with mock.patch("config.server.lanes.MAX_WAITING", 2):
        refused, stored = run(while_the_general_lane_is_full())
    assert (refused.problem, stored.status) == ((503, "too_busy"), 201)


@pytest.fixture
def read_feed(front, post):
    _, secret = create_api_key(game=Game.objects.get(), can=["read"])
    return lambda query: call(
        front, "GET", f"/api/v1/games/chess/events?{query}", authorization=f"Bearer {secret}"
    )


def test_more_readers_than_threads_wait_for_the_feed_and_all_hear_of_a_result(
    front, read_feed, post, run
):
    async def wait_and_report():
        readers = [asyncio.create_task(read_feed("wait=25")) for _ in range(20)]
        await asyncio.sleep(0.3)
        assert (await call(front, "GET", "/api/v1/games")).status == 200
        assert not any(reader.done() for reader in readers)
        assert (await post(orjson.dumps(match_json(id="m1")))).status == 201
        return await asyncio.gather(*readers)

    pages = [orjson.loads(reply.body) for reply in run(wait_and_report())]
    assert {(page["items"][0]["match"]["id"], page["next_cursor"]) for page in pages} == {("m1", 1)}


def test_a_wait_that_runs_out_gets_an_empty_page_and_a_longer_one_is_refused(read_feed, run):
    assert orjson.loads(run(read_feed("cursor=0&wait=0.2")).body) == {"items": [], "next_cursor": 0}
    assert run(read_feed("wait=26")).problem == (422, "over_maximum")


def test_a_plain_wsgi_server_does_not_wait(server, monkeypatch):
    monkeypatch.setattr("time.sleep", None)
    answer = server.get("/api/v1/games/chess/events?wait=25")
    assert answer.json() == {"items": [], "next_cursor": 0}
