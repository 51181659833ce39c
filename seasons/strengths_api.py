"""The API of strengths. It answers from the stored fit, and asks a worker for a newer one."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.formats.registry import get_format
from ratings.matches.schema import Text
from ratings.models import Fit
from ratings.players.identities import player_key
from ratings.strengths import showing
from ratings.strengths.limits import MOST_PAIRS
from ratings.strengths.publishing import fit_to_show
from ratings.strengths.showing import Matchup, StrengthRow
from seasons.api import CardQuery
from seasons.tables import find_scope

ROWS_A_PAGE = 1000

router = Router(tags=["Strengths"])


class StrengthsQuery(CardQuery):
    page: int = Field(1, ge=1, le=10**4)


class MatchupsQuery(CardQuery):
    player: Text


class NextPairsQuery(CardQuery):
    count: int = Field(10, ge=1, le=MOST_PAIRS)


class FromFit(TypedDict):
    fitted_at: Annotated[datetime | None, Field(description="Null before the first fit.")]
    is_fresh: Annotated[bool, Field(description="If not, a newer fit is coming: ask again soon.")]


class Strengths(FromFit):
    count: int
    items: list[StrengthRow]


class Matchups(FromFit):
    count: Annotated[int, Field(description="All their opponents, whether listed or not.")]
    items: list[Matchup]


class NextPairs(FromFit):
    items: list[Annotated[list[str], Field(min_length=2, max_length=2)]]


@router.get(f"{FORMAT}/strengths", response={200: Strengths, **PROBLEMS})
def list_strengths(
    request: HttpRequest, game: str, format: str, query: Annotated[StrengthsQuery, Query()]
) -> HttpResponse:
    """Humans and AIs together, 1,000 a page. 409: the ladder is too large to fit."""
    fit, about = _fit(game, format, query.season)
    items = list(showing.listed_rows(fit, (query.page - 1) * ROWS_A_PAGE, ROWS_A_PAGE).values())
    return respond({**about, "count": fit.humans + fit.ais, "items": items})


@router.get(f"{FORMAT}/matchups", response={200: Matchups, **PROBLEMS})
def list_matchups(
    request: HttpRequest, game: str, format: str, query: Annotated[MatchupsQuery, Query()]
) -> HttpResponse:
    """A player's record against each opponent, the most met first."""
    (fit, about), key = _fit(game, format, query.season), player_key(query.player)
    items = showing.describe_matchups(fit, showing.tallies_of(fit, [key]).get(key, {}))
    return respond({**about, "count": showing.count_opponents(fit, key), "items": list(items)})


@router.get(f"{FORMAT}/next-pairs", response={200: NextPairs, **PROBLEMS})
def list_next_pairs(
    request: HttpRequest, game: str, format: str, query: Annotated[NextPairsQuery, Query()]
) -> HttpResponse:
    """The different games that would shrink the margins most, each as two players' IDs."""
    fit, about = _fit(game, format, query.season)
    pairs = showing.proposed_pairs(fit, query.count)
    return respond({**about, "items": [[one.external_id for one in pair] for pair in pairs]})


def _fit(game: str, format: str, season: str | None) -> tuple[Fit, dict[str, Any]]:
    found, now = get_format(game, format), timezone.now()
    fit = fit_to_show(found, find_scope(found, season, now), now)
    if fit.is_too_large:
        raise showing.too_large()
    return fit, {"fitted_at": fit.fitted_at, "is_fresh": fit.is_fresh(found, now)}
