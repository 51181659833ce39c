import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0018_site_time_zone'),
    ]

    operations = [
        migrations.CreateModel(
            name='TwinRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('row', models.TextField()),
                ('fingerprint', models.BigIntegerField()),
                ('match', models.TextField()),
                ('imported_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='twin_rows', to='ratings.import')),
            ],
            options={
                'default_permissions': (),
                'indexes': [models.Index(fields=['row'], name='twin_by_row')],
            },
        ),
    ]
