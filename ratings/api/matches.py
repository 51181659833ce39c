from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ratings.api.auth import holds_key, key_that_can, own_format
from ratings.api.fail_fast import FAIL_FAST
from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.engine.vocabulary import Kind
from ratings.formats.registry import get_format
from ratings.live.deferred import Work, defer
from ratings.live.lanes import Lane, in_lane
from ratings.live.results import Reported, report_results
from ratings.matches.history import PAGE_SIZE, match_history
from ratings.matches.reading import describe_match
from ratings.matches.schema import Input, MatchReport, Text, Time
from ratings.matches.shapes import MatchView
from ratings.messages.message import Fault
from ratings.messages.refusals import Refusal
from ratings.models import Format
from ratings.players.identities import get_player

MAX_BATCH = 1000
MAX_PAGE_SIZE = 200

router = Router(tags=["Matches"])


class Batch(Input):
    matches: list[Annotated[MatchReport, FAIL_FAST]] = Field(min_length=1, max_length=MAX_BATCH)


class BatchAnswer(TypedDict):
    created: int
    repeated: int
    items: list[MatchView]


class HistoryFilters(BaseModel):
    player: Text | None = None
    opponent: Text | None = Field(None, description="With `player`: their matches on other sides.")
    kind: Kind | None = None
    counted: bool | None = None
    since: Time | None = Field(None, description="Matches that ended at or after this time.")
    until: Time | None = Field(None, description="Matches that ended before this time.")
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)


class History(TypedDict):
    items: list[MatchView]
    next_cursor: str | None


@router.post(
    f"{FORMAT}/matches",
    auth=key_that_can("report"),
    response={frozenset({200, 201, 202}): MatchView, **PROBLEMS},
)
@in_lane(Lane.QUICK)
def report_match(
    request: HttpRequest, game: str, format: str, match: MatchReport
) -> HttpResponseBase:
    """Store and rate a result, or finish a queue match by its `id`.

    201: rated. 200: an identical repeat, so retries are safe. 202: stored, and soon rated.
    409: this `id` was already reported with other content.
    """
    ladder = own_format(request, game, format)
    work = Work(Lane.RESULTS, ladder.pk, match, partial(_report_singles, ladder))
    return defer(request, work)


def _report_singles(ladder: Format, matches: list[MatchReport]) -> list[HttpResponse]:
    """Single results that wait together share their commits, which are most of their cost."""
    with paths_under(None):
        reported = report_results(format=ladder, reports=matches, now=timezone.now())
    return [respond(item.match, _status([item])) for item in reported]


@router.post(
    f"{FORMAT}/matches/batch",
    auth=key_that_can("report"),
    response={frozenset({200, 201, 202}): BatchAnswer, **PROBLEMS},
)
def report_batch(request: HttpRequest, game: str, format: str, batch: Batch) -> HttpResponse:
    """Store up to 1,000 results, all or none. The statuses are those of a single result."""
    ladder = own_format(request, game, format)
    with paths_under("matches"):
        reported = report_results(format=ladder, reports=batch.matches, now=timezone.now())
    created = sum(item.is_new for item in reported)
    counts = {"created": created, "repeated": len(reported) - created}
    return respond({**counts, "items": [item.match for item in reported]}, _status(reported))


@router.get(f"{FORMAT}/matches", response={200: History, **PROBLEMS})
def list_matches(
    request: HttpRequest, game: str, format: str, filters: Annotated[HistoryFilters, Query()]
) -> HttpResponse:
    """The history, newest first, with the matches that did not count."""
    player = get_player(filters.player) if filters.player else None
    opponent = get_player(filters.opponent, "opponent") if filters.opponent else None
    others = filters.model_dump(exclude={"player", "opponent"})
    found = get_format(game, format)
    page = match_history(
        found, player=player, opponent=opponent, with_metadata=holds_key(request, found), **others
    )
    return respond(page._asdict())


@router.get(f"{FORMAT}/matches/{{path:id}}", response={200: MatchView, **PROBLEMS})
def show_match(request: HttpRequest, game: str, format: str, id: str) -> HttpResponse:
    found = get_format(game, format)
    return respond(describe_match(found, id, with_metadata=holds_key(request, found)))


def _status(reported: list[Reported]) -> int:
    if any(item.match["counted"] is None for item in reported):
        return 202
    return 201 if any(item.is_new for item in reported) else 200


@contextmanager
def paths_under(field: str | None) -> Iterator[None]:
    """Turn the log's paths, which start with a report's index, into paths in the request."""
    try:
        yield
    except Refusal as refusal:
        if not refusal.faults or not isinstance(refusal.faults[0].path[0], int):
            raise
        raise type(refusal).of(
            Fault((field, *path) if field else path[1:], message)
            for path, message in refusal.faults
        ) from None
