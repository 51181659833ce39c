"""The API for listing, scheduling and closing a game's seasons."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from ratings.api.auth import actor_of, key_that_can, own_game
from ratings.api.responses import PROBLEMS, respond
from ratings.formats.registry import get_game, title_of
from ratings.jobs.waiting import wait_briefly
from ratings.journal.audit import MAX_REASON_LENGTH, audit
from ratings.matches.schema import Input, Text, Time
from ratings.messages.refusals import Conflict
from ratings.models import Game
from ratings.settling.settle import settle_if_quick
from seasons.models import Season
from seasons.schedule import create_season, get_season, lock_schedule, update_season
from seasons.tasks import close_for_a_server

router = Router(tags=["Seasons"], auth=key_that_can("seasons"))

_SEASONS = "/games/{game}/seasons"
_REPEAT = Field(None, description="Schedule the next one this many months later, and so on.")


class SeasonView(TypedDict):
    slug: str
    name: str
    starts_at: datetime
    ends_at: datetime
    repeat_months: int | None
    closed_at: datetime | None


class Seasons(TypedDict):
    items: list[SeasonView]


class SeasonAction(Input):
    reason: str = Field("The game's server asked.", min_length=1, max_length=MAX_REASON_LENGTH)


class NewSeason(SeasonAction):
    slug: Text
    name: Text | None = None
    starts_at: Time = Field(description="The season includes its start.")
    ends_at: Time = Field(description="The season excludes its end.")
    repeat_months: int | None = _REPEAT


class SeasonEdits(SeasonAction):
    """What is left out stays as it is. A null `repeat_months` ends the repetition."""

    name: Text | None = None
    starts_at: Time | None = None
    ends_at: Time | None = None
    repeat_months: int | None = _REPEAT


def seasons_of(game: Game) -> list:
    return list(game.seasons.values(*SeasonView.__annotations__))


@router.get(_SEASONS, response={200: Seasons, **PROBLEMS}, auth=None)
def list_seasons(request: HttpRequest, game: str) -> HttpResponse:
    """A game's seasons, the latest first."""
    return respond({"items": seasons_of(get_game(game))})


@router.post(_SEASONS, response={frozenset({200, 201, 202}): SeasonView, **PROBLEMS})
def schedule_season(request: HttpRequest, game: str, new: NewSeason) -> HttpResponse:
    """Schedule a season for all of the game's formats.

    201: created. 200: it exists with this name and these dates, so retries are safe.
    202: created, and a worker is rating the matches inside it.
    """
    found, now = own_game(request, game), timezone.now()
    wanted = new.model_dump(exclude={"reason", "repeat_months"})
    wanted["name"] = new.name or title_of(new.slug)
    with transaction.atomic():
        lock_schedule(found.pk)
        if same := found.seasons.filter(**wanted).first():
            return _answer(same, 200)
        season = create_season(game=found, repeat_months=new.repeat_months, now=now, **wanted)
        audit(
            "create season", actor=actor_of(request), reason=new.reason, now=now, **season.subject
        )
    return _answer(season, 201 if _rate(found, now) else 202)


@router.patch(f"{_SEASONS}/{{slug}}", response={frozenset({200, 202}): SeasonView, **PROBLEMS})
def edit_season(request: HttpRequest, game: str, slug: str, edits: SeasonEdits) -> HttpResponse:
    """Change a season's name, dates or repetition. 202: a worker is rating it again."""
    found, now = own_game(request, game), timezone.now()
    given = edits.model_dump(exclude={"reason"}, exclude_unset=True)
    given = {k: v for k, v in given.items() if v is not None or k == "repeat_months"}
    with transaction.atomic():
        lock_schedule(found.pk)
        season = get_season(found, slug)
        if after := {k: v for k, v in given.items() if v != getattr(season, k)}:
            before = {field: str(getattr(season, field)) for field in after}
            vars(season).update(after)
            update_season(season, now=now)
            details: dict[str, Any] = season.subject | {
                "before": before,
                "after": {field: str(value) for field, value in after.items()},
            }
            audit("edit season", actor=actor_of(request), reason=edits.reason, now=now, **details)
    return _answer(season, 200 if _rate(found, now) else 202)


@router.post(f"{_SEASONS}/{{slug}}/close", response={frozenset({200, 202}): SeasonView, **PROBLEMS})
def close_season(
    request: HttpRequest,
    game: str,
    slug: str,
    asked: SeasonAction = SeasonAction(),  # noqa: B008
) -> HttpResponse:
    """Snapshot a season's standings. One that is still running ends now.

    200: it is closed, so retries are safe. 202: it is being closed, and `season.closed` follows.
    """
    season = get_season(own_game(request, game), slug)
    if not season.closed_at:
        arguments = {"season_id": season.pk, "reason": asked.reason}
        job = wait_briefly(close_for_a_server.enqueue(arguments, actor=actor_of(request)))
        season = get_season(season.game, slug)
        if job and job.error and not season.closed_at:
            raise Conflict("season_not_closable", "It was not closed. {cause}", cause=job.error)
    return _answer(season, 200 if season.closed_at else 202)


def _rate(game: Game, now: datetime) -> bool:
    """Whether every format is up to date. A worker does what is not quick."""
    settled = [settle_if_quick(format, now) for format in game.formats.all()]
    return all(settled)


def _answer(season: Season, status: int) -> HttpResponse:
    return respond({field: getattr(season, field) for field in SeasonView.__annotations__}, status)
