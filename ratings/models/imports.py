from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone

from ratings.models.games import Format


def uploads_folder() -> Path:
    return Path(settings.MEDIA_ROOT) / "imports"


class Import(models.Model):
    """One file's worth of matches. It names no player, so it can outlive an anonymisation."""

    format = models.ForeignKey(Format, models.PROTECT, related_name="imports")
    file_name = models.CharField("file", max_length=255)
    actor = models.CharField("who", max_length=200, default="")
    created_at = models.DateTimeField("when", default=timezone.now, editable=False)
    added = models.PositiveIntegerField("matches added", default=0)
    # The site's, in which times without a zone were read: see `importing.zones`.
    time_zone = models.CharField(
        max_length=64, default=timezone.get_current_timezone_name, editable=False
    )
    undone_at = models.DateTimeField(null=True, editable=False)
    # While it is being stored or undone: see `importing.removing`.
    is_unfinished = models.BooleanField(default=False, editable=False)
    # The first import of this file, if this is of a later version.
    original = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # Checksums of the file's first rows.
    opening = models.JSONField(default=list)
    # How its table was read, for the next file with those headers: see `importing.answers`.
    answers = models.JSONField(default=dict)
    # For each match that a sync set aside: its ID now, and its ID before.
    replaced = models.JSONField(default=list)
    # For each starting rating that it overwrote: the player's key, rating, deviation and import.
    replaced_starts = models.JSONField(default=list)
    # The matches of other imports that its file also holds: see `importing.sharing`.
    shared = models.JSONField(default=list)
    # The players that it created have primary keys above the first of these, up to the second.
    last_earlier_player = models.BigIntegerField(default=0)
    last_own_player = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return self.file_name


class Upload(models.Model):
    """A file on its way from admin to the log. The file and its preview go once it is done."""

    class Status(models.TextChoices):
        CHECKING = "checking"
        REFUSED = "refused"
        READY = "ready"
        IMPORTING = "importing"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=uuid4)
    format = models.ForeignKey(Format, models.CASCADE, null=True, related_name="+")
    # Without a format: the path and the preset of the one that the import is to create.
    new_format = models.CharField(max_length=200, default="")
    preset = models.CharField(max_length=40, default="")
    file_name = models.CharField("file", max_length=255)
    actor = models.CharField("who", max_length=200)
    status = models.CharField(max_length=9, choices=Status, default=Status.CHECKING)
    options = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    # Counts the changes to `options`, so that only what was previewed can be confirmed.
    revision = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField()
    result = models.ForeignKey(Import, models.PROTECT, null=True, related_name="+")

    class Meta:
        default_permissions = ()  # those of `Import` apply

    def __str__(self) -> str:
        return self.file_name

    @property
    def folder(self) -> Path:
        return uploads_folder() / str(self.pk)

    @property
    def is_with_worker(self) -> bool:
        return self.status in (self.Status.CHECKING, self.Status.IMPORTING)


class TwinRow(models.Model):
    """A row of a file that was passed over, as the log has its match under another ID."""

    imported_by = models.ForeignKey(Import, models.CASCADE, related_name="twin_rows")
    row = models.TextField()  # its ID
    fingerprint = models.BigIntegerField()
    ended_at = models.BigIntegerField(default=0)  # the row's own time, as a moment
    match = models.TextField()  # its `external_id`, since keys change

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["row"], name="twin_by_row")]

    def __str__(self) -> str:
        return self.row
