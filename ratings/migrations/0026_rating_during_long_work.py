from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0025_packed_verdicts")]
    operations = [
        migrations.AlterField(
            "dirtymark",
            "format",
            models.ForeignKey(
                "ratings.format", models.CASCADE, related_name="dirty_marks", db_index=False
            ),
        ),
        migrations.AddField("settlement", "frontier", models.BigIntegerField(null=True)),
        migrations.AddField(
            "scope", "is_shown", models.BooleanField(db_default=True, default=True, editable=False)
        ),
    ]
