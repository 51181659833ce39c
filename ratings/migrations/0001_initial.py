import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import ratings.models.events
import ratings.models.fields
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Game',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=100)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Format',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField()),
                ('name', models.CharField(max_length=100)),
                ('rule_history', models.TextField(editable=False)),
                ('game', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='formats', to='ratings.game')),
            ],
            options={
                'ordering': ['game__name', 'name'],
            },
        ),
        migrations.CreateModel(
            name='Heartbeat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ticked_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Match',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=200, verbose_name='ID')),
                ('status', models.CharField(choices=[('open', 'Open'), ('cancelled', 'Cancelled'), ('finished', 'Finished')], db_default='finished', max_length=9)),
                ('kind', models.CharField(choices=[('ranked', 'Ranked'), ('casual', 'Casual'), ('custom', 'Custom'), ('bot', 'Bot'), ('practice', 'Practice'), ('local', 'Local'), ('training', 'Training')], max_length=8)),
                ('started_at', ratings.models.fields.MomentField(blank=True, help_text='Known for queue matches.', null=True)),
                ('ended_at', ratings.models.fields.MomentField(null=True)),
                ('duration', models.FloatField(blank=True, help_text='In seconds.', null=True)),
                ('voided', models.BooleanField(db_default=False)),
                ('fingerprint', models.BigIntegerField(editable=False, null=True)),
                ('format', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='matches', to='ratings.format')),
            ],
            options={
                'verbose_name_plural': 'matches',
                'permissions': [('correct_match', 'Can void, restore and fix matches')],
            },
        ),
        migrations.CreateModel(
            name='SiteSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sign_up_open', models.BooleanField(default=True, help_text='Sign-in links from games and claim links from staff work either way.', verbose_name='visitors can sign up')),
            ],
            options={
                'verbose_name': 'site settings',
                'verbose_name_plural': 'site settings',
            },
        ),
        migrations.CreateModel(
            name='Feed',
            fields=[
                ('game', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='ratings.game')),
                ('last_position', models.BigIntegerField(default=0)),
                ('pruned_through', models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='ApiKey',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, help_text='Where the key is used.', max_length=100)),
                ('prefix', models.CharField(editable=False, max_length=12, verbose_name='begins with')),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('can_sign_in_players', models.BooleanField(default=False, help_text='Lets the server make links that sign its players in.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('revoked_at', models.DateTimeField(editable=False, null=True)),
                ('game', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_keys', to='ratings.game')),
            ],
            options={
                'verbose_name': 'API key',
            },
        ),
        migrations.CreateModel(
            name='Settlement',
            fields=[
                ('format', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='ratings.format')),
                ('decayed_until', ratings.models.fields.MomentField()),
                ('version', models.BigIntegerField(default=0)),
                ('replayed', models.BigIntegerField(default=0)),
                ('to_replay', models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file_name', models.CharField(max_length=255, verbose_name='file')),
                ('actor', models.CharField(default='', max_length=200, verbose_name='who')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='when')),
                ('added', models.PositiveIntegerField(default=0, verbose_name='matches added')),
                ('undone_at', models.DateTimeField(editable=False, null=True)),
                ('opening', models.JSONField(default=list)),
                ('replaced', models.JSONField(default=list)),
                ('last_earlier_player', models.BigIntegerField(default=0)),
                ('last_own_player', models.BigIntegerField(default=0)),
                ('format', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='imports', to='ratings.format')),
                ('original', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='ratings.import')),
            ],
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('match', models.OneToOneField(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='ratings.match')),
                ('reasons', models.PositiveSmallIntegerField()),
                ('counted', models.BooleanField()),
                ('combined_rating', models.IntegerField()),
                ('ended_at', ratings.models.fields.MomentField()),
            ],
        ),
        migrations.AddField(
            model_name='match',
            name='imported_by',
            field=models.ForeignKey(db_index=False, editable=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='matches', to='ratings.import'),
        ),
        migrations.CreateModel(
            name='Player',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=200, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('folded_name', ratings.models.fields.FoldedName(editable=False)),
                ('ai_level', models.PositiveSmallIntegerField(blank=True, help_text='Empty for a human. It is not a rating.', null=True, verbose_name='AI level')),
                ('hidden', models.BooleanField(db_default=False, default=False, editable=False)),
                ('merged_into', models.ForeignKey(db_index=False, editable=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='aliases', to='ratings.player')),
                ('owner', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='ais', to='ratings.player')),
                ('user', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='player', to=settings.AUTH_USER_MODEL, verbose_name='account')),
            ],
            options={
                'permissions': [('hide_player', 'Can hide players from the tables')],
            },
        ),
        migrations.CreateModel(
            name='Participant',
            fields=[
                ('pk', models.CompositePrimaryKey('match', 'seat', blank=True, editable=False, primary_key=True, serialize=False)),
                ('seat', models.PositiveSmallIntegerField()),
                ('result', models.CharField(blank=True, choices=[('win', 'Win'), ('loss', 'Loss'), ('draw', 'Draw'), ('abandoned', 'Abandoned')], db_default='', max_length=9)),
                ('handicap', models.FloatField(db_default=1)),
                ('ai_level', models.PositiveSmallIntegerField(null=True)),
                ('ended_at', ratings.models.fields.MomentField(null=True)),
                ('format', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.format')),
                ('match', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='participants', to='ratings.match')),
                ('player', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='participations', to='ratings.player')),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('type', models.CharField(choices=[('match.made', 'Match Made'), ('match.rated', 'Match Rated'), ('matches.imported', 'Matches Imported'), ('ratings.corrected', 'Ratings Corrected'), ('restriction.issued', 'Restriction Issued'), ('season.closed', 'Season Closed')], max_length=20)),
                ('match', models.CharField(db_default='', max_length=200)),
                ('data', models.JSONField(null=True)),
                ('created_at', ratings.models.fields.MomentField()),
                ('position', models.BigIntegerField(null=True)),
                ('game', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.game')),
                ('format', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.format')),
                ('player', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player')),
            ],
        ),
        migrations.CreateModel(
            name='DirtyMark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('since', models.BigIntegerField()),
                ('cause', models.CharField(choices=[('result', 'an earlier result arrived late'), ('void', 'a match was voided'), ('restore', 'a voided match was restored'), ('fix', 'a result or its time was corrected'), ('merge', 'two players were merged'), ('listing', 'a player was hidden or shown'), ('rules', 'the rules were changed'), ('season', "a season's dates were changed"), ('undo', 'an import was undone'), ('repair', 'the ratings were recalculated from the match log')], max_length=8)),
                ('created_at', ratings.models.fields.MomentField()),
                ('format', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='dirty_marks', to='ratings.format')),
                ('player', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player')),
            ],
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(verbose_name='when')),
                ('actor', models.CharField(max_length=200, verbose_name='who')),
                ('action', models.CharField(db_index=True, max_length=40)),
                ('reason', models.TextField()),
                ('details', models.JSONField(default=dict)),
                ('format', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='ratings.format')),
                ('player', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='ratings.player')),
            ],
            options={
                'verbose_name_plural': 'audit log',
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='PlayerLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('purpose', models.CharField(choices=[('sign-in', 'Sign In'), ('claim', 'Claim')], max_length=7)),
                ('expires_at', models.DateTimeField(db_index=True)),
                ('key', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.apikey')),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='links', to='ratings.player')),
            ],
        ),
        migrations.CreateModel(
            name='Scope',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(blank=True, db_index=False)),
                ('name', models.CharField(max_length=100)),
                ('starts_at', ratings.models.fields.MomentField(blank=True, null=True)),
                ('ends_at', ratings.models.fields.MomentField(blank=True, null=True)),
                ('format', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='scopes', to='ratings.format')),
            ],
        ),
        migrations.CreateModel(
            name='RatingCount',
            fields=[
                ('pk', models.CompositePrimaryKey('scope', 'board', 'rating', blank=True, editable=False, primary_key=True, serialize=False)),
                ('board', models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden')])),
                ('rating', models.IntegerField()),
                ('players', models.IntegerField()),
                ('scope', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.scope')),
            ],
        ),
        migrations.CreateModel(
            name='RatingChange',
            fields=[
                ('pk', models.CompositePrimaryKey('player', 'scope', 'played', 'ended_at', 'match', blank=True, editable=False, primary_key=True, serialize=False)),
                ('ended_at', ratings.models.fields.MomentField()),
                ('opponent_rating', models.IntegerField()),
                ('half_points', models.SmallIntegerField()),
                ('k', models.SmallIntegerField()),
                ('rating_before', models.IntegerField()),
                ('rating_after', models.IntegerField()),
                ('played', models.IntegerField()),
                ('peak', models.IntegerField()),
                ('streak', models.IntegerField()),
                ('best_streak', models.IntegerField()),
                ('match', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.match')),
                ('opponent', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player')),
                ('player', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.player')),
                ('scope', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.scope')),
            ],
        ),
        migrations.CreateModel(
            name='Notice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('amount', models.IntegerField()),
                ('causes', models.CharField(max_length=100)),
                ('created_at', ratings.models.fields.MomentField()),
                ('player', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='notices', to='ratings.player')),
                ('scope', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.scope')),
            ],
        ),
        migrations.CreateModel(
            name='Standing',
            fields=[
                ('pk', models.CompositePrimaryKey('player', 'scope', blank=True, editable=False, primary_key=True, serialize=False)),
                ('board', models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden')])),
                ('rating', models.IntegerField()),
                ('decay_due_at', ratings.models.fields.MomentField(null=True)),
                ('undecayed_rating', models.IntegerField()),
                ('played', models.IntegerField()),
                ('change', models.IntegerField()),
                ('last_played_at', ratings.models.fields.MomentField()),
                ('peak', models.IntegerField()),
                ('streak', models.IntegerField()),
                ('best_streak', models.IntegerField()),
                ('wins', models.IntegerField()),
                ('losses', models.IntegerField()),
                ('draws', models.IntegerField()),
                ('opponent_total', models.BigIntegerField()),
                ('player', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='standings', to='ratings.player')),
                ('scope', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.scope')),
            ],
        ),
        migrations.CreateModel(
            name='TieCount',
            fields=[
                ('pk', models.CompositePrimaryKey('scope', 'board', 'rating', 'block', blank=True, editable=False, primary_key=True, serialize=False)),
                ('board', models.SmallIntegerField(choices=[(0, 'Humans'), (1, 'Ais'), (2, 'Hidden')])),
                ('rating', models.IntegerField()),
                ('block', models.IntegerField()),
                ('players', models.IntegerField()),
                ('scope', ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.scope')),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('file_name', models.CharField(max_length=255, verbose_name='file')),
                ('actor', models.CharField(max_length=200, verbose_name='who')),
                ('status', models.CharField(choices=[('checking', 'Checking'), ('refused', 'Refused'), ('ready', 'Ready'), ('importing', 'Importing'), ('done', 'Done')], default='checking', max_length=9)),
                ('options', models.JSONField(default=dict)),
                ('report', models.JSONField(default=dict)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('updated_at', models.DateTimeField()),
                ('format', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ratings.format')),
                ('result', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='ratings.import')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Webhook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='Who receives it.', max_length=100)),
                ('url', models.CharField(help_text='Redirects are not followed.', max_length=2000, validators=[ratings.models.events.validate_receiver_url], verbose_name='URL')),
                ('types', models.JSONField(blank=True, default=list)),
                ('batch_size', models.PositiveSmallIntegerField(default=100, help_text='The most events in one request.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)])),
                ('is_active', models.BooleanField(default=True, verbose_name='active')),
                ('secret', models.CharField(default=ratings.models.events.new_webhook_secret, editable=False, max_length=60)),
                ('position', models.BigIntegerField(default=0, editable=False)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='next attempt')),
                ('failing_since', models.DateTimeField(editable=False, null=True)),
                ('game', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='webhooks', to='ratings.game')),
            ],
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('message_id', models.UUIDField(default=uuid.uuid4, verbose_name='message ID')),
                ('first_position', models.BigIntegerField(verbose_name='first event')),
                ('last_position', models.BigIntegerField(verbose_name='last event')),
                ('created_at', models.DateTimeField(db_index=True, verbose_name='created')),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('answer', models.CharField(blank=True, max_length=100, verbose_name='last answer')),
                ('delivered_at', models.DateTimeField(null=True, verbose_name='delivered')),
                ('webhook', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='ratings.webhook')),
            ],
            options={
                'verbose_name_plural': 'webhook deliveries',
            },
        ),
        migrations.AddConstraint(
            model_name='format',
            constraint=models.UniqueConstraint(fields=('game', 'slug'), name='one_format_per_slug'),
        ),
        migrations.AddField(
            model_name='verdict',
            name='format',
            field=ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.format'),
        ),
        migrations.AddField(
            model_name='verdict',
            name='season',
            field=ratings.models.fields.DerivedKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='ratings.scope'),
        ),
        migrations.AddIndex(
            model_name='match',
            index=ratings.models.fields.IndexFor('ended_at', ['format', 'ended_at', 'id'], 'match_order'),
        ),
        migrations.AddIndex(
            model_name='match',
            index=models.Index(condition=models.Q(('voided', True)), fields=['id'], name='void_matches'),
        ),
        migrations.AddIndex(
            model_name='match',
            index=models.Index(condition=models.Q(('status', 'open')), fields=['format', 'id'], name='open_matches'),
        ),
        migrations.AddIndex(
            model_name='match',
            index=ratings.models.fields.IndexFor('imported_by', ['imported_by'], 'match_import'),
        ),
        migrations.AddConstraint(
            model_name='match',
            constraint=models.UniqueConstraint(fields=('external_id', 'format'), name='one_match_per_id'),
        ),
        migrations.AddConstraint(
            model_name='match',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('ended_at__isnull', False), ('status', 'finished')), models.Q(('ended_at', None), ('status__in', ['open', 'cancelled'])), _connector='OR'), name='finished_matches_have_an_end'),
        ),
        migrations.AddIndex(
            model_name='player',
            index=ratings.models.fields.IndexFor('owner', ['owner'], 'player_owner'),
        ),
        migrations.AddIndex(
            model_name='player',
            index=ratings.models.fields.IndexFor('merged_into', ['merged_into'], 'player_merged_into'),
        ),
        migrations.AddConstraint(
            model_name='player',
            constraint=models.UniqueConstraint(fields=('external_id',), name='one_player_per_id'),
        ),
        migrations.AddConstraint(
            model_name='player',
            constraint=models.CheckConstraint(condition=models.Q(('owner', None), ('ai_level__isnull', False), _connector='OR'), name='only_ais_have_owners', violation_error_message='Only an AI can have an owner.'),
        ),
        migrations.AddConstraint(
            model_name='player',
            constraint=models.CheckConstraint(condition=models.Q(('user', None), ('ai_level', None), _connector='OR'), name='only_humans_have_accounts', violation_error_message='Only a human can have an account.'),
        ),
        migrations.AddIndex(
            model_name='participant',
            index=models.Index(fields=['player', 'format', 'ended_at', 'match'], name='player_history'),
        ),
        migrations.AddIndex(
            model_name='participant',
            index=models.Index(condition=models.Q(('result', 'abandoned')), fields=['ended_at', 'player'], name='abandonments'),
        ),
        migrations.AddIndex(
            model_name='participant',
            index=models.Index(condition=models.Q(('result', 'abandoned')), fields=['player', 'ended_at'], name='player_abandonments'),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(condition=models.Q(('position', None)), fields=['game', 'id'], name='unplaced_events'),
        ),
        migrations.AddConstraint(
            model_name='event',
            constraint=models.UniqueConstraint(condition=models.Q(('position__isnull', False)), fields=('game', 'position'), name='one_event_per_position'),
        ),
        migrations.AddIndex(
            model_name='dirtymark',
            index=models.Index(fields=['format', 'id'], name='format_marks'),
        ),
        migrations.AddConstraint(
            model_name='scope',
            constraint=models.UniqueConstraint(fields=('format', 'slug'), name='one_scope_per_slug'),
        ),
        migrations.AddIndex(
            model_name='ratingchange',
            index=ratings.models.fields.IndexFor('ended_at', ['scope', 'ended_at', 'match'], 'change_order'),
        ),
        migrations.AddIndex(
            model_name='notice',
            index=models.Index(fields=['player', 'id'], name='player_notices'),
        ),
        migrations.AddIndex(
            model_name='standing',
            index=ratings.models.fields.IndexFor('board', ['scope', 'board', 'rating', 'player'], 'table_order'),
        ),
        migrations.AddIndex(
            model_name='standing',
            index=ratings.models.fields.IndexFor('decay_due_at', ['scope', 'decay_due_at'], 'decay_due'),
        ),
        migrations.AddConstraint(
            model_name='delivery',
            constraint=models.UniqueConstraint(condition=models.Q(('delivered_at', None)), fields=('webhook',), name='one_pending_delivery'),
        ),
        migrations.AddIndex(
            model_name='verdict',
            index=models.Index(fields=['format', 'counted', 'combined_rating', 'match'], name='top_matches'),
        ),
        migrations.AddIndex(
            model_name='verdict',
            index=ratings.models.fields.IndexFor('season', ['season', 'counted', 'combined_rating', 'match'], 'top_in_season'),
        ),
        migrations.AddIndex(
            model_name='verdict',
            index=ratings.models.fields.IndexFor('ended_at', ['format', 'counted', 'ended_at', 'match'], 'verdict_order'),
        ),
    ]
