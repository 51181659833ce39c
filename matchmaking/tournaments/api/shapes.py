"""Tournaments as the API shows them."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from matchmaking.tournaments.models import Status, System, Tournament
from matchmaking.tournaments.scoreboard import EntrantRow, PairingRow, Scoreboard
from matchmaking.tournaments.systems.sheet import Outcome, TieBreak


class TournamentSummary(TypedDict):
    id: str
    name: str
    system: System
    status: Status
    round: Annotated[int, Field(description="The one that is being played, or was last.")]
    rounds: int | None
    starts_at: datetime | None
    started_at: datetime | None
    finished_at: datetime | None


class EntrantView(TypedDict):
    id: int
    players: list[str]
    name: Annotated[str | None, Field(description="A team's own.")]
    seed: int | None
    rating: int
    present: bool
    withdrawn: bool
    byes: list[int]


class TournamentStanding(TypedDict):
    rank: int
    entrant: int
    players: list[str]
    points: float
    tie_breaks: dict[str, float]


class PairingView(TypedDict):
    """`first` and `second` hold entrants' IDs. A bye or a rest has no second side."""

    id: int
    round: int
    table: int | None
    series: Annotated[str | None, Field(description="Its place in a knockout's bracket.")]
    first: list[int]
    second: list[int]
    outcome: Outcome | None
    match: Annotated[str | None, Field(description="The ID under which to report its result.")]


class TournamentView(TournamentSummary):
    team_size: int | None
    courts: int | None
    cycles: int
    best_of: int
    third_place: bool
    sign_up: bool
    check_in: bool
    win_points: float
    draw_points: float
    loss_points: float
    bye_points: float
    tie_breaks: list[TieBreak]
    qualified_from: list[str]
    entrants: list[EntrantView]
    standings: list[TournamentStanding]
    to_undo: Annotated[
        list[int], Field(description="A knockout's pairings that a changed result has displaced.")
    ]


def summarise(tournament: Tournament) -> TournamentSummary:
    return {
        "id": tournament.slug,
        "name": tournament.name,
        "system": System(tournament.system),
        "status": Status(tournament.status),
        "round": tournament.round,
        "rounds": tournament.rounds,
        "starts_at": tournament.starts_at,
        "started_at": tournament.started_at,
        "finished_at": tournament.finished_at,
    }


def describe_tournament(board: Scoreboard) -> TournamentView:
    tournament = board.tournament
    return {
        **summarise(tournament),
        "team_size": tournament.team_size,
        "courts": tournament.courts,
        "cycles": tournament.cycles,
        "best_of": tournament.best_of,
        "third_place": tournament.third_place,
        "sign_up": tournament.sign_up,
        "check_in": tournament.check_in,
        "win_points": tournament.win_points,
        "draw_points": tournament.draw_points,
        "loss_points": tournament.loss_points,
        "bye_points": tournament.bye_points,
        "tie_breaks": tournament.tie_breaks,
        "qualified_from": tournament.qualified_from,
        "entrants": list(map(describe_entrant, board.entrants.values())),
        "standings": [
            {
                "rank": row.rank,
                "entrant": row.entrant.id,
                "players": [player.id for player in row.entrant.players],
                "points": float(row.points),
                "tie_breaks": {
                    name: float(figure.value)
                    for name, figure in zip(board.figure_names, row.figures, strict=True)
                },
            }
            for row in board.standings
        ],
        "to_undo": [one.id for one in board.to_undo()],
    }


def describe_entrant(entrant: EntrantRow) -> EntrantView:
    return {
        "id": entrant.id,
        "players": [player.id for player in entrant.players],
        "name": entrant.team_name,
        "seed": entrant.seed,
        "rating": entrant.rating,
        "present": entrant.is_present,
        "withdrawn": entrant.is_withdrawn,
        "byes": entrant.byes,
    }


def describe_pairing(pairing: PairingRow) -> PairingView:
    return {
        "id": pairing.id,
        "round": pairing.round,
        "table": pairing.table,
        "series": pairing.series or None,
        "first": [one.id for one in pairing.first],
        "second": [one.id for one in pairing.second],
        "outcome": pairing.outcome,
        "match": pairing.match,
    }
