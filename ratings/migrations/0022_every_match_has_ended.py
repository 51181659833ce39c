"""The log holds only matches that have ended, and its keys lose their constraints."""

from typing import Any

from django.db import migrations, models

from ratings.models.fields import MomentField

UNCHECKED = {"db_constraint": False, "db_index": False}
CHANGES = [
    migrations.RemoveConstraint("match", "finished_matches_have_an_end"),
    migrations.RemoveIndex("match", "open_matches"),
    migrations.RemoveField("match", "status"),
    migrations.AlterField("match", "ended_at", MomentField()),
    migrations.AlterField("participant", "ended_at", MomentField()),
    migrations.AlterField("match", "format", models.ForeignKey("ratings.format", models.PROTECT, related_name="matches", **UNCHECKED)),
    migrations.AlterField("match", "imported_by", models.ForeignKey("ratings.import", models.PROTECT, null=True, editable=False, related_name="matches", **UNCHECKED)),
    migrations.AlterField("participant", "match", models.ForeignKey("ratings.match", models.CASCADE, related_name="participants", **UNCHECKED)),
    migrations.AlterField("participant", "player", models.ForeignKey("ratings.player", models.PROTECT, related_name="participations", **UNCHECKED)),
]


class CopyingEachTableOnce(migrations.SeparateDatabaseAndState):
    """SQLite alters a table by copying it, and Django would copy the log for each change."""

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        if schema_editor.connection.vendor == "sqlite":
            for name in "Match", "Participant":
                schema_editor._remake_table(to_state.apps.get_model(app_label, name))
        else:
            super().database_forwards(app_label, schema_editor, from_state, to_state)


class Migration(migrations.Migration):
    dependencies = [("ratings", "0021_fixtures"), ("matchmaking", "0009_carry_over_to_fixtures")]

    operations = [CopyingEachTableOnce(CHANGES, CHANGES)]
