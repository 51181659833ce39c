"""A job was a stored request, and an upload had a runner of its own. Now a job names a function."""

from django.conf import settings
from django.db import migrations, models
from django.utils import timezone


def end_stored_requests(apps, schema_editor):
    """No code can make them again, so whoever asked is told to ask again."""
    for job in apps.get_model("ratings", "Job").objects.all():
        is_applied = job.is_change and "redirect" in (job.outcome or {})
        job.outcome = {"is_applied": True} if is_applied else None
        if not job.finished_at:
            job.finished_at = timezone.now()
            job.error = "Ladderhouse was upgraded while it waited, so ask for it again."
        elif not is_applied:
            job.error = "Ladderhouse has been upgraded since, so ask for it again."
        job.save()


def give_uploads_their_jobs(apps, schema_editor):
    users = apps.get_model(settings.AUTH_USER_MODEL).objects
    waiting = apps.get_model("ratings", "Upload").objects.filter(
        status__in=["checking", "importing"]
    )
    for upload in waiting.order_by("updated_at"):
        user = users.filter(username=upload.actor).first()
        is_confirmed = upload.status == "importing"
        apps.get_model("ratings", "Job").objects.create(
            name="import upload" if is_confirmed else "check upload",
            arguments={"upload_id": upload.pk.hex, "revision": upload.revision},
            actor=upload.actor,
            user=user,
            permissions=["ratings.add_import"] if user else [],
            is_change=is_confirmed,
            is_long=True,
            key=upload.pk.hex,
            created_at=upload.updated_at,
        )


class Migration(migrations.Migration):
    dependencies = [("ratings", "0019_twin_rows")]

    operations = [
        migrations.AddField("job", "name", models.TextField(default="")),
        migrations.AddField("job", "arguments", models.JSONField(default=dict)),
        migrations.AddField("job", "actor", models.CharField("who", max_length=200, default="")),
        migrations.AddField("job", "permissions", models.JSONField(default=list)),
        migrations.AddField("job", "is_long", models.BooleanField(default=False)),
        migrations.AddField("job", "key", models.TextField(default="")),
        migrations.AddField("job", "page", models.JSONField(null=True)),
        migrations.AddField("job", "error", models.TextField(default="")),
        migrations.RemoveField("job", "path"),
        migrations.RemoveField("job", "query"),
        migrations.RemoveField("job", "form"),
        migrations.RemoveField("job", "messages"),
        migrations.RemoveField("upload", "attempts"),
        migrations.RunPython(end_stored_requests, migrations.RunPython.noop),
        migrations.RunPython(give_uploads_their_jobs, migrations.RunPython.noop),
    ]
