"""The one adapter to Gacrux (https://www.gacrux.no), FIDE's own pairing and tie-break programs.

Gacrux is imported where it is used, since it brings in networkx, which most processes never need.
"""

from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from matchmaking.tournaments.systems.sheet import (
    MARKS,
    PLAYED,
    Figure,
    Line,
    Mark,
    NoPairingError,
    Outcome,
    Points,
    Sheet,
    TieBreak,
)

CODES = {
    TieBreak.BUCHHOLZ_CUT_1: "BH/C1",
    TieBreak.BUCHHOLZ: "BH",
    TieBreak.SONNEBORN_BERGER: "SB",
    TieBreak.DIRECT_ENCOUNTER: "DE",
    TieBreak.WINS: "WIN",
}
_RESULTS = {
    Mark.WIN: "W",
    Mark.DRAW: "D",
    Mark.LOSS: "L",
    Mark.FORFEIT_WIN: "W",
    Mark.FORFEIT_LOSS: "Z",
    Mark.BYE: "P",
    Mark.REST: "Z",
}


def dutch_pairs(
    sheet: Sheet,
    *,
    round: int,
    rounds: int,
    present: Collection[int],
    apart: Sequence[Sequence[int]],
) -> list[tuple[int, int]]:
    """White and Black at each table, by C.04.3. Whoever has the bye is last, against 0."""
    from gacrux.gacruxexeptions import GacruxNoLegalPairing
    from gacrux.pairingdutch import pairing_dutch

    tournament = _tournament(sheet, rounds, present) | {
        "topColor": "w",  # Left out, it would be drawn at random.
        "prohibited": [
            {"firstRound": round, "lastRound": round, "competitors": group} for group in apart
        ],
    }
    engine = pairing_dutch(tournament, round, {"experimental": [], "verbose": 0})
    try:
        pairs = [pair for bracket in engine.compute_pairing(False) for pair in bracket["pairs"]]
    except GacruxNoLegalPairing as error:
        raise NoPairingError from error
    return [(pair["w"], pair["b"]) for pair in sorted(pairs, key=lambda pair: pair["board"])]


@lru_cache(maxsize=8)
def tie_breaks(
    sheet: Sheet, order: tuple[TieBreak, ...], *, is_swiss: bool
) -> dict[int, tuple[Figure, ...]]:
    """Each entrant's figures, by C.07 of 2026.

    Direct encounter gives a place among the tied, or 0 where it separates nobody.
    """
    from gacrux.tiebreak import tiebreak

    rounds = sheet.last_round
    tournament = _tournament(sheet, rounds, sheet.entrants)
    options = {
        "swiss": is_swiss,
        "pre_determined": not is_swiss,
        "tiebreak": ["PTS", *(CODES[one] for one in order)],
        "check": True,  # This adds each round's part to the answer.
    }
    answer = tiebreak(tournament, rounds, options).compute_tiebreaks(tournament, options)
    return {
        entrant["cid"]: tuple(map(_figure, order, entrant["tiebreakDetails"][1:]))
        for entrant in answer["competitors"]
    }


def _figure(tie_break: TieBreak, details: dict[str, Any]) -> Figure:
    if tie_break in (TieBreak.DIRECT_ENCOUNTER, TieBreak.WINS):
        return Figure(Decimal(details["val"]))
    by_round = tuple((int(key), part) for key, part in details.items() if key.isdigit())
    return Figure(Decimal(details["val"]), by_round, tuple(details["cut"]))


def _tournament(sheet: Sheet, rounds: int, present: Collection[int]) -> dict[str, Any]:
    win, draw, loss, _ = sheet.points
    return {
        "tournamentType": "",
        "teamTournament": False,
        "numRounds": rounds,
        "currentRound": sheet.last_round,
        "scoreSystem": {"game": {"W": win, "D": draw, "L": loss, "Z": Decimal(0), "P": "W"}},
        "competitors": [
            {"cid": one, "rank": one, "random": one, "present": one in present}
            for one in sheet.entrants
        ],
        "gameList": [
            _game(line, line.outcome, sheet.points) for line in sheet.lines if line.outcome
        ],
    }


def _game(line: Line, outcome: Outcome, points: Points) -> dict[str, Any]:
    game = {
        "round": line.round,
        "played": outcome in PLAYED or outcome == Outcome.BYE,
        "black": None,
    }
    if outcome == Outcome.REQUESTED_BYE:
        score = points.requested_bye
        result = "W" if score == points.win else "D" if score else "Z"
        return game | {"white": {"cid": line.first[0], "result": result, "score": score}}
    seats = zip(("white", "black"), line.first + line.second, MARKS[outcome], strict=False)
    return game | {colour: {"cid": one, "result": _RESULTS[mark]} for colour, one, mark in seats}
