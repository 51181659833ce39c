"""The steps in a report's life, each taken while `holding` its match."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from matchmaking.models import PlayerReport, QueueSettings, ReportedSeat
from matchmaking.reporting.endings import SeatEnding, Sides, concedes, sides_from
from ratings.engine.moments import to_moment
from ratings.engine.vocabulary import Result
from ratings.matches.opening import Cancellation, cancel_matches
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results, time_faults
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated
from ratings.models import Cause, Format, Match, Participant, Player
from ratings.settling.settle import settle_if_quick

Status = PlayerReport.Status


@contextmanager
def holding(format: Format, match_id: str, now: datetime) -> Iterator[Match | None]:
    """Lock the match, if it has no result yet. Afterwards, rate any that it was given."""
    with transaction.atomic():
        unfinished = format.matches.select_for_update().filter(ended_at=None)
        yield unfinished.filter(external_id=match_id).first()
    settle_if_quick(format, now)


def _seats(match: Match) -> list[Participant]:
    return list(match.participants.select_related("player").order_by("seat"))


def sides_in(match: Match) -> Sides:
    return sides_from([seat.team for seat in _seats(match)])


def report_of(match: Match) -> PlayerReport | None:
    return PlayerReport.objects.filter(format=match.format_id, match=match.external_id).first()


def ending_of(report: PlayerReport) -> list[SeatEnding]:
    return list(map(SeatEnding._make, report.seats.values_list(*SeatEnding._fields)))


def file_report(
    match: Match,
    seat: int | None,
    ending: Sequence[SeatEnding],
    ended_at: datetime,
    score_text: str,
    now: datetime,
    recorded_by: Player | None = None,
    stands_at_once: bool = False,
) -> PlayerReport:
    """Store a new report. A scorekeeper's, which has no `seat`, or a concession stands at once."""
    wait = timedelta(seconds=QueueSettings.of(match.format).confirmation_seconds)
    report = PlayerReport(format=match.format, match=match.external_id, seat=seat)
    report.reported_at, report.stands_at, report.recorded_by = now, now + wait, recorded_by
    report.ended_at, report.score_text = ended_at, score_text
    # Validate the result now, while its reporter can still put it right.
    _as_result(match, report, ending)
    _check_end(match, ended_at, now)
    report.save()
    side_of = {n: side for side, seats in enumerate(sides_in(match)) for n in seats}
    ReportedSeat.objects.bulk_create(
        ReportedSeat(
            report=report,
            seat=n,
            player=participant.player,
            side=side_of[n],
            is_awaited=True,
            has_answered=n == seat,
            **ending[n]._asdict(),
        )
        for n, participant in enumerate(_seats(match))
    )
    if seat is None or stands_at_once or concedes(ending, seat):
        report.seats.update(is_awaited=False, has_news=Q(has_answered=False))
        finish_match(match, report, ending, Status.STANDING, now)
    else:
        agree(match, report, seat, now)
    return report


def _check_end(match: Match, ended_at: datetime, now: datetime) -> None:
    started = to_moment(match.started_at) if match.started_at else None
    if not any(time_faults(started, to_moment(ended_at), to_moment(now))):
        return
    if ended_at > now:
        raise Refusal(
            "reported_end_in_the_future",
            _("The end is more than five minutes in the future."),
            field="ended_at",
        )
    raise Refusal(
        "reported_end_before_start",
        _("The end is before the queue made this match."),
        field="ended_at",
    )


def agree(match: Match, report: PlayerReport, seat: int, now: datetime) -> None:
    report.seats.filter(seat=seat).update(has_answered=True)
    stayed_beside = Q(side=report.seats.get(seat=seat).side) & ~Q(result=Result.ABANDONED.value)
    report.seats.filter(Q(seat=seat) | stayed_beside).update(is_awaited=False)
    if not report.seats.filter(is_awaited=True).exists():
        finish_match(match, report, ending_of(report), Status.CONFIRMED, now)


def _as_result(
    match: Match, report: PlayerReport, ending: Sequence[SeatEnding], duration: float | None = None
) -> MatchReport:
    if len(ending) != len(seats := _seats(match)):
        raise Refusal(
            "ending_lacks_seats",
            _("Say how it ended for each of the {count} players."),
            count=len(seats),
            field="claim",
        )
    participants = [
        {"player": seat.player.external_id, "team": seat.team, "result": end.result or None}
        | {"place": end.place, "score": end.score, "advantage": bool(seat.advantage)}
        for seat, end in zip(seats, ending, strict=True)
    ]
    result = {"id": match.external_id, "ended_at": report.ended_at, "duration": duration}
    return validated(
        MatchReport,
        result | {"score_text": report.score_text or None, "participants": participants},
    )


def finish_match(
    match: Match,
    report: PlayerReport,
    ending: Sequence[SeatEnding],
    status: Status,
    now: datetime,
    duration: float | None = None,
) -> None:
    """The match ended when the report says, however long the answer took."""
    result = _as_result(match, report, ending, duration)
    cause = Cause.RULING if status == Status.RESOLVED else Cause.RESULT
    store_results(format=match.format, reports=[result], now=now, cause=cause)
    report.status, report.decided_at = status, now
    report.save()


def dispute(report: PlayerReport, seat: int, objection: str, now: datetime) -> None:
    report.status, report.objection, report.objector_seat = Status.DISPUTED, objection, seat
    report.save()
    report.seats.update(has_news=False)
    report.seats.filter(seat=seat).update(has_answered=True)
    # An open match is cancelled, so that its players can queue again. Staff can still give it a
    # result. A match that stood at once keeps its result, so that no loser can undo it alone.
    cancel_matches(
        report.format.matches.filter(external_id=report.match), Cancellation.DISPUTED, now
    )
