"""The names that search reads lose their accents."""

from django.db import migrations

from ratings.models.names import searchable


def fold_again(apps, schema_editor):
    players = apps.get_model("ratings", "Player").objects.values_list("pk", "name", "folded_name")
    changed = [
        (folded, pk)
        for pk, name, stored in players.iterator(5000)
        if (folded := searchable(name)) != stored
    ]
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany("UPDATE ratings_player SET folded_name = %s WHERE id = %s", changed)


class Migration(migrations.Migration):
    dependencies = [("ratings", "0007_jobs")]
    operations = [migrations.RunPython(fold_again, migrations.RunPython.noop)]
