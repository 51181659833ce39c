from django.db import migrations, models

DECISIONS = [
    ("confirmed", "Confirmed"),
    ("standing", "Stood at once"),
    ("unanswered", "Stood unanswered"),
    ("resolved", "Resolved by staff"),
]


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0007_challenges_and_inboxes"), ("ratings", "0021_fixtures")]

    operations = [
        migrations.AddField(
            "challenge",
            "fixture",
            models.ForeignKey(
                "ratings.fixture", models.SET_NULL, null=True, related_name="challenges"
            ),
        ),
        migrations.AddField(
            "ticket",
            "fixture",
            models.ForeignKey(
                "ratings.fixture", models.SET_NULL, null=True, related_name="tickets", db_index=False
            ),
        ),
        migrations.AddField(
            "playerreport",
            "fixture",
            models.OneToOneField("ratings.fixture", models.CASCADE, null=True, related_name="report"),
        ),
        migrations.AddField(
            "playerreport", "decision", models.CharField(max_length=10, choices=DECISIONS, blank=True)
        ),
        migrations.DeleteModel("OpenMatch"),
        migrations.CreateModel(
            "OpenMatch",
            fields=[],
            options={
                "verbose_name_plural": "open matches",
                "permissions": [("cancel_openmatch", "Can cancel an open match")],
                "proxy": True,
                "default_permissions": ("view",),
                "indexes": [],
                "constraints": [],
            },
            bases=("ratings.fixture",),
        ),
    ]
