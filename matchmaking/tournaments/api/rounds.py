"""Rounds, their pairings and their matches."""

from typing import Annotated, Literal

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from matchmaking.queue.reading import OpenMatches
from matchmaking.tournaments import results, rounds
from matchmaking.tournaments.api.routing import (
    TAGS,
    TOURNAMENT,
    Key,
    Keys,
    RoundNumber,
    as_it_stands,
    organisers_key,
    own_tournament,
)
from matchmaking.tournaments.api.shapes import PairingView, TournamentView, describe_pairing
from matchmaking.tournaments.models import Tournament
from matchmaking.tournaments.pairing_job import ask_for_round, is_pairing
from matchmaking.tournaments.reading import get_tournament
from matchmaking.tournaments.scoreboard import Scoreboard
from matchmaking.tournaments.setup import MAX_ENTRANTS
from matchmaking.tournaments.systems.sheet import FORFEITS, PLAYED, Outcome
from ratings.api.auth import actor_of
from ratings.api.responses import PROBLEMS, respond
from ratings.formats.registry import get_format
from ratings.matches.reading import describe_fixtures
from ratings.matches.schema import Input, Text
from ratings.messages.refusals import NotFound
from ratings.models.fixtures import Fixture

router = Router(tags=TAGS)
_ROUND = f"{TOURNAMENT}/rounds/{{round}}"
_WHOLE = {200: TournamentView, **PROBLEMS}


class RoundRequest(Input):
    round: RoundNumber | None = Field(None, description="Give it, and a retry cannot pair another.")
    again: bool = Field(False, description="Pair the latest round afresh. It must have no result.")
    allow_rematches: bool = Field(False, description="The fewest, if a Swiss has no legal pairing.")
    leave_open: bool = Field(False, description="A round robin goes on though results are missing.")


class TableByHand(Input):
    first: Keys
    second: Keys


class RoundByHand(Input):
    tables: list[TableByHand] = Field(min_length=1, max_length=MAX_ENTRANTS // 2)


class Undoing(Input):
    undo: Keys = Field([], description="The pairings that you agree to undo in a knockout.")


class PairingResult(Undoing):
    outcome: Literal[*[one.value for one in PLAYED + FORFEITS]] | None  # type: ignore[valid-type]
    scores: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    score_text: Text | None = None


class TournamentMatchesQuery(BaseModel):
    status: Literal["open", "finished"] | None = None
    round: RoundNumber | None = None
    cursor: int = Field(0, ge=0, lt=2**63, description="The `next_cursor` of the answer before.")
    limit: int = Field(MAX_ENTRANTS // 2, ge=1, le=MAX_ENTRANTS // 2)


class RoundView(TypedDict):
    round: int
    is_pairing: Annotated[bool, Field(description="A pairing is still being worked out.")]
    pairings: list[PairingView]


@router.post(
    f"{TOURNAMENT}/rounds",
    auth=organisers_key,
    response={frozenset({201, 202}): RoundView, **PROBLEMS},
)
def pair_next_round(
    request: HttpRequest,
    game: str,
    format: str,
    id: str,
    asked: RoundRequest = RoundRequest(),  # noqa: B008
) -> HttpResponse:
    """Start the tournament, or pair its next round. 202: it takes longer, so ask for the round."""
    tournament = own_tournament(request, game, format, id)
    round = asked.round or tournament.round + (not asked.again)
    wanted = rounds.Request(round, asked.again, asked.allow_rematches, asked.leave_open)
    is_done = ask_for_round(tournament, wanted, actor=actor_of(request), now=timezone.now())
    return respond(_describe(tournament, round), 201 if is_done else 202)


@router.get(_ROUND, response={200: RoundView, **PROBLEMS})
def show_round(
    request: HttpRequest, game: str, format: str, id: str, round: RoundNumber
) -> HttpResponse:
    """Its tables in order, and then its byes."""
    view = _describe(get_tournament(get_format(game, format), id), round)
    if not (view["pairings"] or view["is_pairing"]):
        raise NotFound(
            "round_not_paired", "Round {round} is not paired.", round=round, field="round"
        )
    return respond(view)


@router.put(_ROUND, auth=organisers_key, response={200: RoundView, **PROBLEMS})
def pair_round_by_hand(
    request: HttpRequest, game: str, format: str, id: str, round: RoundNumber, asked: RoundByHand
) -> HttpResponse:
    """Set every table of the next round or the latest. A table that has a result must stay."""
    tournament = own_tournament(request, game, format, id)
    tables = [(table.first, table.second) for table in asked.tables]
    rounds.pair_by_hand(tournament, round, tables, actor=actor_of(request), now=timezone.now())
    return respond(_describe(tournament, round))


@router.delete(_ROUND, auth=organisers_key, response=_WHOLE)
def take_back_round(
    request: HttpRequest, game: str, format: str, id: str, round: RoundNumber
) -> HttpResponse:
    """Take back the latest round, which must have no result."""
    tournament = own_tournament(request, game, format, id)
    rounds.take_back_round(tournament, round, actor=actor_of(request), now=timezone.now())
    return as_it_stands(tournament)


@router.put(
    f"{TOURNAMENT}/pairings/{{pairing}}",
    auth=organisers_key,
    response={200: PairingView, **PROBLEMS},
)
def set_pairing_result(
    request: HttpRequest, game: str, format: str, id: str, pairing: Key, asked: PairingResult
) -> HttpResponse:
    """Give a forfeit or a result, or correct one. A null `outcome` takes it away.

    409 `would_undo_results`: send the answer's `undo` back to agree.
    """
    tournament = own_tournament(request, game, format, id)
    scores = (asked.scores[0], asked.scores[1]) if asked.scores else None
    ruling = results.Ruling(asked.outcome and Outcome(asked.outcome), scores, asked.score_text)
    results.set_result(
        tournament, pairing, ruling, undo=asked.undo, actor=actor_of(request), now=timezone.now()
    )
    return respond(describe_pairing(Scoreboard(tournament).pairing(pairing)))


@router.post(f"{TOURNAMENT}/undo", auth=organisers_key, response=_WHOLE)
def undo_displaced_results(
    request: HttpRequest, game: str, format: str, id: str, asked: Undoing
) -> HttpResponse:
    """Agree to a knockout's `to_undo`, so that it goes on. Those matches stay rated."""
    tournament = own_tournament(request, game, format, id)
    results.undo_displaced(tournament, asked.undo, actor=actor_of(request), now=timezone.now())
    return as_it_stands(tournament)


@router.get(f"{TOURNAMENT}/matches", response={200: OpenMatches, **PROBLEMS})
def list_tournament_matches(
    request: HttpRequest,
    game: str,
    format: str,
    id: str,
    query: Annotated[TournamentMatchesQuery, Query()],
) -> HttpResponse:
    """The oldest first, without forfeits and byes. Finish an open one by reporting its `id`."""
    tournament = get_tournament(get_format(game, format), id)
    found = Fixture.objects.filter(pairing__tournament=tournament, pk__gt=query.cursor)
    if query.status:
        found = found.open() if query.status == "open" else found.exclude(match=None)
    if query.round:
        found = found.filter(pairing__round=query.round)
    page = list(found.order_by("pk")[: query.limit])
    cursor = str(page[-1].pk if page else query.cursor)
    return respond({"items": describe_fixtures(tournament.format, page), "next_cursor": cursor})


def _describe(tournament: Tournament, round: int) -> RoundView:
    # Asked first, or a job that ended in between would seem to have paired nothing.
    is_busy = is_pairing(tournament)
    tournament.refresh_from_db()
    pairings = Scoreboard(tournament).in_round(round)
    return {
        "round": round,
        "is_pairing": is_busy,
        "pairings": list(map(describe_pairing, pairings)),
    }
