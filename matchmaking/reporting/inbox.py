"""What awaits a player, for every page to show."""

from datetime import datetime
from typing import Literal, NamedTuple

from django.db.models import Exists, OuterRef, Q

from matchmaking.models import PlayerReport, ReportedSeat, Ticket
from ratings.models import Format, Match, Player

Status = PlayerReport.Status


class Item(NamedTuple):
    """A ready check or a report to answer, or news of a report that others decided."""

    kind: Literal["ready_check", "report", "decision"]
    format: Format
    due_at: datetime | None = None
    report: PlayerReport | None = None


def awaiting(player: Player, now: datetime) -> list[Item]:
    """The most urgent first. With nothing, which is usual, it costs one query."""
    asked = Ticket.objects.proposed().filter(player=player, answer="", accept_by__gt=now)
    still_open = Match.objects.filter(
        format=OuterRef("report__format"),
        external_id=OuterRef("report__match"),
        status=Match.Status.OPEN,
    )
    unanswered = Q(Exists(still_open), is_awaited=True, report__status=Status.PENDING)
    seats = ReportedSeat.objects.filter(unanswered | Q(has_news=True), player=player)
    if not asked.values("player").union(seats.order_by().values("player"), all=True).exists():
        return []
    items = [
        Item("ready_check", t.format, t.accept_by) for t in asked.select_related("format__game")
    ]
    for seat in seats.select_related("report__format__game").order_by("has_news", "report"):
        report = seat.report
        if seat.has_news:
            items.append(Item("decision", report.format, None, report))
        else:
            items.append(Item("report", report.format, report.stands_at, report))
    return items


def dismiss_news(*, format: Format, match_id: str, player: Player) -> None:
    if "\0" not in match_id:
        reports = PlayerReport.objects.filter(format=format, match=match_id)
        ReportedSeat.objects.filter(player=player, report__in=reports).update(has_news=False)
