from django.db import models

from ratings.models import Format
from ratings.models.fields import MomentField
from ratings.models.matches import RESULT_CHOICES
from ratings.models.players import MAX_ID_LENGTH


class PlayerReport(models.Model):
    """One player's word on how their queue match ended."""

    class Status(models.TextChoices):
        PENDING = "pending"
        CONFIRMED = "confirmed"
        UNANSWERED = "unanswered", "Stood unanswered"
        DISPUTED = "disputed"
        RESOLVED = "resolved", "Resolved by staff"
        SUPERSEDED = "superseded"  # the match was finished or cancelled some other way

    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    match = models.CharField(max_length=MAX_ID_LENGTH)
    seat = models.PositiveSmallIntegerField()  # the reporter's
    own_result = models.CharField(max_length=9, choices=RESULT_CHOICES)
    opponent_result = models.CharField(max_length=9, choices=RESULT_CHOICES)
    reported_at = MomentField()
    stands_at = MomentField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    objection = models.TextField(blank=True)

    class Meta:
        default_permissions = ("view",)
        permissions = [("resolve_dispute", "Can resolve a disputed report")]
        constraints = [
            models.UniqueConstraint(fields=["format", "match"], name="one_report_per_match")
        ]
        indexes = [models.Index(fields=["status", "stands_at"], name="report_status")]

    def __str__(self) -> str:
        return f"Report of {self.match}"

    @property
    def results(self) -> tuple[str, str]:
        """In the order of the seats."""
        if self.seat == 0:
            return self.own_result, self.opponent_result
        return self.opponent_result, self.own_result
