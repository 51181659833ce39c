from django.db import models

from ratings.models.games import ApiKey
from ratings.models.players import Player


class SiteSettings(models.Model):
    """What staff decide for the whole site. There is at most one row."""

    sign_up_open = models.BooleanField(
        "visitors can sign up",
        default=True,
        help_text="Sign-in links from games and claim links from staff work either way.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "site settings"

    def __str__(self) -> str:
        return "Site settings"

    @classmethod
    def load(cls) -> "SiteSettings":
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class PlayerLink(models.Model):
    """A single-use link that signs a player in, or claims their record. Only its hash is kept."""

    class Purpose(models.TextChoices):
        SIGN_IN = "sign-in"
        CLAIM = "claim"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=7, choices=Purpose)
    player = models.ForeignKey(Player, models.CASCADE, related_name="links")
    key = models.ForeignKey(ApiKey, models.CASCADE, null=True, related_name="+")  # that asked
    expires_at = models.DateTimeField(db_index=True)
