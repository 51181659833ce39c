from django.db import migrations, models

from ratings.models.fields import MomentField


def one_of(values: str, max_length: int, **options) -> models.CharField:
    choices = [(value, value.replace("_", " ").title()) for value in values.split()]
    return models.CharField(max_length=max_length, choices=choices, **options)


KINDS = "ranked casual custom bot practice local training"
RESULTS = "win loss draw abandoned"
CANCELLATIONS = "server staff timed_out called_off disputed merged erased banned undone"


class Migration(migrations.Migration):
    dependencies = [("ratings", "0020_jobs_name_functions")]

    operations = [
        migrations.CreateModel(
            "Fixture",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("format", models.ForeignKey("ratings.format", models.PROTECT, related_name="fixtures", db_index=False)),
                ("external_id", models.CharField("ID", max_length=200)),
                ("kind", one_of(KINDS, 8)),
                ("origin", one_of("queue server member challenge tournament log", 10)),
                ("state", one_of("arranged reported disputed finished cancelled", 9, db_default="arranged")),
                ("cancellation", one_of(CANCELLATIONS, 10, null=True)),
                ("started_at", MomentField(null=True)),
                ("changed_at", MomentField()),
                ("pool", models.CharField(max_length=200, null=True)),
                ("region", models.CharField(max_length=200, null=True)),
                ("match", models.OneToOneField("ratings.match", models.DO_NOTHING, null=True, related_name="fixture", db_constraint=False)),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["state", "format", "id"], name="fixture_state")],
                "constraints": [
                    models.UniqueConstraint(fields=["external_id", "format"], name="one_fixture_per_id"),
                    models.CheckConstraint(
                        name="only_played_fixtures_have_a_match",
                        condition=models.Q(match=None) | models.Q(state__in=["finished", "disputed"]),
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            "FixtureSeat",
            [
                ("pk", models.CompositePrimaryKey("fixture", "seat", primary_key=True, serialize=False)),
                ("fixture", models.ForeignKey("ratings.fixture", models.CASCADE, related_name="seats", db_index=False, db_constraint=False)),
                ("seat", models.PositiveSmallIntegerField()),
                ("player", models.ForeignKey("ratings.player", models.PROTECT, related_name="fixture_seats")),
                ("side", models.PositiveSmallIntegerField()),
                ("team", models.CharField(max_length=200, null=True)),
                ("advantage", models.BooleanField(null=True)),
                ("result", one_of(RESULTS, 9, blank=True, db_default="")),
                ("place", models.PositiveIntegerField(null=True)),
                ("score", models.FloatField(null=True)),
                ("is_awaited", models.BooleanField(db_default=False)),
                ("has_answered", models.BooleanField(db_default=False)),
                ("has_news", models.BooleanField(db_default=False)),
                ("calls_off", models.BooleanField(db_default=False)),
            ],
            options={"ordering": ["seat"], "default_permissions": ()},
        ),
    ]
