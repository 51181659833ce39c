"""Players report their own match: one says how it ended, and the others agree or dispute.

It serves any open match, of any shape. A report stands once someone on each other side has agreed,
and so has anyone who is said to have left.

Each step first locks the match, so it cannot cross with another, a server's result or a cancel.
Call these functions outside any transaction.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import CallOff, PlayerReport, QueueSettings, ReportedSeat
from matchmaking.reporting.endings import Finish, Sides, ending_by_claim, sides_from
from ratings.audit import audit
from ratings.engine.moments import to_moment
from ratings.engine.vocabulary import Result
from ratings.errors import Conflict, Forbidden, Refusal, validated
from ratings.matches.opening import Cancellation, cancel_matches
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results, time_faults
from ratings.models import Cause, Format, Match, Participant, Player
from ratings.settling.settle import settle_if_quick
from ratings.sweeps import isolated

Status = PlayerReport.Status

MAX_OBJECTION_LENGTH = 500


def report_own_match(
    *,
    format: Format,
    match_id: str,
    player: Player,
    claim: str | Sequence[Finish],
    now: datetime,
    leavers: Collection[int] = (),
    ended_at: datetime | None = None,
    score_text: str = "",
) -> PlayerReport:
    """If someone else has reported already, this confirms or disputes what they said.

    The `claim` is a finish for each seat, or one of `CLAIMS` with the seats of any `leavers`.
    """
    if format.rules.run_by != "members":
        raise Forbidden("In this format, results come from the game's server.")
    check_not_banned(format.game_id, player.pk, player.name, now)
    with _holding(format, match_id, now) as match:
        match, seat = _open_seat(match, player)
        if isinstance(claim, str):
            claim = ending_by_claim(_sides(match), seat, claim, leavers)
        if not (report := _report_of(match)):
            return _file(match, seat, claim, ended_at or now, score_text, now)
        if _ending(report) == list(claim):
            _agree(match, report, seat, now)
        elif report.seat == seat:
            raise Conflict("You have already reported this match.")
        else:
            _dispute(match, report, seat, "Reported another result.", now)
    return report


def confirm_report(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    with _holding(format, match_id, now) as match:
        _agree(*_awaiting_answer(match, player), now)


def dispute_report(
    *, format: Format, match_id: str, player: Player, objection: str, now: datetime
) -> None:
    if len(objection) > MAX_OBJECTION_LENGTH or "\0" in objection:
        message = f"Say what happened in at most {MAX_OBJECTION_LENGTH} characters of text."
        raise Refusal(message, field="objection")
    with _holding(format, match_id, now) as match:
        _dispute(*_awaiting_answer(match, player), objection.strip(), now)


def call_off(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    """Ask to cancel the match without blame. That happens once someone on every side has asked."""
    with _holding(format, match_id, now) as match:
        match, seat = _open_seat(match, player)
        CallOff.objects.get_or_create(format=format, match=match_id, seat=seat)
        willing = seats_calling_off(format, match_id)
        if all(willing.intersection(side) for side in _sides(match)):
            cancel_matches(Match.objects.filter(pk=match.pk), Cancellation.CALLED_OFF, now)


def seats_calling_off(format: Format, match_id: str) -> set[int]:
    return set(CallOff.objects.filter(format=format, match=match_id).values_list("seat", flat=True))


def resolve_dispute(
    report: PlayerReport,
    *,
    ending: Sequence[Finish] | None,
    actor: str,
    reason: str,
    now: datetime,
    ended_at: datetime | None = None,
    duration: float | None = None,
) -> None:
    """Give the match its `ending`, in the order of the seats, or with None leave it cancelled."""
    format, match_id = report.format, report.match
    with _holding(format, match_id, now) as match:
        report.refresh_from_db()
        if not match or report.status != Status.DISPUTED:
            raise Conflict("This report is not in dispute, or its match has a result by now.")
        report.status, report.ended_at = Status.RESOLVED, ended_at or report.ended_at
        report.save()
        if ending:
            _finish(match, report, ending, Status.RESOLVED, now, duration)
        report.seats.update(has_news=True)
        results = [finish.result or finish.place for finish in ending] if ending else None
        details: dict[str, Any] = {"match": match_id, "results": results}
        if ended_at or duration is not None:
            details |= {"ended_at": report.ended_at.isoformat(), "duration": duration}
        audit("resolve dispute", actor=actor, reason=reason, now=now, format=format, **details)


def close_due_reports(now: datetime) -> None:
    """Let unanswered reports stand, and close those that a game's server has overtaken."""
    reports = PlayerReport.objects.select_related("format")
    for report in reports.filter(status=Status.PENDING, stands_at__lte=now):
        with isolated(report), _holding(report.format, report.match, now) as match:
            if match and match.status == Match.Status.OPEN:
                report.seats.filter(is_awaited=True).update(has_news=True)
                _finish(match, report, _ending(report), Status.UNANSWERED, now)
    match_of = Match.objects.filter(format=OuterRef("format"), external_id=OuterRef("match"))
    finished = Exists(match_of.filter(status=Match.Status.FINISHED))
    undecided = reports.filter(status__in=[Status.PENDING, Status.DISPUTED])
    for report in undecided.filter(finished):
        with transaction.atomic():
            if undecided.filter(pk=report.pk).update(status=Status.SUPERSEDED):
                report.seats.update(has_news=report.status == Status.DISPUTED)


def is_report_pending(game_id: int, before: datetime) -> bool:
    """Whether a match that ended before this time still waits for an answer."""
    pending = PlayerReport.objects.filter(status=Status.PENDING)
    return pending.filter(format__game=game_id, ended_at__lt=before).exists()


@contextmanager
def _holding(format: Format, match_id: str, now: datetime) -> Iterator[Match | None]:
    """Lock the match, if it has no result yet. Afterwards, rate any that it was given."""
    with transaction.atomic():
        unfinished = format.matches.select_for_update().filter(ended_at=None)
        yield None if "\0" in match_id else unfinished.filter(external_id=match_id).first()
    settle_if_quick(format, now)


def _open_seat(match: Match | None, player: Player) -> tuple[Match, int]:
    if not match or match.status != Match.Status.OPEN:
        raise Conflict("This match is no longer open.")
    for seat in match.participants.filter(player=player):
        return match, seat.seat
    raise Forbidden("You did not play in this match.")


def _seats(match: Match) -> list[Participant]:
    return list(match.participants.select_related("player").order_by("seat"))


def _sides(match: Match) -> Sides:
    return sides_from([seat.team for seat in _seats(match)])


def _report_of(match: Match) -> PlayerReport | None:
    return PlayerReport.objects.filter(format=match.format_id, match=match.external_id).first()


def _ending(report: PlayerReport) -> list[Finish]:
    return list(map(Finish._make, report.seats.values_list(*Finish._fields)))


def _awaiting_answer(match: Match | None, player: Player) -> tuple[Match, PlayerReport, int]:
    match, seat = _open_seat(match, player)
    if not (report := _report_of(match)) or report.seat == seat:
        raise Conflict("Your opponent has not reported this match.")
    return match, report, seat


def _file(
    match: Match,
    seat: int,
    ending: Sequence[Finish],
    ended_at: datetime,
    score_text: str,
    now: datetime,
) -> PlayerReport:
    wait = timedelta(seconds=QueueSettings.of(match.format).confirmation_seconds)
    report = PlayerReport(format=match.format, match=match.external_id, seat=seat)
    report.reported_at, report.stands_at = now, now + wait
    report.ended_at, report.score_text = ended_at, score_text
    # What could not be stored later is refused now.
    _as_result(match, report, ending)
    started = to_moment(match.started_at) if match.started_at else None
    for field, message in time_faults(started, to_moment(ended_at), to_moment(now)):
        raise Refusal(f"The end {message}.", field=field)
    report.save()
    side_of = {n: side for side, seats in enumerate(_sides(match)) for n in seats}
    ReportedSeat.objects.bulk_create(
        ReportedSeat(
            report=report,
            seat=n,
            player=participant.player,
            side=side_of[n],
            is_awaited=True,
            **ending[n]._asdict(),
        )
        for n, participant in enumerate(_seats(match))
    )
    _agree(match, report, seat, now)
    return report


def _agree(match: Match, report: PlayerReport, seat: int, now: datetime) -> None:
    stayed_beside = Q(side=report.seats.get(seat=seat).side) & ~Q(result=Result.ABANDONED.value)
    report.seats.filter(Q(seat=seat) | stayed_beside).update(is_awaited=False)
    if not report.seats.filter(is_awaited=True).exists():
        _finish(match, report, _ending(report), Status.CONFIRMED, now)


def _as_result(
    match: Match, report: PlayerReport, ending: Sequence[Finish], duration: float | None = None
) -> MatchReport:
    if len(ending) != len(seats := _seats(match)):
        raise Refusal(f"Say how it ended for each of the {len(seats)} players.", field="claim")
    participants = [
        {"player": seat.player.external_id, "team": seat.team, "result": finish.result or None}
        | {"place": finish.place, "score": finish.score, "advantage": bool(seat.advantage)}
        for seat, finish in zip(seats, ending, strict=True)
    ]
    result = {"id": match.external_id, "ended_at": report.ended_at, "duration": duration}
    return validated(
        MatchReport,
        result | {"score_text": report.score_text or None, "participants": participants},
    )


def _finish(
    match: Match,
    report: PlayerReport,
    ending: Sequence[Finish],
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


def _dispute(match: Match, report: PlayerReport, seat: int, objection: str, now: datetime) -> None:
    report.status, report.objection, report.objector_seat = Status.DISPUTED, objection, seat
    report.save()
    # Cancelled, so that all can play on while staff decide. It still takes a result.
    cancel_matches(Match.objects.filter(pk=match.pk), Cancellation.DISPUTED, now)
