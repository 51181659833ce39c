from django.db import models
from django.utils.translation import pgettext_lazy

from ratings.models import Format, Player
from ratings.models.fields import MomentField
from ratings.models.fixtures import Fixture


class Challenge(models.Model):
    """One member's wish to play another. It binds neither, and moves no rating."""

    class Status(models.TextChoices):
        OFFERED = "offered", pgettext_lazy("challenge", "Offered")
        ACCEPTED = "accepted", pgettext_lazy("challenge", "Accepted")
        DECLINED = "declined", pgettext_lazy("challenge", "Declined")
        WITHDRAWN = "withdrawn", pgettext_lazy("challenge", "Withdrawn")
        EXPIRED = "expired", pgettext_lazy("challenge", "Expired")
        PLAYED = "played", pgettext_lazy("challenge", "Played")

    UNDER_WAY = (Status.OFFERED, Status.ACCEPTED)

    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    challenger = models.ForeignKey(Player, models.CASCADE, related_name="+")
    challenged = models.ForeignKey(Player, models.CASCADE, related_name="+")
    # The match that was last recorded for it.
    fixture = models.ForeignKey(Fixture, models.SET_NULL, null=True, related_name="challenges")
    status = models.CharField(max_length=9, choices=Status, default=Status.OFFERED)
    offered_at = MomentField()
    expires_at = MomentField()
    has_news = models.BooleanField(default=False)  # an answer that the challenger has not dismissed

    class Meta:
        default_permissions = ()
        # No index on the status: a planner would prefer it to the player's, on every page.

    def __str__(self) -> str:
        return f"Challenge {self.pk}"

    def opponent_of(self, player: Player) -> Player:
        return self.challenged if self.challenger_id == player.pk else self.challenger
