from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0004_carry_over_queues_and_reports")]
    operations = [
        migrations.RemoveField(
            model_name='playerreport',
            name='opponent_result',
        ),
        migrations.RemoveField(
            model_name='playerreport',
            name='own_result',
        ),
        migrations.RemoveField(
            model_name='queuesettings',
            name='player_reporting',
        ),
        migrations.RemoveField(
            model_name='ticket',
            name='last_opponent',
        ),
    ]
