import django.db.models.deletion
import ratings.models.fields
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('ratings', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Season',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField()),
                ('name', models.CharField(max_length=100)),
                ('starts_at', ratings.models.fields.MomentField(help_text='The season includes its start.')),
                ('ends_at', ratings.models.fields.MomentField(help_text='The season excludes its end.')),
                ('repeat_months', models.PositiveSmallIntegerField(blank=True, help_text='Schedule the next season this many months after this one, and so on.', null=True)),
                ('closes_itself', models.BooleanField(editable=False, help_text='Not if it was already over when created: its history may not be imported yet.')),
                ('closed_at', models.DateTimeField(editable=False, null=True)),
                ('game', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='seasons', to='ratings.game')),
            ],
            options={
                'ordering': ['-starts_at'],
            },
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveSmallIntegerField()),
                ('created_at', models.DateTimeField()),
                ('note', models.TextField(blank=True, help_text='Why it was amended.')),
                ('rules', models.JSONField()),
                ('distributions', models.JSONField(default=dict)),
                ('scope', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='snapshots', to='ratings.scope')),
                ('season', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='snapshots', to='seasons.season')),
            ],
            options={
                'ordering': ['revision'],
            },
        ),
        migrations.CreateModel(
            name='SnapshotRow',
            fields=[
                ('pk', models.CompositePrimaryKey('snapshot', 'board', 'position', blank=True, editable=False, primary_key=True, serialize=False)),
                ('board', models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden')])),
                ('position', models.IntegerField()),
                ('rank', models.IntegerField()),
                ('rating', models.IntegerField()),
                ('change', models.IntegerField()),
                ('wins', models.IntegerField()),
                ('losses', models.IntegerField()),
                ('draws', models.IntegerField()),
                ('opponent_total', models.BigIntegerField()),
                ('played', models.IntegerField()),
                ('player', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player')),
                ('snapshot', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='rows', to='seasons.snapshot')),
            ],
        ),
        migrations.AddConstraint(
            model_name='season',
            constraint=models.UniqueConstraint(fields=('game', 'slug'), name='one_season_per_slug'),
        ),
        migrations.AddConstraint(
            model_name='season',
            constraint=models.CheckConstraint(condition=models.Q(('ends_at__gt', models.F('starts_at'))), name='seasons_end_after_they_start', violation_error_message='A season must end after it starts.'),
        ),
        migrations.AddConstraint(
            model_name='snapshot',
            constraint=models.UniqueConstraint(fields=('scope', 'revision'), name='one_snapshot_per_revision'),
        ),
        migrations.AddIndex(
            model_name='snapshotrow',
            index=models.Index(fields=['player', 'snapshot'], name='player_snapshots'),
        ),
    ]
