"""Reports when something else finishes their fixture or changes its players."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.dispatch import receiver

from matchmaking.models import PlayerReport
from matchmaking.models.reports import Decision
from matchmaking.reporting.steps import report_of
from ratings.fixtures.signals import (
    players_reseated,
    reported_ends_wanted,
)
from ratings.fixtures.states import move_one
from ratings.models.fixtures import Fixture, FixtureQuerySet, State


@receiver(players_reseated)
def reseat_report(fixture: Fixture, former: Mapping[int, int], now: datetime, **_: Any) -> None:
    """The new player may answer the report, and inherits nothing that the old player said."""
    if not (report := report_of(fixture)):
        return
    if report.seat is not None and report.seat in former:
        report.recorded_by_id, report.seat = former[report.seat], None
    if fixture.state == State.DISPUTED and report.objector_seat in former:
        report.decision = Decision.RESOLVED
        move_one(fixture, State.FINISHED, now=now)
    if report.objector_seat in former:
        report.objector_seat = None
    report.save()
    fixture.seats.filter(seat__in=list(former)).update(has_answered=False, has_news=True)


@receiver(reported_ends_wanted)
def list_reported_ends(fixtures: FixtureQuerySet, **_: Any) -> dict[int, datetime]:
    reports = PlayerReport.objects.filter(fixture__in=fixtures)
    return dict(reports.values_list("fixture", "ended_at"))
