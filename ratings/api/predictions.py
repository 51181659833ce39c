"""Questions about a match that is yet to be played. They only read, so they need no key."""

from typing import Annotated

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.engine.vocabulary import Kind
from ratings.formats.registry import get_format
from ratings.matches.schema import Input, Part, Text
from ratings.predicting.lineups import MOST_LINED_UP, even_lineup
from ratings.predicting.predictions import MOST_PREDICTED, Prediction, predict

router = Router(tags=["Predictions"])


class PredictionRequest(Input):
    sides: list[Annotated[list[Text], Field(min_length=1, max_length=MOST_PREDICTED)]] = Field(
        min_length=2,
        max_length=MOST_PREDICTED,
        description=f"Each side's player IDs, at most {MOST_PREDICTED} in all.",
    )
    advantage: int | None = Field(None, ge=0, description="The index of the side that has it.")
    kind: Kind | None = Field(None, description="Default: a kind that counts.")
    substitutes: list[Text] = Field(
        [], max_length=MOST_PREDICTED, description="Those in `sides` who take over a seat."
    )
    parts: dict[Text, Part] = Field(
        {}, max_length=MOST_PREDICTED, description="By player, their share of the match."
    )


class LineupRequest(Input):
    players: list[Text] = Field(min_length=2, max_length=MOST_LINED_UP)
    sides: int | None = Field(None, ge=2, description="Default: the fewest that the format allows.")


class Lineup(TypedDict):
    sides: list[list[str]]


@router.post(f"{FORMAT}/predictions", response={200: Prediction, **PROBLEMS})
def predict_match(
    request: HttpRequest, game: str, format: str, body: PredictionRequest
) -> HttpResponse:
    """Each side's chance and each player's stakes. An unknown ID is taken for a newcomer."""
    found = get_format(game, format)
    return respond(predict(format=found, now=timezone.now(), **body.model_dump()))


@router.post(f"{FORMAT}/lineups", response={200: Lineup, **PROBLEMS})
def line_up(request: HttpRequest, game: str, format: str, body: LineupRequest) -> HttpResponse:
    """The most even split of these players, by all-time rating."""
    sides = even_lineup(format=get_format(game, format), **body.model_dump())
    return respond({"sides": [[member.player for member in side] for side in sides]})
