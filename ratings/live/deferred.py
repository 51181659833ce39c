"""Letting many requests share one commit or one query.

Most of a result's cost is its commit, and requests that each hold a thread cannot share one. So a
view checks its request, and returns the rest of its work with `defer`. `serve` frees the thread,
gathers the requests that wait for the same work, and does it once for them all.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from ratings.live.lanes import Lane

#: In `request.META` when the server awaits a `Deferred`. No header can put it there.
CAN_DEFER = "ladderhouse.can_defer"


class Work(NamedTuple):
    """One request's share of some work. `item` is its input, such as a result to store.

    Those of one `group` that wait together are answered by one call of the latest's `answer_all`.
    If that call fails it is made again with fewer items, until the item at fault is found.
    While an answer is `NoNews`, `serve` asks again and again, for up to `wait_seconds`.
    """

    lane: Lane
    group: Hashable
    item: Any
    answer_all: Callable[[list[Any]], Sequence[HttpResponseBase]]
    wait_seconds: float = 0


class NoNews(HttpResponse):
    """A true answer, which a client that is willing to wait would rather not get yet."""


class Deferred(HttpResponse):
    """Stands in for the answer on the way out through the middleware, and gathers its headers."""

    def __init__(self, work: Work) -> None:
        super().__init__(status=202, content_type="application/json")
        self.work = work
        self.listeners: list[Callable[[HttpResponseBase], None]] = []

    def complete(self, answer: HttpResponseBase) -> HttpResponseBase:
        for name, value in self.items():
            if name not in ("Content-Length", "Content-Type"):
                answer.setdefault(name, value)
        answer.cookies.update(self.cookies)
        for listener in self.listeners:
            listener(answer)
        return answer


def defer(request: HttpRequest, work: Work) -> HttpResponseBase:
    """Return this from a view. Outside `serve`, the work is done here and now."""
    return Deferred(work) if CAN_DEFER in request.META else work.answer_all([work.item])[0]
