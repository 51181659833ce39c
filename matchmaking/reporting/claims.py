"""Players report their own queue match: one says how it ended, and the other agrees or disputes.

Each step first locks the match, so it cannot cross with another, a server's result or a cancel.
Call these functions outside any transaction.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from matchmaking.models import PlayerReport, QueueSettings
from ratings.audit import audit
from ratings.engine.vocabulary import Result
from ratings.errors import Conflict, Forbidden, Refusal
from ratings.matches.opening import cancel_matches
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.models import Cause, Format, Match, Player
from ratings.settling.settle import settle_if_quick
from ratings.sweeps import isolated

Status = PlayerReport.Status

MAX_OBJECTION_LENGTH = 500
#: What a player can say, as their own result and their opponent's.
CLAIMS = {
    "won": (Result.WIN, Result.LOSS),
    "lost": (Result.LOSS, Result.WIN),
    "drew": (Result.DRAW, Result.DRAW),
    "opponent_left": (Result.WIN, Result.ABANDONED),
}


def report_own_match(
    *, format: Format, match_id: str, player: Player, claim: str, now: datetime
) -> PlayerReport:
    """If the opponent has reported already, this confirms or disputes what they said."""
    settings = QueueSettings.of(format)
    if not settings.player_reporting:
        raise Forbidden("In this format, results come from the game's server.")
    if claim not in CLAIMS:
        raise Refusal(f"Say how the match ended: {', '.join(CLAIMS)}.", field="claim")
    own, opponents = CLAIMS[claim]
    with _holding(format, match_id, now) as match:
        match, seat = _open_seat(match, player)
        report, _ = PlayerReport.objects.get_or_create(
            format=format,
            match=match_id,
            defaults={
                "seat": seat,
                "own_result": own,
                "opponent_result": opponents,
                "reported_at": now,
                "stands_at": now + timedelta(seconds=settings.confirmation_seconds),
            },
        )
        if report.seat == seat:
            if (report.own_result, report.opponent_result) != (own, opponents):
                raise Conflict("You have already reported this match.")
        elif (report.opponent_result, report.own_result) == (own, opponents):
            _finish(match, report, report.results, Status.CONFIRMED, now)
        else:
            _dispute(match, report, f"Reported “{claim.replace('_', ' ')}” instead.")
    return report


def confirm_report(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    with _holding(format, match_id, now) as match:
        match, report = _awaiting_answer(match, player)
        _finish(match, report, report.results, Status.CONFIRMED, now)


def dispute_report(
    *, format: Format, match_id: str, player: Player, objection: str, now: datetime
) -> None:
    if len(objection) > MAX_OBJECTION_LENGTH or "\0" in objection:
        message = f"Say what happened in at most {MAX_OBJECTION_LENGTH} characters of text."
        raise Refusal(message, field="objection")
    with _holding(format, match_id, now) as match:
        _dispute(*_awaiting_answer(match, player), objection.strip())


def resolve_dispute(
    report: PlayerReport, *, results: Sequence[str] | None, actor: str, reason: str, now: datetime
) -> None:
    """Give the match its `results`, in the order of the seats, or with None leave it cancelled."""
    format, match_id = report.format, report.match
    with _holding(format, match_id, now) as match:
        report.refresh_from_db()
        if not match or report.status != Status.DISPUTED:
            raise Conflict("This report is not in dispute, or its match has a result by now.")
        if results:
            _finish(match, report, results, Status.RESOLVED, now)
        else:
            _close(report, Status.RESOLVED)
        details: dict[str, Any] = {"match": match_id, "results": results}
        audit("resolve dispute", actor=actor, reason=reason, now=now, format=format, **details)


def close_due_reports(now: datetime) -> None:
    """Let unanswered reports stand, and close the disputes that a game's server has settled."""
    reports = PlayerReport.objects.select_related("format")
    for report in reports.filter(status=Status.PENDING, stands_at__lte=now):
        with isolated(report), _holding(report.format, report.match, now) as match:
            if match and match.status == Match.Status.OPEN:
                _finish(match, report, report.results, Status.UNANSWERED, now)
            else:
                reports.filter(pk=report.pk, status=Status.PENDING).update(status=Status.SUPERSEDED)
    for report in (disputed := reports.filter(status=Status.DISPUTED)):
        finished = report.format.matches.filter(status=Match.Status.FINISHED)
        if finished.filter(external_id=report.match).exists():
            disputed.filter(pk=report.pk).update(status=Status.SUPERSEDED)


@contextmanager
def _holding(format: Format, match_id: str, now: datetime) -> Iterator[Match | None]:
    """Lock the match, if it has no result yet. Afterwards, rate any that it was given."""
    with transaction.atomic():
        unfinished = format.matches.select_for_update().filter(ended_at=None)
        yield None if "\0" in match_id else unfinished.filter(external_id=match_id).first()
    settle_if_quick(format, now)


def is_report_pending(game_id: int, before: datetime) -> bool:
    """Whether a match that ended before this time still waits for the opponent's answer."""
    pending = PlayerReport.objects.filter(status=Status.PENDING)
    return pending.filter(format__game=game_id, reported_at__lt=before).exists()


def _open_seat(match: Match | None, player: Player) -> tuple[Match, int]:
    if not match or match.status != Match.Status.OPEN:
        raise Conflict("This match is no longer open.")
    for seat in match.participants.filter(player=player):
        return match, seat.seat
    raise Forbidden("You did not play in this match.")


def _awaiting_answer(match: Match | None, player: Player) -> tuple[Match, PlayerReport]:
    match, seat = _open_seat(match, player)
    reports = PlayerReport.objects.filter(format=match.format_id, match=match.external_id)
    for report in reports.exclude(seat=seat):
        return match, report
    raise Conflict("Your opponent has not reported this match.")


def _finish(
    match: Match, report: PlayerReport, results: Sequence[str], status: Status, now: datetime
) -> None:
    """The match ended when it was reported, however long the answer took."""
    players = match.participants.order_by("seat").values_list("player__external_id", flat=True)
    sides = [{"player": id, "result": result} for id, result in zip(players, results, strict=True)]
    result = {"id": match.external_id, "ended_at": report.reported_at, "participants": sides}
    cause = Cause.RULING if status == Status.RESOLVED else Cause.RESULT
    store_results(
        format=match.format, reports=[MatchReport.model_validate(result)], now=now, cause=cause
    )
    _close(report, status)


def _dispute(match: Match, report: PlayerReport, objection: str) -> None:
    # Cancelled, so that both can play on while staff decide. It still takes a result.
    cancel_matches(Match.objects.filter(pk=match.pk))
    report.objection = objection
    _close(report, Status.DISPUTED)


def _close(report: PlayerReport, status: Status) -> None:
    report.status = status
    report.save()
