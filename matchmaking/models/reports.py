from django.db import models

from ratings.models import Player
from ratings.models.fields import MomentField
from ratings.models.fixtures import Fixture, State
from ratings.models.players import MAX_ID_LENGTH


class Decision(models.TextChoices):
    """How a report came to settle its fixture."""

    CONFIRMED = "confirmed"
    STANDING = "standing", "Stood at once"  # and can still be disputed
    UNANSWERED = "unanswered", "Stood unanswered"
    RESOLVED = "resolved", "Resolved by staff"


class PlayerReport(models.Model):
    """One player's word on how a match ended. The fixture's seats hold what it says of each.

    Whether it is pending or disputed is its fixture's state.
    """

    fixture = models.OneToOneField(Fixture, models.CASCADE, related_name="report")
    seat = models.PositiveSmallIntegerField(null=True)  # the reporter's, if they played
    # Set only for a match that the queue did not make.
    recorded_by = models.ForeignKey(Player, models.SET_NULL, null=True, related_name="+")
    score_text = models.CharField("score", max_length=MAX_ID_LENGTH, blank=True)
    reported_at = MomentField()
    ended_at = MomentField()  # of the match
    stands_at = MomentField()
    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    decided_at = MomentField(null=True, db_index=True)  # when it gave the match a result
    objection = models.TextField(blank=True)
    objector_seat = models.PositiveSmallIntegerField(null=True)

    class Meta:
        default_permissions = ("view",)
        permissions = [
            ("resolve_dispute", "Can resolve a disputed report"),
            ("keep_score", "Can record anyone's games, and add guests"),
        ]

    def __str__(self) -> str:
        return f"Report of {self.fixture}"

    @property
    def status(self) -> str:
        """One of `STATUSES`."""
        return _UNDECIDED.get(self.fixture.state) or self.decision or "superseded"

    @property
    def reporter(self) -> Player | None:
        if self.seat is None:
            return self.recorded_by
        return next(seat.player for seat in self.fixture.seats.all() if seat.seat == self.seat)


_UNDECIDED: dict[str, str] = {State.REPORTED: "pending", State.DISPUTED: "disputed"}
_IS_CLOSED = ~models.Q(fixture__state__in=list(_UNDECIDED))

#: The words in which people read of a report, each with the filter for the reports that have it.
STATUSES = {
    **{word: models.Q(fixture__state=state) for state, word in _UNDECIDED.items()},
    **{word: _IS_CLOSED & models.Q(decision=word) for word in Decision.values},
    "superseded": _IS_CLOSED & models.Q(decision=""),  # finished or cancelled some other way
}
