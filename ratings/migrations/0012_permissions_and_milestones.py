import django.db.models.deletion
import ratings.models.fields
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0011_unfinished_imports'),
    ]

    operations = [
        migrations.CreateModel(
            name='AnnouncedBadges',
            fields=[
                ('format', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='ratings.format')),
                ('rules', models.JSONField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.AddField(
            model_name='apikey',
            name='can_correct',
            field=models.BooleanField(default=True, help_text='Corrections, starting ratings and bans.'),
        ),
        migrations.AddField(
            model_name='apikey',
            name='can_manage_players',
            field=models.BooleanField(default=False, help_text="Rename, export and erase the game's own players."),
        ),
        migrations.AddField(
            model_name='apikey',
            name='can_queue',
            field=models.BooleanField(default=True, help_text='Tickets and open matches.'),
        ),
        migrations.AddField(
            model_name='apikey',
            name='can_read',
            field=models.BooleanField(default=True, help_text='Events, and what a private site shows its members.'),
        ),
        migrations.AddField(
            model_name='apikey',
            name='can_report',
            field=models.BooleanField(default=True, help_text='Results.'),
        ),
        migrations.AddField(
            model_name='apikey',
            name='last_used_at',
            field=ratings.models.fields.MomentField(editable=False, null=True, verbose_name='last used'),
        ),
        migrations.AddField(
            model_name='feed',
            name='started_season',
            field=models.CharField(default='', max_length=50),
        ),
        migrations.AddField(
            model_name='webhook',
            name='kind',
            field=models.CharField(blank=True, choices=[('', 'Your own server'), ('discord', 'Discord'), ('slack', 'Slack')], default='', help_text='Discord and Slack get results, promotions and seasons as readable messages.', max_length=7),
        ),
        migrations.AlterField(
            model_name='event',
            name='type',
            field=models.CharField(choices=[('match.made', 'Match Made'), ('match.rated', 'Match Rated'), ('match.cancelled', 'Match Cancelled'), ('matches.imported', 'Matches Imported'), ('ratings.corrected', 'Ratings Corrected'), ('tier.changed', 'Tier Changed'), ('placement.finished', 'Placement Finished'), ('player.banned', 'Player Banned'), ('player.erased', 'Player Erased'), ('restriction.issued', 'Restriction Issued'), ('season.started', 'Season Started'), ('season.closed', 'Season Closed'), ('season.amended', 'Season Amended')], max_length=20),
        ),
        migrations.CreateModel(
            name='MovedPlayers',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('count', models.IntegerField()),
                ('players', models.TextField()),
                ('event', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.event')),
                ('format', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.format')),
                ('scope', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.scope')),
            ],
            options={
                'default_permissions': (),
                'indexes': [models.Index(fields=['event', 'id'], name='moved_by_event')],
            },
        ),
    ]
