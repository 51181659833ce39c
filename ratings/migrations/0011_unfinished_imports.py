from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0010_imports_of_ratings_and_new_formats'),
    ]

    operations = [
        migrations.AddField(
            model_name='import',
            name='is_unfinished',
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
