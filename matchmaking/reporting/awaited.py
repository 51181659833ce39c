"""Results that players have reported but that are not yet in the log. An import skips these."""

from matchmaking.models import PlayerReport
from ratings.engine.moments import to_moment
from ratings.engine.sides import Seat
from ratings.importing.twins import Known
from ratings.models import Format
from ratings.models.fixtures import State


def list_awaited_results(format: Format) -> list[Known]:
    undecided = PlayerReport.objects.filter(
        fixture__format=format, fixture__state__in=[State.REPORTED, State.DISPUTED]
    )
    reports = undecided.select_related("fixture").prefetch_related("fixture__seats")
    # A result that stood at once stays in the log while it is disputed.
    return [_as_known(report) for report in reports if not report.fixture.match_id]


def _as_known(report: PlayerReport) -> Known:
    seats = report.fixture.seats.all()
    return Known(
        report.fixture.external_id,
        to_moment(report.ended_at),
        tuple(seat.player_id for seat in seats),
        tuple(Seat(seat.result, team=str(seat.side), place=seat.place) for seat in seats),
    )
