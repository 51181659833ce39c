"""The organiser's word on a pairing: a result, a forfeit, or a correction of either."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from matchmaking.models import PlayerReport
from matchmaking.models.reports import Decision
from matchmaking.tournaments.advancing import holding
from matchmaking.tournaments.arranging import award_forfeit, drop_pairings, open_fixtures
from matchmaking.tournaments.models import Pairing, Tournament
from matchmaking.tournaments.scoreboard import PairingRow, Scoreboard
from matchmaking.tournaments.setup import log
from matchmaking.tournaments.systems.sheet import FORFEITS, PLAYED, Outcome
from ratings.corrections.fixing import Fix, fix_match
from ratings.corrections.voiding import void_matches
from ratings.fixtures.following import seats_in_match
from ratings.fixtures.states import move
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.messages.refusals import Conflict, Refusal
from ratings.messages.validation import validated
from ratings.models.fixtures import Fixture, State
from ratings.settling.settle import settle_if_quick

_RESULTS = {
    Outcome.FIRST: ("win", "loss"),
    Outcome.SECOND: ("loss", "win"),
    Outcome.DRAW: ("draw", "draw"),
    Outcome.BOTH_LEFT: ("abandoned", "abandoned"),
}


class Ruling(NamedTuple):
    outcome: Outcome | None  # None takes the result away, so that it needs a new one
    scores: tuple[float, float] | None = None
    score_text: str | None = None


class WouldUndo(Conflict):
    """Later results rest on this one. Show the `pairings`, and ask again with them as `undo`."""

    def __init__(self, pairings: Sequence[PairingRow]) -> None:
        super().__init__(
            "would_undo_results",
            _("That would undo later games, which have results."),
            extra={"undo": [one.id for one in pairings]},
        )
        self.pairings = pairings


def set_result(
    tournament: Tournament,
    pairing: int,
    ruling: Ruling,
    *,
    actor: str,
    now: datetime,
    is_correction: bool = True,
    undo: Collection[int] = (),
) -> None:
    """It stands at once, in any round. Call it outside any transaction.

    Without `is_correction` it refuses to replace another outcome, as a form left open might.
    """
    with holding(tournament, now):
        board = Scoreboard(tournament)
        row = board.pairing(pairing)
        if not row.second or ruling.outcome not in (None, *PLAYED, *FORFEITS):
            raise Refusal(
                "bye_takes_no_result", _("A bye is changed by changing its round."), field="outcome"
            )
        if not is_correction and row.outcome not in (None, ruling.outcome):
            raise Conflict(
                "has_another_result", _("This game has been given another result meanwhile.")
            )
        lines = [
            it._replace(outcome=ruling.outcome) if it.key == pairing else it
            for it in board.sheet.lines
        ]
        undone = board.to_undo(board.sheet._replace(lines=tuple(lines)))
        # What an earlier change has displaced is a question of its own.
        _undo(tournament, [one for one in undone if one not in board.to_undo()], undo, now)
        stored = tournament.pairings.select_related("fixture__match").get(pk=pairing)
        signed: dict[str, Any] = {
            "actor": actor,
            "reason": "As the tournament's organiser.",
            "now": now,
        }
        if ruling.outcome in PLAYED:
            _give_result(board, stored, ruling, signed)
        else:
            _give_no_match(stored, ruling.outcome, signed)
        if row.outcome != ruling.outcome:
            change = {"before": row.outcome, "after": ruling.outcome}
            log(tournament, "set result", actor, now, round=row.round, table=row.table, **change)
    settle_if_quick(tournament.format, now)


def undo_displaced(
    tournament: Tournament, undo: Collection[int], *, actor: str, now: datetime
) -> None:
    """Agree to what the scoreboard's `to_undo` showed. Their matches stay rated."""
    with holding(tournament, now):
        if displaced := Scoreboard(tournament).to_undo():
            _undo(tournament, displaced, undo, now)
            log(
                tournament,
                "undo results",
                actor,
                now,
                matches=[one.match for one in displaced if one.match],
            )


def _undo(
    tournament: Tournament, pairings: Sequence[PairingRow], agreed: Collection[int], now: datetime
) -> None:
    keys = {one.id for one in pairings}
    if not keys <= set(agreed):
        raise WouldUndo(pairings)
    drop_pairings(tournament.pairings.filter(pk__among=keys), now)


def _give_result(
    board: Scoreboard, pairing: Pairing, ruling: Ruling, signed: dict[str, Any]
) -> None:
    tournament, now = board.tournament, signed["now"]
    if not pairing.fixture_id:
        open_fixtures(tournament, [pairing], board.entrants, now)
    fixture = Fixture.objects.select_related("match").get(pairing=pairing)
    roster = list(fixture.seats.select_related("player"))
    assert ruling.outcome
    results, scores = _RESULTS[ruling.outcome], ruling.scores or (None, None)
    participants = [
        {"player": seat.player.external_id, "team": seat.team, "advantage": bool(seat.advantage)}
        | {"result": results[seat.side], "score": scores[seat.side]}
        for seat in roster
    ]
    result = {"id": fixture.external_id, "score_text": ruling.score_text or None}
    report = validated(MatchReport, result | {"participants": participants})
    if not (match := fixture.match):
        store_results(format=tournament.format, reports=[report], now=now)
        return
    # The old result's scores would contradict a new outcome, and still suit the same one.
    is_new = pairing.outcome != ruling.outcome
    players = list(match.participants.order_by("seat").values_list("player", flat=True))
    seats: dict[int, dict[str, Any]] = {}
    for seat, in_match in seats_in_match(fixture, players).items():
        side = roster[seat].side
        seats[in_match] = {"result": results[side], "place": None} if is_new else {}
        if is_new or ruling.scores:
            seats[in_match]["score"] = scores[side]
    details = {"score_text": report.score_text} if is_new or report.score_text else {}
    fix_match(match=match, fix=Fix(seats=seats, details=details), **signed)
    _close_dispute(fixture, now)


def _give_no_match(pairing: Pairing, forfeit: Outcome | None, signed: dict[str, Any]) -> None:
    played = pairing.fixtures.filter(fixture__match__voided=False)
    if matches := list(played.values_list("fixture__match", flat=True)):
        void_matches(format=pairing.tournament.format, match_ids=matches, **signed)
        assert pairing.fixture
        _close_dispute(pairing.fixture, signed["now"])
    if forfeit:
        award_forfeit(pairing, forfeit, signed["now"])
    elif pairing.outcome in FORFEITS:
        Pairing.objects.filter(pk=pairing.pk).update(outcome=None)


def _close_dispute(fixture: Fixture, now: datetime) -> None:
    disputed = Fixture.objects.filter(pk=fixture.pk, state=State.DISPUTED)
    if move(disputed, State.FINISHED, now=now):
        PlayerReport.objects.filter(fixture=fixture).update(
            decision=Decision.RESOLVED, decided_at=now
        )
