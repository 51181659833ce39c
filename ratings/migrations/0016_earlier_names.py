"""Players' earlier names. Until now only admin's history kept any."""

import django.db.models.deletion
from django.db import migrations, models


def fill_from_admin_history(apps, schema_editor):
    """Each entry has the name that the player had once it was saved."""
    Player, PlayerName = (apps.get_model("ratings", name) for name in ("Player", "PlayerName"))
    entries = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="ratings", content_type__model="player"
    )
    logged = {(int(pk), name) for pk, name in entries.values_list("object_id", "object_repr")}
    players = Player.objects.only("name").in_bulk({pk for pk, _ in logged})
    PlayerName.objects.bulk_create(
        PlayerName(player_id=pk, name=name)
        for pk, name in sorted(logged)
        if pk in players and name != players[pk].name
    )


class Migration(migrations.Migration):

    dependencies = [
        ('admin', '0003_logentry_add_action_flag_choices'),
        ('contenttypes', '0002_remove_content_type_name'),
        ('ratings', '0015_events_of_the_queue'),
    ]

    operations = [
        migrations.CreateModel(
            name='PlayerName',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('imported_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='names', to='ratings.import')),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='names', to='ratings.player')),
            ],
            options={
                'default_permissions': (),
                'constraints': [models.UniqueConstraint(condition=models.Q(('imported_by', None)), fields=('player', 'name'), name='one_row_per_own_name')],
            },
        ),
        migrations.RunPython(fill_from_admin_history, migrations.RunPython.noop),
    ]
