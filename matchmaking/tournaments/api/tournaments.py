"""Creating, reading, changing and ending tournaments."""

from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field, create_model
from typing_extensions import TypedDict

from matchmaking.tournaments.api.routing import (
    TAGS,
    TOURNAMENT,
    TOURNAMENTS,
    as_it_stands,
    organisers_key,
    own_tournament,
)
from matchmaking.tournaments.api.shapes import TournamentSummary, TournamentView, summarise
from matchmaking.tournaments.models import Status
from matchmaking.tournaments.reading import get_tournament
from matchmaking.tournaments.rounds import end_tournament
from matchmaking.tournaments.setup import (
    NewTournament,
    Settings,
    change_settings,
    create_tournament,
    delete_tournament,
)
from ratings.api.auth import actor_of, own_format
from ratings.api.matches import MAX_PAGE_SIZE
from ratings.api.responses import PROBLEMS, respond
from ratings.formats.registry import get_format
from ratings.matches.schema import Input

router = Router(tags=TAGS)
_WHOLE = {200: TournamentView, **PROBLEMS}

_optional: dict[str, Any] = {
    name: (
        field.rebuild_annotation(),
        Field(default_factory=lambda: None, description=field.description),
    )
    for name, field in Settings.model_fields.items()
}
TournamentChanges: Any = create_model("TournamentChanges", __base__=Input, **_optional)


class TournamentsQuery(BaseModel):
    status: Status | None = None
    cursor: int = Field(0, ge=0, lt=2**63, description="The `next_cursor` of the answer before.")


class Tournaments(TypedDict):
    items: list[TournamentSummary]
    next_cursor: str | None


@router.post(
    TOURNAMENTS, auth=organisers_key, response={frozenset({200, 201}): TournamentView, **PROBLEMS}
)
def make_tournament(
    request: HttpRequest, game: str, format: str, asked: NewTournament
) -> HttpResponse:
    """It takes entries until its first round is paired. 200: an identical repeat."""
    tournament, is_new = create_tournament(
        format=own_format(request, game, format),
        values=asked.model_dump(),
        actor=actor_of(request),
        now=timezone.now(),
    )
    return as_it_stands(tournament, 201 if is_new else 200)


@router.get(TOURNAMENTS, response={200: Tournaments, **PROBLEMS})
def list_tournaments(
    request: HttpRequest, game: str, format: str, query: Annotated[TournamentsQuery, Query()]
) -> HttpResponse:
    """The newest first."""
    found = get_format(game, format).tournaments.order_by("-pk")
    found = found.filter(status=query.status) if query.status else found
    page = list((found.filter(pk__lt=query.cursor) if query.cursor else found)[:MAX_PAGE_SIZE])
    cursor = str(page[-1].pk) if len(page) == MAX_PAGE_SIZE else None
    return respond({"items": list(map(summarise, page)), "next_cursor": cursor})


@router.get(TOURNAMENT, response=_WHOLE)
def show_tournament(request: HttpRequest, game: str, format: str, id: str) -> HttpResponse:
    """Its settings, entrants and standings."""
    return as_it_stands(get_tournament(get_format(game, format), id))


@router.patch(TOURNAMENT, auth=organisers_key, response=_WHOLE)
def change_tournament(
    request: HttpRequest, game: str, format: str, id: str, asked: TournamentChanges
) -> HttpResponse:
    """Change the settings that are given. 409: play has fixed one of them."""
    tournament = own_tournament(request, game, format, id)
    changes = asked.model_dump(exclude_unset=True)
    change_settings(tournament, changes, actor=actor_of(request), now=timezone.now())
    return as_it_stands(tournament)


@router.delete(TOURNAMENT, auth=organisers_key, response={204: None, **PROBLEMS})
def remove_tournament(request: HttpRequest, game: str, format: str, id: str) -> HttpResponse:
    """Delete one in which nothing has been played."""
    tournament = own_tournament(request, game, format, id)
    delete_tournament(tournament, actor=actor_of(request), now=timezone.now())
    return HttpResponse(status=204)


@router.post(f"{TOURNAMENT}/end", auth=organisers_key, response=_WHOLE)
def finish_tournament(request: HttpRequest, game: str, format: str, id: str) -> HttpResponse:
    """End it as it stands, dropping the matches that nobody has reported. A repeat is harmless."""
    tournament = own_tournament(request, game, format, id)
    end_tournament(tournament, actor=actor_of(request), now=timezone.now())
    return as_it_stands(tournament)
