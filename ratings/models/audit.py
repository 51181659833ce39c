from django.db import models

from ratings.models.games import Format
from ratings.models.players import Player


class AuditEntry(models.Model):
    """Who corrected what, when and why. Players are referenced, never named, to allow anonymity."""

    created_at = models.DateTimeField("when")
    actor = models.CharField("who", max_length=200)
    action = models.CharField(max_length=40, db_index=True)
    format = models.ForeignKey(Format, models.PROTECT, null=True, related_name="+")
    player = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+")
    reason = models.TextField()
    details = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.action} by {self.actor}"
