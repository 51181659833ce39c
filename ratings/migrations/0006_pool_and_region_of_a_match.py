from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0005_judge_crowds_again")]
    operations = [
        migrations.AddField("match", name, models.CharField(editable=False, max_length=200, null=True))
        for name in ("pool", "region")
    ]
