"""An answer that a view leaves for later, so that its request holds no thread while it waits."""

from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, HttpResponseBase

#: In `request.META` when the server awaits a `Deferred`. No header can put it there.
CAN_DEFER = "ladderhouse.can_defer"


class Chore(Enum):
    """Each kind has its own threads, so that none waits behind another."""

    RESULTS = auto()
    READS = auto()
    FILES = auto()


class Work(NamedTuple):
    """The jobs of a `group` that wait together get one call of the latest one's `answer_all`.

    If that call fails it is made again with fewer jobs, until the error is one job's own.
    """

    chore: Chore
    group: Hashable
    job: Any
    answer_all: Callable[[list[Any]], Sequence[HttpResponseBase]]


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
    return Deferred(work) if CAN_DEFER in request.META else work.answer_all([work.job])[0]
