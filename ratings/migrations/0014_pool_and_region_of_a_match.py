from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0013_running_seasons_have_started")]
    operations = [
        migrations.AddField("match", name, models.CharField(editable=False, max_length=200, null=True))
        for name in ("pool", "region")
    ]
