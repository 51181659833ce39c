import django.core.validators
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
            name='QueueSettings',
            fields=[
                ('format', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='queue_settings', serialize=False, to='ratings.format')),
                ('paused', models.BooleanField(default=False, editable=False)),
                ('player_reporting', models.BooleanField(default=False, help_text='Lets players report their own queue matches on the Play page.')),
                ('base_tolerance', models.PositiveIntegerField(default=50, help_text='The widest rating gap that a new ticket accepts.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('tolerance_per_second', models.PositiveIntegerField(default=10, help_text='How much that grows with each second waited.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('overdue_seconds', models.PositiveIntegerField(default=120, help_text='After this a ticket takes the closest opponent present.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('rematch_seconds', models.PositiveIntegerField(default=20, help_text='The last opponent is passed over until both waited this long.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('expiry_seconds', models.PositiveIntegerField(default=600, help_text='After this a ticket expires.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)])),
                ('browser_seconds', models.PositiveIntegerField(default=90, help_text="A browser's ticket outlives its page by this long.", validators=[django.core.validators.MinValueValidator(15), django.core.validators.MaxValueValidator(1000000)])),
                ('match_timeout_seconds', models.PositiveIntegerField(default=21600, help_text='A match with no result is then cancelled.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)])),
                ('confirmation_seconds', models.PositiveIntegerField(default=3600, help_text='After this an unanswered report stands.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)])),
            ],
            options={
                'verbose_name_plural': 'queue settings',
                'default_permissions': ('change',),
            },
        ),
        migrations.CreateModel(
            name='Abandonment',
            fields=[
            ],
            options={
                'proxy': True,
                'default_permissions': ('view',),
                'indexes': [],
                'constraints': [],
            },
            bases=('ratings.match',),
        ),
        migrations.CreateModel(
            name='OpenMatch',
            fields=[
            ],
            options={
                'verbose_name_plural': 'open matches',
                'permissions': [('cancel_openmatch', 'Can cancel an open match')],
                'proxy': True,
                'default_permissions': ('view',),
                'indexes': [],
                'constraints': [],
            },
            bases=('ratings.match',),
        ),
        migrations.CreateModel(
            name='Queue',
            fields=[
            ],
            options={
                'permissions': [('pause_queue', 'Can pause and resume a queue')],
                'proxy': True,
                'default_permissions': ('view',),
                'indexes': [],
                'constraints': [],
            },
            bases=('ratings.format',),
        ),
        migrations.CreateModel(
            name='Amnesty',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('starts_at', ratings.models.fields.MomentField(verbose_name='from')),
                ('ends_at', ratings.models.fields.MomentField(verbose_name='until')),
                ('game', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.game')),
            ],
            options={
                'verbose_name_plural': 'amnesties',
                'default_permissions': ('view',),
            },
        ),
        migrations.CreateModel(
            name='Pardon',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('match', models.CharField(max_length=200)),
                ('seat', models.PositiveSmallIntegerField()),
                ('format', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.format')),
            ],
            options={
                'default_permissions': (),
                'constraints': [models.UniqueConstraint(fields=('format', 'match', 'seat'), name='one_pardon_per_seat')],
            },
        ),
        migrations.CreateModel(
            name='PlayerReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('match', models.CharField(max_length=200)),
                ('seat', models.PositiveSmallIntegerField()),
                ('own_result', models.CharField(choices=[('win', 'Win'), ('loss', 'Loss'), ('draw', 'Draw'), ('abandoned', 'Abandoned')], max_length=9)),
                ('opponent_result', models.CharField(choices=[('win', 'Win'), ('loss', 'Loss'), ('draw', 'Draw'), ('abandoned', 'Abandoned')], max_length=9)),
                ('reported_at', ratings.models.fields.MomentField()),
                ('stands_at', ratings.models.fields.MomentField()),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('confirmed', 'Confirmed'), ('unanswered', 'Stood unanswered'), ('disputed', 'Disputed'), ('resolved', 'Resolved by staff'), ('superseded', 'Superseded')], default='pending', max_length=10)),
                ('objection', models.TextField(blank=True)),
                ('format', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.format')),
            ],
            options={
                'permissions': [('resolve_dispute', 'Can resolve a disputed report')],
                'default_permissions': ('view',),
                'indexes': [models.Index(fields=['status', 'stands_at'], name='report_status')],
                'constraints': [models.UniqueConstraint(fields=('format', 'match'), name='one_report_per_match')],
            },
        ),
        migrations.CreateModel(
            name='Restriction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('match', models.CharField(max_length=200)),
                ('seat', models.PositiveSmallIntegerField()),
                ('strikes', models.PositiveIntegerField()),
                ('starts_at', ratings.models.fields.MomentField(verbose_name='from')),
                ('ends_at', ratings.models.fields.MomentField(verbose_name='until')),
                ('status', models.CharField(choices=[('active', 'Active'), ('expired', 'Expired'), ('lifted', 'Lifted'), ('withdrawn', 'Withdrawn')], default='active', max_length=9)),
                ('format', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.format')),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='restrictions', to='ratings.player')),
            ],
            options={
                'permissions': [('pardon', 'Can pardon abandonments and lift restrictions')],
                'default_permissions': ('view',),
                'indexes': [models.Index(fields=['status', 'ends_at'], name='restriction_status')],
                'constraints': [models.UniqueConstraint(fields=('format', 'match', 'seat'), name='one_restriction_per_seat')],
            },
        ),
        migrations.CreateModel(
            name='Ticket',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('mode', models.CharField(choices=[('ranked', 'Ranked'), ('casual', 'Casual')], max_length=6)),
                ('pool', models.CharField(blank=True, max_length=200)),
                ('avoid', models.JSONField(blank=True, null=True)),
                ('rating', models.IntegerField()),
                ('joined_at', ratings.models.fields.MomentField()),
                ('waiting_since', ratings.models.fields.MomentField()),
                ('seen_at', ratings.models.fields.MomentField(null=True)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('matched', 'Matched'), ('cancelled', 'Cancelled'), ('expired', 'Expired')], default='waiting', max_length=9)),
                ('reason', models.CharField(blank=True, choices=[('matched', 'An opponent was found.'), ('left', 'The search was cancelled.'), ('matched_elsewhere', 'A match was found in another queue.'), ('restricted', 'The ranked queue closed, for leaving matches.'), ('merged', "The player's record was merged into another."), ('removed', 'Staff cancelled the search.'), ('timed_out', 'No opponent was found in time.'), ('page_closed', 'The Play page was closed.')], max_length=17)),
                ('ended_at', ratings.models.fields.MomentField(null=True)),
                ('match', models.CharField(blank=True, max_length=200)),
                ('format', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.format')),
                ('game', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.game')),
                ('last_opponent', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player')),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tickets', to='ratings.player')),
            ],
            options={
                'permissions': [('cancel_ticket', 'Can take a player out of a queue')],
                'default_permissions': ('view',),
                'indexes': [models.Index(condition=models.Q(('status', 'waiting')), fields=['format', 'mode', 'pool', 'rating'], name='waiting_tickets'), models.Index(fields=['match'], name='ticket_match')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('status', 'waiting')), fields=('player', 'game', 'mode'), name='one_waiting_ticket')],
            },
        ),
    ]
