import django.db.models.deletion
import ratings.models.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='notice',
            name='player_notices',
        ),
        migrations.AddField(
            model_name='import',
            name='shared',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='match',
            name='void_causes',
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='notice',
            name='occasion',
            field=ratings.models.fields.MomentField(null=True),
        ),
        migrations.AddField(
            model_name='notice',
            name='rating_after',
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name='notice',
            name='rating_before',
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name='notice',
            name='since',
            field=ratings.models.fields.MomentField(null=True),
        ),
        migrations.AddField(
            model_name='notice',
            name='times',
            field=models.IntegerField(default=1),
        ),
        migrations.AddField(
            model_name='player',
            name='described_at',
            field=ratings.models.fields.MomentField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='player',
            name='introduced_by',
            field=models.ForeignKey(blank=True, db_index=False, help_text='The game of their first match or ticket. No other can change this player.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='ratings.game'),
        ),
        migrations.AddField(
            model_name='player',
            name='keeps_name',
            field=models.BooleanField(db_default=False, default=False, help_text='No result or ticket changes it. Renaming a player here ticks this.', verbose_name='keep this name'),
        ),
        migrations.AddField(
            model_name='settlement',
            name='announced_at',
            field=ratings.models.fields.MomentField(null=True),
        ),
        migrations.AddField(
            model_name='settlement',
            name='unannounced',
            field=models.BigIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name='dirtymark',
            name='cause',
            field=models.CharField(choices=[('result', 'an earlier result arrived late'), ('import', 'earlier results were imported'), ('ruling', 'staff settled a dispute'), ('void', 'a match was voided'), ('restore', 'a voided match was restored'), ('fix', 'a result or its time was corrected'), ('merge', 'two players were merged'), ('kind', 'a player was corrected to a human or an AI'), ('listing', 'a player was hidden or shown'), ('rules', 'the rules were changed'), ('season', "a season's dates were changed"), ('undo', 'an import was undone'), ('repair', 'the ratings were recalculated from the match log')], max_length=8),
        ),
        migrations.AddIndex(
            model_name='player',
            index=models.Index(condition=models.Q(('hidden', True)), fields=['id'], name='hidden_players'),
        ),
        migrations.AddConstraint(
            model_name='notice',
            constraint=models.UniqueConstraint(fields=('player', 'scope', 'occasion', 'causes'), name='one_notice_per_occasion'),
        ),
    ]
