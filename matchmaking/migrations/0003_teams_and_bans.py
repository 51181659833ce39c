import django.core.validators
import django.db.models.deletion
import ratings.models.fields
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('matchmaking', '0002_games_of_queued_players'),
        ('ratings', '0014_pool_and_region_of_a_match'),
    ]

    operations = [
        migrations.CreateModel(
            name='Ban',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.TextField()),
                ('created_at', ratings.models.fields.MomentField(verbose_name='from')),
                ('until', ratings.models.fields.MomentField(null=True)),
                ('lifted_at', ratings.models.fields.MomentField(null=True, verbose_name='lifted')),
            ],
            options={
                'permissions': [('ban_player', 'Can ban players and lift bans')],
                'default_permissions': ('view',),
            },
        ),
        migrations.CreateModel(
            name='CallOff',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('match', models.CharField(max_length=200)),
                ('seat', models.PositiveSmallIntegerField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='PartyMember',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(db_index=True, max_length=22)),
                ('seen_at', ratings.models.fields.MomentField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='ReportedSeat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seat', models.PositiveSmallIntegerField()),
                ('side', models.PositiveSmallIntegerField()),
                ('result', models.CharField(blank=True, choices=[('win', 'Win'), ('loss', 'Loss'), ('draw', 'Draw'), ('abandoned', 'Abandoned')], max_length=9)),
                ('place', models.PositiveIntegerField(null=True)),
                ('score', models.FloatField(null=True)),
                ('is_awaited', models.BooleanField(default=False)),
                ('has_news', models.BooleanField(default=False)),
            ],
            options={
                'ordering': ['seat'],
                'default_permissions': (),
            },
        ),
        migrations.RemoveConstraint(
            model_name='ticket',
            name='one_waiting_ticket',
        ),
        migrations.RemoveIndex(
            model_name='ticket',
            name='waiting_tickets',
        ),
        migrations.AddField(
            model_name='playerreport',
            name='decided_at',
            field=ratings.models.fields.MomentField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name='playerreport',
            name='ended_at',
            field=ratings.models.fields.MomentField(default=0),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name='playerreport',
            name='objector_seat',
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='playerreport',
            name='score_text',
            field=models.CharField(blank=True, max_length=200, verbose_name='score'),
        ),
        migrations.AddField(
            model_name='queuesettings',
            name='base_latency_ms',
            field=models.PositiveIntegerField(default=60, help_text='The highest latency to a region that a new ticket accepts.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)]),
        ),
        migrations.AddField(
            model_name='queuesettings',
            name='decline_wait_seconds',
            field=models.PositiveIntegerField(default=60, help_text='The wait for declining twice within an hour.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)]),
        ),
        migrations.AddField(
            model_name='queuesettings',
            name='latency_per_second',
            field=models.PositiveIntegerField(default=3, help_text='How many milliseconds that grows with each second waited.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)]),
        ),
        migrations.AddField(
            model_name='queuesettings',
            name='ready_seconds',
            field=models.PositiveIntegerField(default=0, help_text='The time that everyone has to accept a match. 0 asks nobody.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)]),
        ),
        migrations.AddField(
            model_name='queuesettings',
            name='sides',
            field=models.PositiveSmallIntegerField(blank=True, help_text='Where the rules give a range. Empty for their most.', null=True),
        ),
        migrations.AddField(
            model_name='queuesettings',
            name='team_size',
            field=models.PositiveSmallIntegerField(blank=True, help_text='Where the rules give a range. Empty for their most.', null=True),
        ),
        migrations.AddField(
            model_name='ticket',
            name='accept_by',
            field=ratings.models.fields.MomentField(null=True),
        ),
        migrations.AddField(
            model_name='ticket',
            name='answer',
            field=models.CharField(blank=True, choices=[('accepted', 'Accepted'), ('declined', 'Declined'), ('missed', 'Missed')], max_length=8),
        ),
        migrations.AddField(
            model_name='ticket',
            name='last_opponents',
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='ticket',
            name='leader',
            field=ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='matchmaking.ticket'),
        ),
        migrations.AddField(
            model_name='ticket',
            name='proposal',
            field=models.CharField(max_length=24, null=True),
        ),
        migrations.AddField(
            model_name='ticket',
            name='region',
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name='ticket',
            name='regions',
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='ticket',
            name='seat',
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='ticket',
            name='side',
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name='ticket',
            name='reason',
            field=models.CharField(blank=True, choices=[('matched', 'An opponent was found.'), ('left', 'The search was cancelled.'), ('matched_elsewhere', 'A match was found in another queue.'), ('restricted', 'The ranked queue closed, for leaving matches.'), ('merged', "The player's record was merged into another."), ('removed', 'Staff cancelled the search.'), ('banned', 'A ban closed the queue.'), ('declined', 'The match was declined.'), ('party_changed', 'The party changed.'), ('too_large', 'The party no longer fits on one side.'), ('not_ready', 'The match was not accepted in time.'), ('timed_out', 'No opponent was found in time.'), ('page_closed', 'The Play page was closed.')], max_length=17),
        ),
        migrations.AlterField(
            model_name='ticket',
            name='status',
            field=models.CharField(choices=[('waiting', 'Waiting'), ('proposed', 'Proposed'), ('matched', 'Matched'), ('cancelled', 'Cancelled'), ('expired', 'Expired')], default='waiting', max_length=9),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('ended_at', None)), fields=['format', 'mode', 'pool', 'rating'], name='active_tickets'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('leader__isnull', False)), fields=['leader'], name='ticket_leader'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('proposal__isnull', False)), fields=['proposal'], name='ticket_proposal'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('accept_by__isnull', False), ('ended_at', None)), fields=['accept_by'], name='proposed_tickets'),
        ),
        migrations.AddConstraint(
            model_name='ticket',
            constraint=models.UniqueConstraint(condition=models.Q(('ended_at', None)), fields=('player', 'game', 'mode'), name='one_active_ticket'),
        ),
        migrations.AddField(
            model_name='ban',
            name='game',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.game'),
        ),
        migrations.AddField(
            model_name='ban',
            name='player',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='bans', to='ratings.player'),
        ),
        migrations.AddField(
            model_name='calloff',
            name='format',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.format'),
        ),
        migrations.AddField(
            model_name='partymember',
            name='format',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.format'),
        ),
        migrations.AddField(
            model_name='partymember',
            name='player',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.player'),
        ),
        migrations.AddField(
            model_name='reportedseat',
            name='player',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.player'),
        ),
        migrations.AddField(
            model_name='reportedseat',
            name='report',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='matchmaking.playerreport'),
        ),
        migrations.AddConstraint(
            model_name='calloff',
            constraint=models.UniqueConstraint(fields=('format', 'match', 'seat'), name='one_call_off_per_seat'),
        ),
        migrations.AddConstraint(
            model_name='partymember',
            constraint=models.UniqueConstraint(fields=('player', 'format'), name='one_party'),
        ),
        migrations.AddConstraint(
            model_name='reportedseat',
            constraint=models.UniqueConstraint(fields=('report', 'seat'), name='one_word_per_seat'),
        ),
    ]
