from django.db import models

from ratings.models import Format, Player
from ratings.models.fields import MomentField
from ratings.models.matches import RESULT_CHOICES
from ratings.models.players import MAX_ID_LENGTH


class PlayerReport(models.Model):
    """One player's word on how a match ended, whatever its shape and whoever opened it."""

    class Status(models.TextChoices):
        PENDING = "pending"
        CONFIRMED = "confirmed"
        STANDING = "standing", "Stood at once"  # and can still be disputed
        UNANSWERED = "unanswered", "Stood unanswered"
        DISPUTED = "disputed"
        RESOLVED = "resolved", "Resolved by staff"
        SUPERSEDED = "superseded"  # the match was finished or cancelled some other way

    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    match = models.CharField(max_length=MAX_ID_LENGTH)
    seat = models.PositiveSmallIntegerField(null=True)  # the reporter's, if they played
    # Set only for a match that the queue did not make.
    recorded_by = models.ForeignKey(Player, models.SET_NULL, null=True, related_name="+")
    score_text = models.CharField("score", max_length=MAX_ID_LENGTH, blank=True)
    reported_at = MomentField()
    ended_at = MomentField()  # of the match
    stands_at = MomentField()
    decided_at = MomentField(null=True, db_index=True)  # when it gave the match a result
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    objection = models.TextField(blank=True)
    objector_seat = models.PositiveSmallIntegerField(null=True)

    class Meta:
        default_permissions = ("view",)
        permissions = [
            ("resolve_dispute", "Can resolve a disputed report"),
            ("keep_score", "Can record anyone's games, and add guests"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["format", "match"], name="one_report_per_match")
        ]
        indexes = [models.Index(fields=["status", "stands_at"], name="report_status")]

    def __str__(self) -> str:
        return f"Report of {self.match}"

    @property
    def reporter(self) -> Player | None:
        return self.recorded_by if self.seat is None else list(self.seats.all())[self.seat].player


class ReportedSeat(models.Model):
    """What a report says of one player, and what it still needs from them."""

    report = models.ForeignKey(PlayerReport, models.CASCADE, related_name="seats", db_index=False)
    seat = models.PositiveSmallIntegerField()
    player = models.ForeignKey(Player, models.CASCADE, related_name="+")
    side = models.PositiveSmallIntegerField()
    result = models.CharField(max_length=9, choices=RESULT_CHOICES, blank=True)
    place = models.PositiveIntegerField(null=True)
    score = models.FloatField(null=True)
    is_awaited = models.BooleanField(default=False)
    has_answered = models.BooleanField(default=False)  # in person, not through a teammate
    has_news = models.BooleanField(default=False)  # of a decision that they took no part in

    class Meta:
        default_permissions = ()
        ordering = ["seat"]
        constraints = [models.UniqueConstraint(fields=["report", "seat"], name="one_word_per_seat")]

    def __str__(self) -> str:
        return f"Seat {self.seat} of report {self.report_id}"


class CallOff(models.Model):
    """A player's wish to cancel an open match, which happens once every side has one."""

    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    match = models.CharField(max_length=MAX_ID_LENGTH)
    seat = models.PositiveSmallIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["format", "match", "seat"], name="one_call_off_per_seat"
            )
        ]

    def __str__(self) -> str:
        return f"Call-off of {self.match}"
