import asyncio
import time

import pytest
from django.db import OperationalError
from django.http import HttpResponse
from django.test import RequestFactory

from config.server.group_commit import SharedWork
from ratings import db
from ratings.live.deferred import Work
from ratings.live.lanes import Lane
from ratings.messages.refusals import Refusal
from ratings.models import ApiKey
from ratings.site.api_keys import create_api_key, find_api_key


class InlineThreads:
    async def run(self, function, *arguments):
        return function(*arguments)


def share(items):
    """Each item's status, and the calls that it took. An item is its status, or what it raises."""
    calls = []

    def answer_all(batch):
        calls.append(batch)
        for item in batch:
            if isinstance(item, Exception):
                raise item
        return [HttpResponse(status=item) for item in batch]

    async def together():
        shared, request = (
            SharedWork({Lane.RESULTS: InlineThreads()}),
            RequestFactory().post("/api/"),
        )
        works = [Work(Lane.RESULTS, "blitz", item, answer_all) for item in items]
        return await asyncio.gather(*(shared.answer(request, work) for work in works))

    answers = asyncio.run(together())
    assert all("problem" in a["Content-Type"] for a in answers if a.status_code >= 400)
    return [answer.status_code for answer in answers], len(calls)


def test_items_that_wait_together_share_one_call():
    assert share([201, 200, 202]) == ([201, 200, 202], 1)


@pytest.mark.parametrize(
    ("error", "status"), [(Refusal("no", "No."), 422), (KeyError("a bug"), 500)]
)
def test_one_bad_item_fails_alone_and_the_rest_still_share(error, status):
    assert share([201] * 40 + [error] + [201] * 23) == ([201] * 40 + [status] + [201] * 23, 13)


def test_busy_servers_that_began_apart_come_to_share_their_commits():
    sizes = []

    class SlowThreads:
        async def run(self, function, batch):
            sizes.append(len(batch))
            await asyncio.sleep(0.03)
            return function(batch)

    async def server(shared):
        work = Work(Lane.RESULTS, "blitz", None, lambda items: [HttpResponse() for _ in items])
        for _ in range(4):
            await shared.answer(RequestFactory().post("/api/"), work)

    async def two_servers():
        shared = SharedWork({Lane.RESULTS: SlowThreads()})
        first = asyncio.create_task(server(shared))
        while not sizes:
            await asyncio.sleep(0)
        await asyncio.gather(first, server(shared))

    asyncio.run(two_servers())
    assert sizes == [1, 2, 2, 2, 1]


def test_a_database_that_is_down_is_tried_once_for_all():
    assert share([201, OperationalError(), 201]) == ([503] * 3, 1)


def test_a_query_is_shared_only_with_requests_that_came_before_it(blitz, django_assert_num_queries):
    key, secret = create_api_key(game=blitz.game)

    def look_up(arrived_ns):
        with db.sharing_queries(arrived_ns):
            return find_api_key(secret)

    find_api_key(secret)  # its first use is noted
    waiting = [time.monotonic_ns() for _ in range(5)]
    with django_assert_num_queries(1):
        assert [look_up(arrived_ns) for arrived_ns in waiting] == [key] * 5
    ApiKey.objects.update(revoked_at=key.created_at)
    assert find_api_key(secret) is None
    assert look_up(time.monotonic_ns()) is None
