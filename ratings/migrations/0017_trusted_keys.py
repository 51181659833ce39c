"""Trusted keys, and what an untrusted key's reach is judged by. Keys keep their permissions."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def mark_link_accounts(apps, schema_editor):
    """Until now, only its generated username told that a link had made an account."""
    LinkAccount = apps.get_model("ratings", "LinkAccount")
    made = apps.get_model("auth", "User").objects.filter(username__regex=r"^player-[0-9a-f]{12}$")
    LinkAccount.objects.bulk_create(
        LinkAccount(user_id=pk) for pk in made.values_list("pk", flat=True)
    )


def introduce_by_starting_ratings(apps, schema_editor):
    """Or any other game could take such a player for its own, by naming their ID."""
    starts = apps.get_model("ratings", "StartingRating").objects
    unclaimed = apps.get_model("ratings", "Player").objects.filter(
        introduced_by=None, pk__in=starts.values("player")
    )
    for prefix in "account:", "anonymous:":
        unclaimed = unclaimed.exclude(external_id__startswith=prefix)
    first = starts.filter(player=models.OuterRef("pk")).order_by("pk").values("format__game")[:1]
    unclaimed.update(introduced_by=models.Subquery(first))


class Migration(migrations.Migration):

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        ('ratings', '0016_earlier_names'),
    ]

    operations = [
        migrations.CreateModel(
            name='LinkAccount',
            fields=[
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.AddField(
            model_name='apikey',
            name='is_trusted',
            field=models.BooleanField(db_default=False, default=False, help_text="Other games' players too: it reads their names on a private site, and its links sign them in, however their account was made. It can report a match for any ID, so trust only your own servers.", verbose_name='trusted with all who play its game'),
        ),
        migrations.AlterField(
            model_name='apikey',
            name='can_correct',
            field=models.BooleanField(default=False, help_text='Corrections, starting ratings and bans.'),
        ),
        migrations.AlterField(
            model_name='player',
            name='introduced_by',
            field=models.ForeignKey(blank=True, db_index=False, help_text='The game of their first match, ticket or starting rating. No other can change this player.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='ratings.game'),
        ),
        migrations.RunPython(mark_link_accounts, migrations.RunPython.noop),
        migrations.RunPython(introduce_by_starting_ratings, migrations.RunPython.noop),
    ]
