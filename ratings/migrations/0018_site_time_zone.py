from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0017_trusted_keys'),
    ]

    operations = [
        migrations.AddField(
            model_name='sitesettings',
            name='time_zone',
            field=models.CharField(default='UTC', max_length=64),
        ),
    ]
