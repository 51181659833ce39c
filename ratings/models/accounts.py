from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from ratings.models.games import ApiKey, Format
from ratings.models.players import Player


class SiteSettings(models.Model):
    """What staff decide for the whole site. There is at most one row."""

    class Visibility(models.TextChoices):
        PUBLIC = "public", _("Anyone")
        MEMBERS = "members", _("Only members, who join by invitation")

    name = models.CharField("site name", max_length=60, default="Ladderhouse")
    visibility = models.CharField(
        "who may see it", max_length=7, choices=Visibility, default=Visibility.PUBLIC
    )
    colour = models.CharField(
        max_length=7,
        blank=True,
        help_text="Such as #0b7a5c. It is darkened or lightened wherever text needs that.",
    )
    # A PNG in base 64. Here rather than in a file, so that every host and each backup has it.
    logo_png = models.TextField(blank=True, editable=False)
    logo_version = models.CharField(max_length=16, blank=True, editable=False)
    sign_up_open = models.BooleanField(
        "visitors can sign up",
        default=True,
        help_text="On a public site. Invitations, sign-in links and claim links always work.",
    )
    time_zone = models.CharField(max_length=64, default="UTC")
    language = models.CharField(max_length=10, default="en")

    class Meta:
        verbose_name = verbose_name_plural = "site settings"

    def __str__(self) -> str:
        return "Site settings"

    @classmethod
    def load(cls) -> "SiteSettings":
        return cls.objects.defer("logo_png").filter(pk=1).first() or cls(pk=1)

    @property
    def zone(self) -> ZoneInfo:
        """The time zone in force."""
        is_chosen = self.time_zone != "UTC" and not settings.TIME_ZONE_IS_SET
        return ZoneInfo(self.time_zone if is_chosen else settings.TIME_ZONE)

    @property
    def is_private(self) -> bool:
        return self.visibility != self.Visibility.PUBLIC


class AccountLanguage(models.Model):
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )
    language = models.CharField(max_length=10)
    is_chosen = models.BooleanField(default=False)  # or else it is their browser's

    class Meta:
        default_permissions = ()


class SharedLink(models.Model):
    """A ladder's link for many people. Its token is stored unhashed, so staff can see it again."""

    class Purpose(models.TextChoices):
        INVITATION = "invitation"
        SCREEN = "screen"
        EMBED = "embed"

    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    purpose = models.CharField(max_length=10, choices=Purpose)
    token = models.CharField(max_length=32, unique=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["format", "purpose"], name="one_link_per_purpose")
        ]

    @property
    def path(self) -> str:
        if self.purpose == self.Purpose.INVITATION:
            return reverse("invitation", args=[self.token])
        page = reverse(self.purpose, args=[self.format.game.slug, self.format.slug])
        return f"{page}?link={self.token}"


class ClaimRequest(models.Model):
    """A member's request to claim a player who has no account. It waits for staff."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name="account"
    )
    player = models.ForeignKey(Player, models.CASCADE, related_name="+", verbose_name="says it is")
    created_at = models.DateTimeField("asked")

    class Meta:
        default_permissions = ("view",)
        verbose_name = "“this is me” request"

    def __str__(self) -> str:
        return f"{self.user} as {self.player.name_and_id}"


class PlayerLink(models.Model):
    """A single-use link that signs a player in, or claims them. Only its hash is kept."""

    class Purpose(models.TextChoices):
        SIGN_IN = "sign-in"
        CLAIM = "claim"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=7, choices=Purpose)
    player = models.ForeignKey(Player, models.CASCADE, related_name="links")
    key = models.ForeignKey(ApiKey, models.CASCADE, null=True, related_name="+")  # that asked
    expires_at = models.DateTimeField(db_index=True)


class LinkAccount(models.Model):
    """Marks an account that a sign-in link made. Only a trusted key's link opens any other."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )

    class Meta:
        default_permissions = ()
