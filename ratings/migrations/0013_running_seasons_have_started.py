from django.db import migrations
from django.utils import timezone


def pass_over_running_seasons(apps, schema_editor):
    """A season that began before the upgrade is not news."""
    now = timezone.now()
    running = apps.get_model("ratings", "Scope").objects.filter(starts_at__lte=now, ends_at__gt=now)
    for game_id, slug in set(running.values_list("format__game", "slug")):
        apps.get_model("ratings", "Feed").objects.update_or_create(
            game_id=game_id, defaults={"started_season": slug}
        )


class Migration(migrations.Migration):
    dependencies = [("ratings", "0012_permissions_and_milestones")]

    operations = [migrations.RunPython(pass_over_running_seasons, migrations.RunPython.noop)]
