"""Recorded matches as their players see them, on the Record and Play pages."""

from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import Q

from matchmaking.models import PlayerReport
from matchmaking.models.reports import STATUSES, Decision
from matchmaking.reporting.reports import DISPUTABLE_FOR
from matchmaking.reporting.wording import (
    awaited_in_words,
    ending_in_words,
    engine_seats,
    named_sides,
)
from pages.play.chosen_sides import sheet_query
from ratings.engine.sides import sides_of
from ratings.matches.reading import describe_fixtures
from ratings.matches.scores import score_text_for
from ratings.matches.wording import versus
from ratings.models import Format, Player
from ratings.models.fixtures import State

_MOST_SHOWN = 10


def recorded_matches(
    format: Format, player: Player | None, now: datetime, just: str = "", every: bool = False
) -> list[dict[str, Any]]:
    """The match `just` recorded, then those that await the player or are news to them.

    With `every`, the rest of their latest follow.
    """
    if not player:
        return []
    seats = player.fixture_seats.all()
    reports = PlayerReport.objects.filter(fixture__format=format).order_by("-pk")
    reports = reports.select_related("fixture")
    recorded = reports.filter(recorded_by__isnull=False).exclude(STATUSES["superseded"])
    # A pending report on a match from the queue is left out, since the lobby shows it.
    asks = Q(is_awaited=True, fixture__state=State.REPORTED)
    asks &= Q(fixture__report__recorded_by__isnull=False)
    asks |= Q(has_news=True, fixture__report__decision=Decision.STANDING)
    groups = [reports.filter(fixture__in=seats.filter(asks).values("fixture"))]
    if just:
        groups.insert(0, reports.filter(fixture__external_id=just).exclude(STATUSES["superseded"]))
    if every:
        # These are two queries, so that each reads only this player's rows.
        played = recorded.filter(fixture__in=seats.values("fixture"))
        kept = recorded.filter(recorded_by=player, seat=None)
        groups += [rows.filter(reported_at__gt=now - DISPUTABLE_FOR) for rows in (played, kept)]
    groups = [group.prefetch_related("fixture__seats__player") for group in groups]
    shown = list(dict.fromkeys(report for group in groups for report in group[:_MOST_SHOWN]))
    matches = describe_fixtures(format, [report.fixture for report in shown])
    return [
        summary_of(report) | _part_in(report, player, now) | {"match": match}
        for report, match in zip(shown, matches, strict=True)
    ]


def summary_of(report: PlayerReport) -> dict[str, Any]:
    seats = list(report.fixture.seats.all())
    endings = engine_seats(seats)
    # The score follows the ending, which names the best side first.
    finish = sorted(sides_of(endings), key=attrgetter("place"))
    scores = [seats[side.seats[0]].score for side in finish]
    points = "–".join("?" if score is None else f"{score:.15g}" for score in scores)
    return {
        "report": report,
        "title": versus([name for name, _ in named_sides(seats)]),
        "ending": ending_in_words(seats),
        "score": score_text_for(report.score_text, endings, finish[0])
        or (points if set(scores) != {None} else ""),
        "awaited": awaited_in_words(seats),
    }


def _part_in(report: PlayerReport, player: Player, now: datetime) -> dict[str, Any]:
    seats = list(report.fixture.seats.all())
    own = next((seat for seat in seats if seat.player == player), None)
    sides = [[seats[n].player for n in members] for _, members in named_sides(seats)]
    sides.sort(key=lambda side: player not in side)
    is_pending, is_reporter = (
        report.fixture.state == State.REPORTED,
        own and own.seat == report.seat,
    )
    stands = report.status == Decision.STANDING and now - report.reported_at < DISPUTABLE_FOR
    return {
        "own": own,
        "is_urgent": own and (own.has_news or (is_pending and own.is_awaited)),
        "may_take_back": is_pending and is_reporter and report.recorded_by_id,
        "may_dispute": own and (stands or (is_pending and not is_reporter)),
        "again": sheet_query(sides, len(sides[0])),
    }
