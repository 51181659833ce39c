"""What the endpoints for tournaments share."""

from typing import Annotated

from django.http import HttpRequest, HttpResponse
from pydantic import Field

from matchmaking.tournaments.api.shapes import describe_tournament
from matchmaking.tournaments.models import Tournament
from matchmaking.tournaments.reading import get_tournament
from matchmaking.tournaments.scoreboard import Scoreboard
from matchmaking.tournaments.setup import MAX_ENTRANTS
from ratings.api.auth import key_that_can, own_format
from ratings.api.responses import FORMAT, respond

TOURNAMENTS = f"{FORMAT}/tournaments"
TOURNAMENT = f"{TOURNAMENTS}/{{id}}"
TAGS = ["Tournaments"]
organisers_key = key_that_can("tournaments")

Key = Annotated[int, Field(ge=1, lt=2**63)]
Keys = Annotated[list[Key], Field(max_length=MAX_ENTRANTS)]
RoundNumber = Annotated[int, Field(ge=1, lt=2**15)]


def own_tournament(request: HttpRequest, game: str, format: str, id: str) -> Tournament:
    return get_tournament(own_format(request, game, format), id)


def as_it_stands(tournament: Tournament, status: int = 200) -> HttpResponse:
    return respond(describe_tournament(Scoreboard(tournament)), status)
