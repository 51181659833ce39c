"""Work out, from the logs, what version 0.1.0 did not record."""

from collections import defaultdict
from itertools import groupby

from django.db import migrations
from django.db.models import OuterRef, Subquery


def name_introducing_games(apps, schema_editor):
    seats = apps.get_model("ratings", "Participant").objects.filter(player=OuterRef("pk"))
    first_game = seats.order_by("match_id").values("format__game")[:1]
    players = apps.get_model("ratings", "Player").objects
    players.exclude(external_id__startswith="account:").update(introduced_by=Subquery(first_game))


def keep_names_that_staff_chose(apps, schema_editor):
    players = apps.get_model("ratings", "Player").objects
    players.filter(external_id__startswith="anonymous:", name="Anonymous").update(keeps_name=True)
    renames = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="ratings",
        content_type__model="player",
        change_message__contains='"Name"',
    )
    for key, name in renames.values_list("object_id", "object_repr"):
        players.filter(pk=int(key), name=name).update(keeps_name=True)


def name_void_causes(apps, schema_editor):
    Match, Participant = (apps.get_model("ratings", name) for name in ("Match", "Participant"))
    causes = defaultdict(set)  # by format and match ID
    set_aside = {}
    for record in apps.get_model("ratings", "Import").objects.exclude(replaced=[]):
        set_aside |= {(record.format_id, new): (record.pk, old) for new, old, _ in record.replaced}
        for new, _, was_void in record.replaced:
            causes[record.format_id, new] |= {"was void"} if was_void else set()
        record.replaced = [[new, old] for new, old, _ in record.replaced]
        record.save(update_fields=["replaced"])
    entries = apps.get_model("ratings", "AuditEntry").objects
    for entry in entries.filter(action__in=["void matches", "restore matches"]).order_by("pk"):
        named = {(entry.format_id, match) for match in entry.details["matches"]}
        if entry.action == "restore matches":
            for key in named:
                causes.pop(key, None)
        elif entry.player_id:
            # The entry lists only those that were not void yet.
            theirs = Participant.objects.filter(
                player__in=[entry.player_id, entry.player.merged_into_id or 0],
                format=entry.format_id,
                match__voided=True,
            ).values_list("format", "match__external_id")
            for key in named | {key for key in theirs if causes.get(key)}:
                causes[key].add(f"player:{entry.player_id}")
        else:
            for key in named:
                causes[key].add(f"import:{set_aside[key][0]}" if key in set_aside else "match")
    for match in Match.objects.filter(voided=True).only("format", "external_id"):
        key = match.format_id, match.external_id
        own = causes[key] - {"was void"}
        if key in set_aside:
            number, old_id = set_aside[key]
            own.add(f"import:{number}")
            if "was void" in causes[key]:
                own |= causes[match.format_id, old_id] or {"match"}
        if own:
            Match.objects.filter(pk=match.pk).update(void_causes=sorted(own))


def share_rows_with_later_versions(apps, schema_editor):
    """A later version of a file held every row of the earlier ones that it did not set aside."""
    standing = apps.get_model("ratings", "Import").objects.filter(undone_at=None)
    matches = apps.get_model("ratings", "Match").objects
    for record in standing.filter(original__isnull=False):
        versions = standing.filter(original=record.original_id, pk__lte=record.pk)
        gone = {new for version in versions for new, _ in version.replaced}
        earlier = [record.original_id, *(v.pk for v in versions if v.pk != record.pk)]
        rows = matches.filter(imported_by__in=earlier).order_by("pk").values_list("pk", "external_id")
        keys = (key for key, external_id in rows.iterator() if external_id not in gone)
        runs = groupby(enumerate(keys), lambda placed: placed[1] - placed[0])
        record.shared = [[run[0], run[-1]] for run in ([k for _, k in group] for _, group in runs)]
        record.save(update_fields=["shared"])


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("ratings", "0002_causes_and_owners"),
    ]
    operations = [
        migrations.RunPython(name_introducing_games),
        migrations.RunPython(keep_names_that_staff_chose),
        migrations.RunPython(name_void_causes),
        migrations.RunPython(share_rows_with_later_versions),
    ]
