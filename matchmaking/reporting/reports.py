"""Players report their own match: one says how it ended, and the others agree or dispute.

It serves any open fixture. A report stands once someone on each other side has agreed,
and so has anyone who is said to have left. One's own loss in a 1v1 needs nobody's agreement.

Each step first locks the fixture, so it cannot cross with another, a server's result or a cancel.
Call these functions outside any transaction.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import PlayerReport
from matchmaking.models.reports import Decision
from matchmaking.reporting.endings import SeatEnding, ending_by_outcome, without_scores
from matchmaking.reporting.steps import (
    agree,
    dispute,
    ending_of,
    file_report,
    holding,
    let_stand,
    report_for_match,
    report_of,
    sides_in,
    stored_ending,
)
from matchmaking.reporting.wording import other_result, seat_names
from ratings.engine.sides import Seat
from ratings.fixtures.opening import fixture_for
from ratings.fixtures.states import move_one, no_longer_open
from ratings.jobs.sweeps import isolated
from ratings.messages.refusals import Conflict, Forbidden, Refusal
from ratings.models import Format, Match, Player
from ratings.models.fixtures import Cancellation, Fixture, Origin, State

MAX_OBJECTION_LENGTH = 500
#: How long a result can be disputed.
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
    with holding(format, match_id, now) as held:
        fixture, seat = _answerable_seat(held, player, now)
        if isinstance(outcome, str):
            outcome = ending_by_outcome(sides_in(fixture), seat, outcome, leavers)
        if fixture.match:
            report, known = report_for_match(fixture, fixture.match, now), stored_ending(fixture)
        elif pending := report_of(fixture):
            report, known = pending, ending_of(pending)
        else:
            return file_report(fixture, seat, outcome, ended_at or now, score_text, now)
        if without_scores(known) != without_scores(outcome):
            if report.seat == seat:
                raise Conflict("already_reported", _("You have already reported this match."))
            dispute(report, seat, _objection_for(fixture, outcome), now)
        elif fixture.is_open:
            agree(report, seat, now)
        else:
            fixture.seats.filter(seat=seat).update(has_answered=True, has_news=False)
    return report


def _objection_for(fixture: Fixture, ending: Sequence[SeatEnding]) -> str:
    roster = list(fixture.seats.select_related("player"))
    pairs = zip(roster, ending, strict=False)
    seats = [Seat(end.result, team=str(seat.side), place=end.place) for seat, end in pairs]
    return other_result(seat_names(roster)[: len(seats)], seats)[:MAX_OBJECTION_LENGTH]


def confirm_report(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    with holding(format, match_id, now) as held:
        fixture, seat = _open_seat(held, player)
        agree(_report_to_answer(fixture, seat), seat, now)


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
    with holding(format, match_id, now) as held:
        match = format.matches.filter(external_id=match_id).first()
        if match and not held and is_disputable(match, now):
            held = fixture_for(match, now)
        fixture, seat = _answerable_seat(held, player, now)
        report = (
            report_for_match(fixture, match, now) if match else _report_to_answer(fixture, seat)
        )
        dispute(report, seat, objection.strip(), now)


def is_disputable(match: Match, now: datetime) -> bool:
    """Any result is, for a week, where members run the games. A ruling on it is the last word."""
    if match.voided or match.format.rules.run_by != "members":
        return False
    if not (fixture := getattr(match, "fixture", None)):
        return now - match.ended_at < DISPUTABLE_FOR
    report = report_of(fixture)
    is_ruled = report and report.decision == Decision.RESOLVED and report.objector_seat is not None
    if fixture.state != State.FINISHED or is_ruled:
        return False
    since = match.ended_at if fixture.origin == Origin.LOG else fixture.changed_at
    return now - since < DISPUTABLE_FOR


def call_off(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    """Ask to cancel an unreported match. That happens once someone on every side has asked."""
    with holding(format, match_id, now) as held:
        fixture, seat = _open_seat(held, player)
        if fixture.state == State.REPORTED:
            raise Conflict(
                "reported_match_stays",
                _("This match has been reported, so it cannot be called off."),
            )
        fixture.seats.filter(seat=seat).update(calls_off=True)
        seats = fixture.seats.all()
        if {one.side for one in seats if one.calls_off} == {one.side for one in seats}:
            move_one(fixture, State.CANCELLED, why=Cancellation.CALLED_OFF, now=now)


def take_back(*, format: Format, match_id: str, player: Player, now: datetime) -> None:
    """Cancel a match that this player recorded, while it still waits for an answer."""
    with holding(format, match_id, now) as held:
        fixture, seat = _open_seat(held, player)
        if not ((report := report_of(fixture)) and report.recorded_by and report.seat == seat):
            raise Forbidden(
                "only_recorder_takes_back", _("Only whoever recorded a game can take it back.")
            )
        move_one(fixture, State.CANCELLED, why=Cancellation.CALLED_OFF, now=now)


def close_due_reports(now: datetime) -> None:
    """Let unanswered reports stand."""
    due = Fixture.objects.filter(state=State.REPORTED, report__stands_at__lte=now)
    for found in due.select_related("format").order_by("pk"):
        with isolated(found), holding(found.format, found.external_id, now) as fixture:
            if fixture and fixture.state == State.REPORTED:
                let_stand(fixture.report, Decision.UNANSWERED, now)


def is_report_pending(game_id: int, before: datetime) -> bool:
    """Whether a match that ended before this time still waits for an answer."""
    pending = Fixture.objects.filter(state=State.REPORTED, format__game=game_id)
    return pending.filter(report__ended_at__lt=before).exists()


def _open_seat(fixture: Fixture | None, player: Player) -> tuple[Fixture, int]:
    if not fixture or not fixture.is_open:
        raise no_longer_open()
    return fixture, _seat_of(fixture, player)


def _answerable_seat(fixture: Fixture | None, player: Player, now: datetime) -> tuple[Fixture, int]:
    """The player's seat in a fixture that is open, or whose result can still be disputed."""
    if fixture and fixture.match and is_disputable(fixture.match, now):
        return fixture, _seat_of(fixture, player)
    return _open_seat(fixture, player)


def _seat_of(fixture: Fixture, player: Player) -> int:
    if not (own := fixture.seats.filter(player=player).first()):
        raise Forbidden("not_your_match", _("You did not play in this match."))
    return own.seat


def _report_to_answer(fixture: Fixture, seat: int) -> PlayerReport:
    """Nobody answers their own report while it is pending."""
    if not (report := report_of(fixture)) or report.seat == seat:
        raise Conflict("no_report_to_answer", _("Your opponent has not reported this match."))
    return report
