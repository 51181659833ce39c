from django.db import migrations, models


class Migration(migrations.Migration):
    """The columns are nullable and have no default, so neither database rewrites the table."""

    dependencies = [("ratings", "0032_claim_requests")]
    operations = [
        migrations.AddField("participant", "substitute", models.BooleanField(null=True)),
        migrations.AddField("participant", "part", models.FloatField(null=True)),
        migrations.AddField("participant", "party", models.CharField(max_length=200, null=True)),
        migrations.AddField("participant", "stats", models.TextField(null=True)),
    ]
