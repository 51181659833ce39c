from django.db import models
from django.utils import timezone

from ratings.models.games import Format


class Import(models.Model):
    """One file's worth of matches."""

    format = models.ForeignKey(Format, models.PROTECT, related_name="imports")
    file_name = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.file_name
