"""Give a fixture to each match that has no result, or that a report or a ticket refers to.

A fixture takes its match's key, so that the cursors of `open-matches` and admin's links hold.
"""

from collections import Counter, defaultdict
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import migrations
from django.db.models import Exists, Max, OuterRef, Subquery
from django.utils import timezone

AT_ONCE = 500
SHARED = ("id", "format_id", "external_id", "kind", "started_at", "pool", "region")
REPORTED = ("result", "place", "score", "is_awaited", "has_answered", "has_news")


def carry_over(apps: Any, schema_editor: Any) -> None:
    fixtures, matches = (apps.get_model("ratings", n).objects for n in ("Fixture", "Match"))
    reports, tickets = (apps.get_model("matchmaking", n).objects for n in ("PlayerReport", "Ticket"))
    reasons = _reasons_for_cancelling(apps)
    keys = iter(sorted(_keys_of_matches(matches, reports, tickets)))
    while some := list(islice(keys, AT_ONCE)):
        _carry_over_matches(apps, list(matches.filter(pk__in=some)), reasons)
    with schema_editor.connection.cursor() as cursor:
        for sql in schema_editor.connection.ops.sequence_reset_sql(no_style(), [fixtures.model]):
            cursor.execute(sql)

    same = fixtures.filter(format=OuterRef("format"), external_id=OuterRef("match"))
    for report in reports.filter(~Exists(same)):
        _carry_over_report_of_removed_match(apps, report)
    for rows in reports.all(), tickets.exclude(match=""):
        rows.update(fixture=Subquery(same.values("pk")))
    for decision in "confirmed", "standing", "unanswered", "resolved":
        reports.filter(status=decision).update(decision=decision)
    reports.filter(status="disputed", decided_at__isnull=False).update(decision="standing")

    unplayed = fixtures.filter(match=None).values("pk")
    for model, column in ("Participant", "match__in"), ("Match", "pk__in"):
        rows = apps.get_model("ratings", model).objects.filter(**{column: unplayed})
        rows.filter(ended_at=None)._raw_delete(rows.db)


def _keys_of_matches(matches: Any, reports: Any, tickets: Any) -> set[int]:
    keys = set(matches.filter(ended_at=None).values_list("pk", flat=True))
    same = matches.filter(format=OuterRef("format"), external_id=OuterRef("match"))
    for rows in reports.all(), tickets.exclude(match=""):
        keys.update(rows.values_list(Subquery(same.values("pk")), flat=True))
    # With the queue's latest match among them, new keys are above every cursor that a server holds.
    keys.add(matches.filter(started_at__isnull=False).aggregate(key=Max("pk"))["key"])
    return keys - {None}


def _reasons_for_cancelling(apps: Any) -> dict[tuple[int, str], str]:
    events = apps.get_model("ratings", "Event").objects.filter(type="match.cancelled")
    rows = events.values_list("format", "match", "data").iterator()
    return {(format_id, match): (data or {}).get("reason") for format_id, match, data in rows}


def _carry_over_matches(apps: Any, matches: list[Any], reasons: dict[tuple[int, str], str]) -> None:
    fixture_model, seat_model = (apps.get_model("ratings", n) for n in ("Fixture", "FixtureSeat"))
    theirs = {"match__in": [match.external_id for match in matches]}
    found = apps.get_model("matchmaking", "PlayerReport").objects.filter(**theirs)
    reports = {(one.format_id, one.match): one for one in found.prefetch_related("seats")}
    asked = apps.get_model("matchmaking", "CallOff").objects.filter(**theirs)
    call_offs = set(asked.values_list("format", "match", "seat"))
    played = defaultdict(list)
    participants = apps.get_model("ratings", "Participant").objects.order_by("seat")
    for participant in participants.filter(match__in=matches):
        played[participant.match_id].append(participant)

    fixtures, seats = [], []
    for match in matches:
        name = (match.format_id, match.external_id)
        report = reports.get(name)
        state = _state_of(match, report)
        fixtures.append(
            fixture_model(
                **{field: getattr(match, field) for field in SHARED},
                origin="member" if match.kind == "custom" else "queue",
                state=state,
                cancellation=reasons.get(name) if state == "cancelled" else None,
                changed_at=match.ended_at or match.started_at or timezone.now(),
                match_id=match.pk if match.ended_at else None,
            )
        )
        advantaged = {one.player_id for one in played[match.pk] if one.advantage}
        for seat in _reported_roster(report) if report else _roster(played[match.pk]):
            if report and report.status == "disputed" and state == "finished":
                seat["has_news"] = True  # A server has settled it, and nobody has been told yet.
            seat["calls_off"] = (*name, seat["seat"]) in call_offs
            seat["advantage"] = seat["player_id"] in advantaged or None
            seats.append(seat_model(fixture_id=match.pk, **seat))
    fixture_model.objects.bulk_create(fixtures)
    seat_model.objects.bulk_create(seats)


def _state_of(match: Any, report: Any) -> str:
    if report and report.status == "disputed" and (report.decided_at or not match.ended_at):
        return "disputed"
    if match.status == "open":
        return "reported" if report else "arranged"
    return match.status


def _roster(participants: list[Any]) -> list[dict[str, Any]]:
    sides: dict[Any, int] = {}
    return [
        {
            "seat": one.seat,
            "player_id": one.player_id,
            "team": one.team,
            "side": sides.setdefault(one.team or one.seat, len(sides)),
        }
        for one in participants
    ]


def _reported_roster(report: Any) -> list[dict[str, Any]]:
    """In the report's order, which its reporter's and its objector's seats refer to."""
    seats = report.seats.all()
    sizes = Counter(one.side for one in seats)
    return [
        {field: getattr(one, field) for field in ("seat", "player_id", "side", *REPORTED)}
        | {"team": str(one.side + 1) if sizes[one.side] > 1 else None}
        for one in seats
    ]


def _carry_over_report_of_removed_match(apps: Any, report: Any) -> None:
    """An import gave its match a result, and was undone."""
    fixture = apps.get_model("ratings", "Fixture").objects.create(
        format_id=report.format_id,
        external_id=report.match,
        kind="custom" if report.recorded_by_id else "ranked",
        origin="member" if report.recorded_by_id else "queue",
        state="cancelled",
        cancellation="undone",
        changed_at=report.reported_at,
    )
    for seat in _reported_roster(report):
        fixture.seats.create(**seat)


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0008_keys_to_fixtures")]

    operations = [migrations.RunPython(carry_over)]
