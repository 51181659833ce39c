from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('seasons', '0002_freshness'),
    ]

    operations = [
        migrations.AddField(
            model_name='snapshotrow',
            name='deviation',
            field=models.IntegerField(null=True),
        ),
        migrations.AlterField(
            model_name='snapshotrow',
            name='board',
            field=models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden'), (3, 'Placing Humans'), (4, 'Placing Ais')]),
        ),
        migrations.AlterField(
            model_name='snapshotrow',
            name='rank',
            field=models.IntegerField(null=True),
        ),
    ]
