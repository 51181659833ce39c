from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('seasons', '0003_sides_and_deviations'),
    ]

    operations = [
        migrations.AddField(
            model_name='snapshotrow',
            name='margin',
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name='snapshotrow',
            name='strength',
            field=models.IntegerField(null=True),
        ),
    ]
