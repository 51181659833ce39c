from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0026_rating_during_long_work'),
    ]

    operations = [
        migrations.AddField(
            model_name='import',
            name='answers',
            field=models.JSONField(default=dict),
        ),
    ]
