from contextlib import suppress

from django.db import DatabaseError, migrations, transaction


def index_names(apps, schema_editor):
    """A server that lacks pg_trgm, or will not let us add it, goes on searching without an index."""
    if schema_editor.connection.vendor == "postgresql":
        with suppress(DatabaseError), transaction.atomic():
            schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            schema_editor.execute(
                "CREATE INDEX player_name_parts ON ratings_player USING gin (folded_name gin_trgm_ops)"
            )


class Migration(migrations.Migration):
    dependencies = [("ratings", "0022_every_match_has_ended")]

    operations = [migrations.RunPython(index_names)]
