"""Results that players have reported but that are not yet in the log. An import skips these."""

from django.db.models import Exists, OuterRef

from matchmaking.models import PlayerReport
from ratings.engine.moments import to_moment
from ratings.engine.sides import Seat
from ratings.importing.twins import Known
from ratings.models import Format, Match

Status = PlayerReport.Status


def list_awaited_results(format: Format) -> list[Known]:
    # A result that stood at once stays in the log while it is disputed.
    logged = format.matches.filter(external_id=OuterRef("match"), status=Match.Status.FINISHED)
    reports = PlayerReport.objects.filter(
        ~Exists(logged), format=format, status__in=[Status.PENDING, Status.DISPUTED]
    )
    return [_as_known(report) for report in reports.prefetch_related("seats")]


def _as_known(report: PlayerReport) -> Known:
    seats = report.seats.all()
    return Known(
        report.match,
        to_moment(report.ended_at),
        tuple(seat.player_id for seat in seats),
        tuple(Seat(seat.result, team=str(seat.side), place=seat.place) for seat in seats),
    )
