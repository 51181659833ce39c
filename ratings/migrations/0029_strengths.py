import django.db.models.deletion
import ratings.models.fields
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0028_tournament_events_and_keys'),
    ]

    operations = [
        migrations.CreateModel(
            name='Fit',
            fields=[
                ('scope', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='ratings.scope')),
                ('number', models.BigIntegerField(default=0)),
                ('fitted_at', ratings.models.fields.MomentField(null=True)),
                ('version', models.BigIntegerField(null=True)),
                ('rules_since', models.BigIntegerField(null=True)),
                ('is_wanted', models.BooleanField(default=False)),
                ('rests_until', ratings.models.fields.MomentField(null=True)),
                ('is_too_large', models.BooleanField(default=False)),
                ('matches', models.IntegerField(default=0)),
                ('groups', models.IntegerField(default=0)),
                ('humans', models.IntegerField(default=0)),
                ('ais', models.IntegerField(default=0)),
                ('ranked_humans', models.IntegerField(default=0)),
                ('ranked_ais', models.IntegerField(default=0)),
                ('next_pairs', models.JSONField(default=list)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Strength',
            fields=[
                ('pk', models.CompositePrimaryKey('fit', 'number', 'player', blank=True, editable=False, primary_key=True, serialize=False)),
                ('number', models.BigIntegerField()),
                ('strength', models.FloatField()),
                ('margin', models.FloatField()),
                ('played', models.IntegerField()),
                ('group_number', models.IntegerField()),
                ('board', models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden'), (3, 'Placing Humans'), (4, 'Placing Ais')])),
                ('position', models.IntegerField(null=True)),
                ('rank', models.IntegerField(null=True)),
                ('overall_position', models.IntegerField(null=True)),
                ('overall_rank', models.IntegerField(null=True)),
                ('best_rank', models.IntegerField(null=True)),
                ('worst_rank', models.IntegerField(null=True)),
                ('opponents', models.IntegerField()),
                ('matchups', models.TextField()),
                ('fit', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.fit')),
                ('player', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player')),
            ],
            options={
                'default_permissions': (),
                'indexes': [ratings.models.fields.IndexFor('position', ['fit', 'number', 'board', 'position'], name='strength_order'), ratings.models.fields.IndexFor('overall_position', ['fit', 'number', 'overall_position'], name='overall_order')],
            },
        ),
    ]
