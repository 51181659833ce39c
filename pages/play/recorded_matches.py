"""Recorded matches as their players see them, on the Record and Play pages."""

from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import Prefetch, Q

from matchmaking.models import PlayerReport
from matchmaking.models.reports import STATUSES, Decision
from matchmaking.reporting.repeats import Seen
from matchmaking.reporting.reports import DISPUTABLE_FOR, is_disputable
from matchmaking.reporting.steps import report_of
from matchmaking.reporting.wording import (
    awaited_in_words,
    named_sides,
)
from pages.layout.markup import number
from pages.play.chosen_sides import sheet_query
from ratings.engine.sides import sides_of
from ratings.matches.meetings import Meeting, as_endings, places_of
from ratings.matches.reading import describe_fixtures
from ratings.matches.scores import score_text_for
from ratings.matches.wording import ending_in_words, side_name, versus
from ratings.models import Format, Participant, Player
from ratings.models.fixtures import Origin, State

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
    reports = reports.select_related("fixture__match__format")
    recorded = reports.filter(recorded_by__isnull=False).exclude(STATUSES["superseded"])
    # A pending report on a match from the queue is left out, since the lobby shows it.
    asks = Q(is_awaited=True, fixture__state=State.REPORTED)
    asks &= Q(fixture__report__recorded_by__isnull=False) | Q(fixture__origin=Origin.TOURNAMENT)
    stands = Q(fixture__state=State.FINISHED, fixture__match__voided=False)
    asks |= Q(stands, has_news=True, fixture__report__decision=Decision.STANDING)
    groups = [reports.filter(fixture__in=seats.filter(asks).values("fixture"))]
    if just:
        groups.insert(0, reports.filter(fixture__external_id=just).exclude(STATUSES["superseded"]))
    if every:
        # These are two queries, so that each reads only this player's rows.
        played = recorded.filter(fixture__in=seats.values("fixture"))
        kept = recorded.filter(recorded_by=player, seat=None)
        groups += [rows.filter(reported_at__gt=now - DISPUTABLE_FOR) for rows in (played, kept)]
    stored = Participant.objects.select_related("player").order_by("seat")
    related = "fixture__seats__player", Prefetch("fixture__match__participants", stored)
    groups = [group.prefetch_related(*related) for group in groups]
    shown = list(dict.fromkeys(report for group in groups for report in group[:_MOST_SHOWN]))
    matches = describe_fixtures(format, [report.fixture for report in shown])
    seen = Seen.so_far() if shown else None
    return [
        summary_of(_meeting_of(report)) | _part_in(report, player, seen, now) | {"match": match}
        for report, match in zip(shown, matches, strict=True)
    ]


def _meeting_of(report: PlayerReport) -> Meeting:
    fixture, match = report.fixture, report.fixture.match
    seats = match.participants.all() if match else fixture.seats.all()
    return Meeting(fixture.external_id, (match or report).ended_at, [*seats], match, fixture)


def summary_of(meeting: Meeting) -> dict[str, Any]:
    """The result as it stands. Its reporter is named only while that is still what they said."""
    seats, endings = meeting.seats, meeting.endings
    report = meeting.fixture and report_of(meeting.fixture)
    said = list(report.fixture.seats.all()) if report else []
    reported = places_of([seat.player_id for seat in said], as_endings(said))
    is_as_reported = reported == places_of(meeting.players, endings)
    names, sides = [seat.player.name for seat in seats], sides_of(endings)
    # The score follows the ending, which names the best side first.
    finish = sorted(sides, key=attrgetter("place"))
    scores = [seats[side.seats[0]].score for side in finish]
    points = "–".join("?" if score is None else number(score) for score in scores)
    source = meeting.match or report
    return {
        "meeting": meeting,
        "report": report,
        "reporter": report.reporter if report and is_as_reported else None,
        "title": versus([side_name(names[n] for n in side.seats) for side in sides]),
        "ending": ending_in_words(names, endings) if source else "",
        "score": score_text_for((source and source.score_text) or "", endings, finish[0])
        or (points if set(scores) != {None} else ""),
        "awaited": awaited_in_words(said),
    }


def _part_in(
    report: PlayerReport, player: Player, seen: Seen | None, now: datetime
) -> dict[str, Any]:
    seats, match = list(report.fixture.seats.all()), report.fixture.match
    own = next((seat for seat in seats if seat.player == player), None)
    sides = [[seats[n].player for n in members] for _, members in named_sides(seats)]
    sides.sort(key=lambda side: player not in side)
    is_pending = report.fixture.state == State.REPORTED
    is_reporter = own and own.seat == report.seat
    stands = match and is_disputable(match, now)
    return {
        "own": own,
        "is_urgent": own and (own.has_news or (is_pending and own.is_awaited)),
        "may_take_back": is_pending and is_reporter and report.recorded_by_id,
        "may_dispute": own and (stands or (is_pending and not is_reporter)),
        "again": f"{sheet_query(sides, list(map(len, sides)))}&again={seen}",
    }
