"""Staff's ruling on a dispute. It is the same whether or not the fixture has a match already."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from matchmaking.models import PlayerReport
from matchmaking.models.reports import Decision
from matchmaking.reporting.endings import SeatEnding
from matchmaking.reporting.steps import as_result, ending_of, holding, stored_ending
from ratings.corrections.fixing import Fix, fix_match, start_before
from ratings.corrections.voiding import void_matches
from ratings.engine.sides import Seat, sides_of
from ratings.fixtures.following import seats_in_match
from ratings.fixtures.states import move, move_one
from ratings.journal.audit import audit
from ratings.matches.storing import store_results
from ratings.messages.refusals import Conflict
from ratings.models import Cause
from ratings.models.fixtures import Cancellation, Fixture, State


def resolve_dispute(
    report: PlayerReport,
    *,
    ending: Sequence[SeatEnding] | None,
    actor: str,
    reason: str,
    now: datetime,
    ended_at: datetime | None = None,
    duration: float | None = None,
) -> None:
    """Give the match its `ending`, in the order of the roster, or with None leave it unrated.

    Call it outside any transaction.
    """
    format, match_id = report.fixture.format, report.fixture.external_id
    signed: dict[str, Any] = {"actor": actor, "reason": reason, "now": now}
    with holding(format, match_id, now) as fixture:
        if not fixture or fixture.state != State.DISPUTED:
            raise Conflict(
                "report_not_disputed",
                "This report is not in dispute, or its match has a result by now.",
            )
        report = fixture.report
        if ending:
            _retime(fixture, report, ended_at or (fixture.match or report).ended_at)
        # A strike counts from the ruling.
        report.decision, report.decided_at = Decision.RESOLVED, now if ending else None
        report.save()
        if ending:
            _give_result(fixture, report, ending, duration, signed)
        else:
            _give_no_result(fixture, signed)
        results = [one.result or one.place for one in ending] if ending else None
        details: dict[str, Any] = {"match": match_id, "results": results}
        if ended_at or duration is not None:
            details |= {"ended_at": report.ended_at.isoformat(), "duration": duration}
        audit("resolve dispute", format=format, **signed, **details)


def _retime(fixture: Fixture, report: PlayerReport, ended_at: datetime) -> None:
    match = fixture.match
    fixture.started_at = start_before(match or fixture, (match or report).ended_at, ended_at)
    fixture.save(update_fields=["started_at"])
    report.ended_at = ended_at


def _give_result(
    fixture: Fixture,
    report: PlayerReport,
    ending: Sequence[SeatEnding],
    duration: float | None,
    signed: dict[str, Any],
) -> None:
    """The result is worked out and validated once. Then it joins the log, or corrects it."""
    before = stored_ending(fixture) if fixture.match else ending_of(report)
    # A score belongs to the order of finishing that it was given for.
    if keeps_score := _places_in(fixture, before) == _places_in(fixture, ending):
        ending = [new._replace(score=old.score) for new, old in zip(ending, before, strict=True)]
    if duration is None and fixture.started_at:
        duration = max(0, (report.ended_at - fixture.started_at).total_seconds())
    result = as_result(report, ending, duration)
    if not (match := fixture.match):
        if not keeps_score:
            result = result.model_copy(update={"score_text": None})
        store_results(
            format=fixture.format, reports=[result], now=signed["now"], cause=Cause.RULING
        )
        return
    players = list(match.participants.order_by("seat").values_list("player", flat=True))
    seats: dict[int, dict[str, Any]] = {
        in_match: ending[seat]._asdict()
        for seat, in_match in seats_in_match(fixture, players).items()
    }
    details = {} if keeps_score else {"score_text": None}
    fix = Fix(ended_at=report.ended_at, duration=duration, seats=seats, details=details)
    fix_match(match=match, fix=fix, **signed)
    move_one(fixture, State.FINISHED, now=signed["now"])


def _places_in(fixture: Fixture, ending: Sequence[SeatEnding]) -> list[int]:
    teams = fixture.seats.values_list("team", flat=True)
    seats = [Seat(e.result, team=t, place=e.place) for e, t in zip(ending, teams, strict=False)]
    return [side.place for side in sides_of(seats)]


def _give_no_result(fixture: Fixture, signed: dict[str, Any]) -> None:
    """Nothing leaves the log, so a match that is there is voided."""
    if fixture.match_id:
        void_matches(format=fixture.format, match_ids=[fixture.match_id], **signed)
        # The void has ended the dispute, unless the match was void already.
        move(Fixture.objects.filter(pk=fixture.pk), State.FINISHED, now=signed["now"])
    else:
        move_one(fixture, State.CANCELLED, why=Cancellation.DISPUTED, now=signed["now"])
