"""Pardons, amnesties, restrictions and bans.

A pardon or a restriction is keyed by a seat in a match, so that it holds through a merge.
"""

from django.db import models

from ratings.models import Format, Game, Match, Player
from ratings.models.fields import MomentField
from ratings.models.fixtures import Fixture
from ratings.models.players import MAX_ID_LENGTH


class Abandonment(Match):
    """A ranked match that somebody left, as admin lists it."""

    class Meta:
        proxy = True
        default_permissions = ("view",)


class NoShow(Fixture):
    """A ranked match that was cancelled because somebody did not come, as admin lists it."""

    class Meta:
        proxy = True
        verbose_name = "no-show"
        default_permissions = ("view",)


class Pardon(models.Model):
    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    match = models.CharField(max_length=MAX_ID_LENGTH)
    seat = models.PositiveSmallIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["format", "match", "seat"], name="one_pardon_per_seat")
        ]

    def __str__(self) -> str:
        return f"Pardon in {self.match}"


class Amnesty(models.Model):
    """Pardons every abandonment in a period, those that are reported afterwards too."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="+")
    starts_at = MomentField("from")
    ends_at = MomentField("until")

    class Meta:
        verbose_name_plural = "amnesties"
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"Amnesty {self.pk}"


class Restriction(models.Model):
    """What one strike cost, stored for staff to see and to lift.

    Whether a player may queue is worked out from the match log. Only a lift is read from here.
    """

    class Status(models.TextChoices):
        ACTIVE = "active"
        EXPIRED = "expired"
        LIFTED = "lifted"
        WITHDRAWN = "withdrawn"  # a pardon, a void or a correction took its cause away

    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    match = models.CharField(max_length=MAX_ID_LENGTH)
    seat = models.PositiveSmallIntegerField()
    player = models.ForeignKey(Player, models.CASCADE, related_name="restrictions")
    strikes = models.PositiveIntegerField()
    starts_at = MomentField("from")
    ends_at = MomentField("until")
    status = models.CharField(max_length=9, choices=Status, default=Status.ACTIVE)

    class Meta:
        default_permissions = ("view",)
        permissions = [("pardon", "Can pardon abandonments and lift restrictions")]
        constraints = [
            models.UniqueConstraint(
                fields=["format", "match", "seat"], name="one_restriction_per_seat"
            )
        ]
        indexes = [models.Index(fields=["status", "ends_at"], name="restriction_status")]

    def __str__(self) -> str:
        return f"Restriction {self.pk}"


class Ban(models.Model):
    """Closes a game, or the whole site, to a player. A merge passes it to the survivor."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="bans")
    game = models.ForeignKey(Game, models.CASCADE, null=True, related_name="+")  # none: the site
    reason = models.TextField()
    created_at = MomentField("from")
    until = MomentField(null=True)
    lifted_at = MomentField("lifted", null=True)

    class Meta:
        default_permissions = ("view",)
        permissions = [("ban_player", "Can ban players and lift bans")]

    def __str__(self) -> str:
        return f"Ban {self.pk}"
