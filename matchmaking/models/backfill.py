from django.db import models

from ratings.models.fields import MomentField
from ratings.models.fixtures import Fixture


class BackfillRequest(models.Model):
    """Seats that a running match wants from the queue. It is deleted once filled or expired."""

    fixture = models.ForeignKey(Fixture, models.CASCADE, related_name="+", db_index=False)
    side = models.PositiveSmallIntegerField()
    seats = models.PositiveSmallIntegerField()  # those still wanted
    asked_at = MomentField()
    expires_at = MomentField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["fixture", "side"], name="one_backfill_per_side")
        ]

    def __str__(self) -> str:
        return f"Backfill request {self.pk}"
