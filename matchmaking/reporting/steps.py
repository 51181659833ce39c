"""The steps in a report's life, each taken while `holding` its fixture."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from matchmaking.models import PlayerReport, QueueSettings
from matchmaking.models.reports import Decision
from matchmaking.reporting.endings import SeatEnding, Sides, concedes, sides_from
from ratings.engine.moments import to_moment
from ratings.engine.vocabulary import Result
from ratings.fixtures.following import seats_in_match
from ratings.fixtures.states import move_one
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results, time_faults
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated
from ratings.models import Format, Match, Participant, Player
from ratings.models.fixtures import Fixture, FixtureSeat, State
from ratings.settling.settle import settle_if_quick


@contextmanager
def holding(format: Format, match_id: str, now: datetime) -> Iterator[Fixture | None]:
    """Lock the fixture with this ID, if there is one. Afterwards, rate any result it was given."""
    with transaction.atomic():
        # Players, then any match, then the fixture: the order of a merge, a ban and a fix.
        roster = FixtureSeat.objects.filter(fixture__format=format, fixture__external_id=match_id)
        hold_players(roster.values_list("player", flat=True))
        format.matches.select_for_update(no_key=True).filter(external_id=match_id).first()
        yield format.fixtures.filter(external_id=match_id).locked().first()
    settle_if_quick(format, now)


def hold_players(keys: Iterable[int]) -> None:
    """Wait for any merge, ban or erasure of these players, and hold back the next."""
    players = Player.objects.filter(pk__among=list(keys))
    list(players.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def sides_in(fixture: Fixture) -> Sides:
    return sides_from([seat.team for seat in fixture.seats.all()])


def report_of(fixture: Fixture) -> PlayerReport | None:
    return getattr(fixture, "report", None)


def ending_of(report: PlayerReport) -> list[SeatEnding]:
    return list(map(SeatEnding._make, report.fixture.seats.values_list(*SeatEnding._fields)))


def stored_ending(fixture: Fixture) -> list[SeatEnding]:
    """How its match ended, with any correction, in the order of the roster."""
    stored = list(Participant.objects.filter(match=fixture.match_id).order_by("seat"))
    in_match = seats_in_match(fixture, [seat.player_id for seat in stored]).values()
    return [SeatEnding(stored[n].result, stored[n].place, stored[n].score) for n in in_match]


def report_for_match(fixture: Fixture, match: Match, now: datetime) -> PlayerReport:
    """A dispute is kept on a report. One is made, in nobody's name, for a result that had none."""
    if report := report_of(fixture):
        return report
    for seat, end in enumerate(stored_ending(fixture)):
        fixture.seats.filter(seat=seat).update(**end._asdict())
    return PlayerReport.objects.create(
        fixture=fixture, reported_at=now, stands_at=now, ended_at=match.ended_at
    )


def file_report(
    fixture: Fixture,
    seat: int | None,
    ending: Sequence[SeatEnding],
    ended_at: datetime,
    score_text: str,
    now: datetime,
    recorded_by: Player | None = None,
    stands_at_once: bool = False,
) -> PlayerReport:
    """Store a new report. A scorekeeper's, which has no `seat`, or a concession stands at once."""
    wait = timedelta(seconds=QueueSettings.of(fixture.format).confirmation_seconds)
    report = PlayerReport(fixture=fixture, seat=seat)
    report.reported_at, report.stands_at, report.recorded_by = now, now + wait, recorded_by
    report.ended_at, report.score_text = ended_at, score_text
    # Validate the result now, while its reporter can still put it right.
    as_result(report, ending)
    _check_end(fixture, ended_at, now)
    report.save()
    move_one(fixture, State.REPORTED, now=now)
    for n, end in enumerate(ending):
        fixture.seats.filter(seat=n).update(
            is_awaited=True,
            has_answered=n == seat,
            has_news=n != seat,
            calls_off=False,
            **end._asdict(),
        )
    if seat is None or stands_at_once or concedes(ending, seat):
        fixture.seats.update(is_awaited=False)
        let_stand(report, Decision.STANDING, now)
    else:
        agree(report, seat, now)
    return report


def _check_end(fixture: Fixture, ended_at: datetime, now: datetime) -> None:
    started = to_moment(fixture.started_at) if fixture.started_at else None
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


def agree(report: PlayerReport, seat: int, now: datetime) -> None:
    seats = report.fixture.seats
    seats.filter(seat=seat).update(has_answered=True)
    stayed_beside = Q(side=seats.get(seat=seat).side) & ~Q(result=Result.ABANDONED.value)
    seats.filter(Q(seat=seat) | stayed_beside).update(is_awaited=False)
    if not seats.filter(is_awaited=True).exists():
        let_stand(report, Decision.CONFIRMED, now)


def as_result(
    report: PlayerReport, ending: Sequence[SeatEnding], duration: float | None = None
) -> MatchReport:
    """The report with this ending, validated as a server's result would be."""
    if len(ending) != len(seats := list(report.fixture.seats.select_related("player"))):
        raise Refusal(
            "ending_lacks_seats",
            _("Say how it ended for each of the {count} players."),
            count=len(seats),
            field="claim",
        )
    participants = [
        {"player": seat.player.external_id, "team": seat.team, "result": end.result or None}
        | {"place": end.place, "score": end.score, "advantage": bool(seat.advantage)}
        | {"substitute": bool(seat.substitute), "part": seat.part}
        for seat, end in zip(seats, ending, strict=True)
    ]
    result = {"id": report.fixture.external_id, "ended_at": report.ended_at, "duration": duration}
    return validated(
        MatchReport,
        result | {"score_text": report.score_text or None, "participants": participants},
    )


def let_stand(report: PlayerReport, decision: Decision, now: datetime) -> None:
    """Store the report as the result. It ended when the report says, however late the answer."""
    report.decision, report.decided_at = decision, now
    report.save()
    result = as_result(report, ending_of(report))
    store_results(format=report.fixture.format, reports=[result], now=now)
    report.fixture.refresh_from_db(fields=["state", "changed_at", "match"])


def dispute(report: PlayerReport, seat: int, objection: str, now: datetime) -> None:
    """Its players can queue again. A result that it has stays, so no loser can undo it alone."""
    report.objection, report.objector_seat = objection, seat
    report.save()
    report.fixture.seats.update(has_news=False)
    report.fixture.seats.filter(seat=seat).update(has_answered=True)
    move_one(report.fixture, State.DISPUTED, now=now)
