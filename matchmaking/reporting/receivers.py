"""Reports when staff put another player in a match's seat."""

from collections.abc import Mapping
from typing import Any

from django.dispatch import receiver

from matchmaking.models import PlayerReport
from ratings.journal.signals import players_replaced
from ratings.models import Match

Status = PlayerReport.Status


@receiver(players_replaced)
def reseat_report(match: Match, players: Mapping[int, int], **_: Any) -> None:
    """The new player may answer the report, and inherits nothing that the old player said."""
    reports = PlayerReport.objects.filter(format=match.format_id, match=match.external_id)
    if not (report := reports.select_for_update().first()):
        return
    if report.seat in players:
        report.recorded_by, report.seat = report.reporter, None
    if report.status == Status.DISPUTED and report.objector_seat in players:
        report.status = Status.RESOLVED
    report.save()
    for seat, player_id in players.items():
        report.seats.filter(seat=seat).update(
            player=player_id, has_answered=False, has_news=report.status == Status.STANDING
        )
