"""Players report their own match: one says how it ended, and the others agree or dispute.

It serves any open match, of any shape. A report stands once someone on each other side has agreed,
and so has anyone who is said to have left. One's own loss in a 1v1 needs nobody's agreement.

Each step first locks the match, so it cannot cross with another, a server's result or a cancel.
Call these functions outside any transaction.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import CallOff, PlayerReport
from matchmaking.reporting.endings import SeatEnding, ending_by_outcome
from matchmaking.reporting.steps import (
    agree,
    dispute,
    ending_of,
    file_report,
    finish_match,
    holding,
    report_of,
    sides_in,
)
from ratings.corrections.fixing import Fix, fix_match, start_before
from ratings.corrections.voiding import void_matches
from ratings.jobs.sweeps import isolated
from ratings.journal.audit import audit
from ratings.matches.opening import Cancellation, cancel_matches
from ratings.matches.reading import get_match
from ratings.messages.refusals import Conflict, Forbidden, Refusal
from ratings.models import Format, Match, Player

Status = PlayerReport.Status

MAX_OBJECTION_LENGTH = 500
#: How long a match that stood at once can be disputed.
DISPUTABLE_FOR = timedelta(days=7)


def check_members_report(format: Format) -> None:
    if format.rules.run_by != "members":
        raise Forbidden(
            "results_come_from_server", _("In this format, results come from the game's server.")
        )


def report_own_match(
    *,
    format: Format,
    match_id: str,
    player: Player,
    outcome: str | Sequence[SeatEnding],
    now: datetime,
    leavers: Collection[int] = (),
    ended_at: datetime | None = None,
    score_text: str = "",
) -> PlayerReport:
    """If someone else has reported already, this confirms or disputes what they said.

    The `outcome` is a whole ending, or one of `OUTCOMES` with the seats of any `leavers`.
    """
    check_members_report(format)
    check_not_banned(format.game_id, player.pk, player, now)
    with holding(format, match_id, now) as match:
        report: PlayerReport | None
        if match:
            match, seat = _open_seat(match, player)
            report = report_of(match)
        else:
            report, seat = _disputable_report(format, match_id, player, now)
        played = match or get_match(format, match_id)
        if isinstance(outcome, str):
            outcome = ending_by_outcome(sides_in(played), seat, outcome, leavers)
        if not report:
            return file_report(played, seat, outcome, ended_at or now, score_text, now)
        if ending_of(report) != list(outcome):
            if report.seat == seat:
                raise Conflict("already_reported", _("You have already reported this match."))
            dispute(report, seat, "Reported another result.", now)
        elif match:
            agree(match, report, seat, now)
        else:
            report.seats.filter(seat=seat).update(has_answered=True, has_news=False)
    return report


def confirm_report(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    with holding(format, match_id, now) as match:
        agree(*_awaiting_answer(match, player), now)


def dispute_report(
    *, format: Format, match_id: str, player: Player, objection: str, now: datetime
) -> None:
    if len(objection) > MAX_OBJECTION_LENGTH:
        raise Refusal(
            "objection_too_long",
            _("Say what happened in at most {most} characters of text."),
            most=MAX_OBJECTION_LENGTH,
            field="objection",
        )
    with holding(format, match_id, now) as match:
        if match:
            match, report, seat = _awaiting_answer(match, player)
        else:
            report, seat = _disputable_report(format, match_id, player, now)
        dispute(report, seat, objection.strip(), now)


def disputable_reports(format: Format, now: datetime) -> QuerySet[PlayerReport]:
    """Those that stood at once, and not too long ago."""
    standing = PlayerReport.objects.filter(format=format, status=Status.STANDING)
    return standing.filter(reported_at__gt=now - DISPUTABLE_FOR)


def call_off(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    """Ask to cancel the match without blame. That happens once someone on every side has asked."""
    with holding(format, match_id, now) as match:
        match, seat = _open_seat(match, player)
        CallOff.objects.get_or_create(format=format, match=match_id, seat=seat)
        willing = seats_calling_off(format, match_id)
        if all(willing.intersection(side) for side in sides_in(match)):
            cancel_matches(Match.objects.filter(pk=match.pk), Cancellation.CALLED_OFF, now)


def take_back(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    """Cancel a match that this player recorded, while it still waits for an answer."""
    with holding(format, match_id, now) as match:
        match, seat = _open_seat(match, player)
        if not ((report := report_of(match)) and report.recorded_by and report.seat == seat):
            raise Forbidden(
                "only_recorder_takes_back", _("Only whoever recorded a game can take it back.")
            )
        cancel_matches(Match.objects.filter(pk=match.pk), Cancellation.CALLED_OFF, now)


def seats_calling_off(format: Format, match_id: str) -> set[int]:
    return set(CallOff.objects.filter(format=format, match=match_id).values_list("seat", flat=True))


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
    """Give the match its `ending`, in the order of the seats, or with None leave it unrated."""
    format, match_id = report.format, report.match
    with holding(format, match_id, now) as match:
        report.refresh_from_db(from_queryset=PlayerReport.objects.select_for_update())
        if not (match or report.decided_at) or report.status != Status.DISPUTED:
            raise Conflict(
                "report_not_disputed",
                "This report is not in dispute, or its match has a result by now.",
            )
        played = match or get_match(format, match_id)
        if ending and ended_at:
            played.started_at = start_before(played, report.ended_at, ended_at)
            played.save(update_fields=["started_at"])
        reported = ending_of(report)
        if ending and [one._replace(score=None) for one in reported] == list(ending):
            ending = reported  # upheld, with its scores
        report.status, report.ended_at = Status.RESOLVED, ended_at or report.ended_at
        report.save()
        if not match:
            _overrule(played, report, ending, duration, actor=actor, reason=reason, now=now)
        elif ending:
            finish_match(match, report, ending, Status.RESOLVED, now, duration)
        report.seats.update(has_news=True)
        results = [one.result or one.place for one in ending] if ending else None
        details: dict[str, Any] = {"match": match_id, "results": results}
        if ended_at or duration is not None:
            details |= {"ended_at": report.ended_at.isoformat(), "duration": duration}
        audit("resolve dispute", actor=actor, reason=reason, now=now, format=format, **details)


def close_due_reports(now: datetime) -> None:
    """Let unanswered reports stand, and close those that a game's server has overtaken."""
    reports = PlayerReport.objects.select_related("format")
    for report in reports.filter(status=Status.PENDING, stands_at__lte=now):
        with isolated(report), holding(report.format, report.match, now) as match:
            if match and match.status == Match.Status.OPEN:
                report.seats.filter(is_awaited=True).update(has_news=True)
                finish_match(match, report, ending_of(report), Status.UNANSWERED, now)
    match_of = Match.objects.filter(format=OuterRef("format"), external_id=OuterRef("match"))
    finished = Exists(match_of.filter(status=Match.Status.FINISHED))
    undecided = reports.filter(status__in=[Status.PENDING, Status.DISPUTED], decided_at=None)
    for report in undecided.filter(finished):
        with transaction.atomic():
            if undecided.filter(pk=report.pk).update(status=Status.SUPERSEDED):
                report.seats.update(has_news=report.status == Status.DISPUTED)


def is_report_pending(game_id: int, before: datetime) -> bool:
    """Whether a match that ended before this time still waits for an answer."""
    pending = PlayerReport.objects.filter(status=Status.PENDING)
    return pending.filter(format__game=game_id, ended_at__lt=before).exists()


def _overrule(
    match: Match,
    report: PlayerReport,
    ending: Sequence[SeatEnding] | None,
    duration: float | None,
    **signed: Any,
) -> None:
    """Correct a match that stood at once."""
    report.decided_at = signed["now"] if ending else None  # a strike counts from the ruling
    report.save()
    if not ending:
        void_matches(format=report.format, match_ids=[match.pk], **signed)
        return
    if duration is None and match.started_at:
        duration = max(0, (report.ended_at - match.started_at).total_seconds())
    seats: dict[int, dict[str, Any]] = {
        seat: {"result": one.result, "place": one.place} for seat, one in enumerate(ending)
    }
    fix = Fix(ended_at=report.ended_at, duration=duration, seats=seats)
    fix_match(match=match, fix=fix, **signed)


def _disputable_report(
    format: Format, match_id: str, player: Player, now: datetime
) -> tuple[PlayerReport, int]:
    standing = disputable_reports(format, now).select_for_update()
    if not (report := standing.filter(match=match_id).first()):
        raise _no_longer_open()
    if not (own := report.seats.filter(player=player).first()):
        raise _did_not_play()
    return report, own.seat


def _open_seat(match: Match | None, player: Player) -> tuple[Match, int]:
    if not match or match.status != Match.Status.OPEN:
        raise _no_longer_open()
    for seat in match.participants.filter(player=player):
        return match, seat.seat
    raise _did_not_play()


def _awaiting_answer(match: Match | None, player: Player) -> tuple[Match, PlayerReport, int]:
    match, seat = _open_seat(match, player)
    if not (report := report_of(match)) or report.seat == seat:
        raise Conflict("no_report_to_answer", _("Your opponent has not reported this match."))
    return match, report, seat


def _no_longer_open() -> Conflict:
    return Conflict("match_not_open", _("This match is no longer open."))


def _did_not_play() -> Forbidden:
    return Forbidden("not_your_match", _("You did not play in this match."))
