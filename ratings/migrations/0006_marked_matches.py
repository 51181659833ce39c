from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ratings', '0005_judge_crowds_again'),
    ]

    operations = [
        migrations.AddField(
            model_name='dirtymark',
            name='matches',
            field=models.TextField(null=True),
        ),
    ]
