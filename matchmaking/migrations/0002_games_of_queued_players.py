from django.db import migrations
from django.db.models import OuterRef, Subquery


def name_introducing_games(apps, schema_editor):
    """Of the players who have queued, but have no match yet."""
    tickets = apps.get_model("matchmaking", "Ticket").objects
    first_game = tickets.filter(player=OuterRef("pk")).order_by("pk").values("game")[:1]
    queued = apps.get_model("ratings", "Player").objects.filter(pk__in=tickets.values("player"))
    queued.filter(introduced_by=None).exclude(external_id__startswith="account:").update(
        introduced_by=Subquery(first_game)
    )


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0001_initial"), ("ratings", "0003_fill_causes_and_owners")]
    operations = [migrations.RunPython(name_introducing_games)]
