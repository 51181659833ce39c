import json

from django.db import migrations
from django.db.models import Exists, OuterRef


def say_who_runs_each_format(apps, schema_editor):
    for settings in apps.get_model("matchmaking", "QueueSettings").objects.filter(player_reporting=True):
        format = settings.format
        eras = [[starts, rules | {"run_by": "members"}] for starts, rules in json.loads(format.rule_history)]
        format.rule_history = json.dumps(eras, separators=(",", ":"))
        format.save(update_fields=["rule_history"])


def seat_reports(apps, schema_editor):
    seats = apps.get_model("ratings", "Participant").objects
    for report in apps.get_model("matchmaking", "PlayerReport").objects.all():
        report.ended_at = report.reported_at
        if report.status in ("disputed", "resolved"):
            report.objector_seat = 1 - report.seat
        report.save()
        for seat in seats.filter(match__format=report.format_id, match__external_id=report.match):
            is_own = seat.seat == report.seat
            report.seats.create(
                seat=seat.seat,
                side=seat.seat,
                player_id=seat.player_id,
                result=report.own_result if is_own else report.opponent_result,
                is_awaited=report.status == "pending" and not is_own,
            )


def carry_over_tickets(apps, schema_editor):
    tickets = apps.get_model("matchmaking", "Ticket").objects
    matches = apps.get_model("ratings", "Match").objects
    for format_id, match, pool in tickets.exclude(match="").exclude(pool="").values_list("format", "match", "pool"):
        matches.filter(format=format_id, external_id=match).update(pool=pool)
    # A player could wait in one mode while playing in the other.
    playing = apps.get_model("ratings", "Participant").objects.filter(
        player=OuterRef("player"), format__game=OuterRef("game"), ended_at=None, match__status="open"
    )
    for ticket in tickets.filter(status="waiting").annotate(is_playing=Exists(playing)):
        ticket.last_opponents = [ticket.last_opponent_id] if ticket.last_opponent_id else None
        if ticket.is_playing:
            ticket.status, ticket.reason = "cancelled", "matched_elsewhere"
            ticket.ended_at = ticket.joined_at
        ticket.save()


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0003_teams_and_bans")]
    operations = [
        migrations.RunPython(say_who_runs_each_format),
        migrations.RunPython(seat_reports),
        migrations.RunPython(carry_over_tickets),
    ]
