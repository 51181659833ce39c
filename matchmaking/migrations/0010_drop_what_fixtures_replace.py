from django.db import migrations, models

from ratings.models.fields import IndexFor


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0009_carry_over_to_fixtures")]

    operations = [
        migrations.DeleteModel("CallOff"),
        migrations.DeleteModel("ReportedSeat"),
        migrations.RemoveConstraint("playerreport", "one_report_per_match"),
        migrations.RemoveIndex("playerreport", "report_status"),
        migrations.RemoveField("playerreport", "format"),
        migrations.RemoveField("playerreport", "match"),
        migrations.RemoveField("playerreport", "status"),
        migrations.AlterField(
            "playerreport",
            "fixture",
            models.OneToOneField("ratings.fixture", models.CASCADE, related_name="report"),
        ),
        migrations.RemoveIndex("ticket", "ticket_match"),
        migrations.RemoveField("ticket", "match"),
        migrations.AddIndex("ticket", IndexFor("fixture", ["fixture"], "ticket_fixture")),
    ]
