import django.db.models.deletion
import ratings.models.fields
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0003_fill_causes_and_owners'),
    ]

    operations = [
        migrations.AddField(
            model_name='match',
            name='event',
            field=models.CharField(blank=True, max_length=200, null=True),
        ),
        migrations.AddField(
            model_name='match',
            name='metadata',
            field=models.TextField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='match',
            name='score_text',
            field=models.CharField(blank=True, max_length=200, null=True, verbose_name='score'),
        ),
        migrations.AddField(
            model_name='participant',
            name='advantage',
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name='participant',
            name='place',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='participant',
            name='score',
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name='participant',
            name='team',
            field=models.CharField(max_length=200, null=True),
        ),
        migrations.AddField(
            model_name='ratingchange',
            name='deviation',
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name='ratingchange',
            name='expected',
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name='ratingchange',
            name='place',
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='settlement',
            name='ranked_from',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='standing',
            name='deviation',
            field=models.IntegerField(null=True),
        ),
        migrations.AlterField(
            model_name='dirtymark',
            name='cause',
            field=models.CharField(choices=[('result', 'an earlier result arrived late'), ('import', 'earlier results were imported'), ('ruling', 'staff settled a dispute'), ('void', 'a match was voided'), ('restore', 'a voided match was restored'), ('fix', 'a result or its time was corrected'), ('merge', 'two players were merged'), ('kind', 'a player was corrected to a human or an AI'), ('start', 'a starting rating was set'), ('listing', 'a player was hidden or shown'), ('rules', 'the rules were changed'), ('season', "a season's dates were changed"), ('undo', 'an import was undone'), ('repair', 'the ratings were recalculated from the match log')], max_length=8),
        ),
        migrations.AlterField(
            model_name='ratingchange',
            name='k',
            field=models.IntegerField(),
        ),
        migrations.AlterField(
            model_name='ratingchange',
            name='opponent',
            field=ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player'),
        ),
        migrations.AlterField(
            model_name='ratingcount',
            name='board',
            field=models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden'), (3, 'Placing Humans'), (4, 'Placing Ais')]),
        ),
        migrations.AlterField(
            model_name='standing',
            name='board',
            field=models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden'), (3, 'Placing Humans'), (4, 'Placing Ais')]),
        ),
        migrations.AlterField(
            model_name='tiecount',
            name='board',
            field=models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden'), (3, 'Placing Humans'), (4, 'Placing Ais')]),
        ),
        migrations.CreateModel(
            name='StartingRating',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rating', models.IntegerField()),
                ('deviation', models.IntegerField(null=True)),
                ('format', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='starting_ratings', to='ratings.format')),
                ('imported_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='ratings.import')),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='starting_ratings', to='ratings.player')),
            ],
            options={
                'default_permissions': ('view', 'change'),
                'constraints': [models.UniqueConstraint(fields=('format', 'player'), name='one_starting_rating')],
            },
        ),
    ]
