from django.conf import settings
from django.db import models
from django.urls import reverse

from ratings.models.fields import FoldedName, IndexFor, MomentField
from ratings.models.games import Game
from ratings.models.imports import Import

MAX_ID_LENGTH = 200
#: These begin the IDs that we make ourselves: for a sign-up, and for an anonymised player.
SELF_REGISTERED, ANONYMOUS_ID = "account:", "anonymous:"


class Player(models.Model):
    """A human or an AI, known across all games by the operator's own ID."""

    external_id = models.CharField("ID", max_length=MAX_ID_LENGTH)
    name = models.CharField(max_length=MAX_ID_LENGTH)
    folded_name = FoldedName(editable=False)
    keeps_name = models.BooleanField(
        "keep this name",
        db_default=False,
        default=False,
        help_text="No result or ticket changes it. Renaming a player here ticks this.",
    )
    introduced_by = models.ForeignKey(
        Game,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
        help_text="The game of their first match, ticket or starting rating. No other can "
        "change this player.",
    )
    # The time of the result or ticket that last changed their name, level or owner.
    described_at = MomentField(null=True, editable=False)
    ai_level = models.PositiveSmallIntegerField(
        "AI level", null=True, blank=True, help_text="Empty for a human. It is not a rating."
    )
    owner = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="ais", db_index=False
    )
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="player",
        verbose_name="account",
    )
    hidden = models.BooleanField(db_default=False, default=False, editable=False)
    # Such as {"country": "NO"}, or null for none. Only `corrections.tagging` may change them.
    tags = models.JSONField(null=True, editable=False)
    # The row outlives a merge, so that results sent under the old ID reach the right player.
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="aliases", db_index=False
    )

    class Meta:
        permissions = [("hide_player", "Can hide players from the tables")]
        constraints = [
            models.UniqueConstraint(fields=["external_id"], name="one_player_per_id"),
            models.CheckConstraint(
                name="only_ais_have_owners",
                condition=models.Q(owner=None) | models.Q(ai_level__isnull=False),
                violation_error_message="Only an AI can have an owner.",
            ),
            models.CheckConstraint(
                name="only_humans_have_accounts",
                condition=models.Q(user=None) | models.Q(ai_level=None),
                violation_error_message="Only a human can have an account.",
            ),
        ]
        indexes = [
            *(IndexFor(name, [name], f"player_{name}") for name in ("owner", "merged_into")),
            models.Index(fields=["id"], name="hidden_players", condition=models.Q(hidden=True)),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("player", args=[self.external_id])

    @property
    def name_and_id(self) -> str:
        return self.name if self.name == self.external_id else f"{self.name} ({self.external_id})"

    @property
    def is_ai(self) -> bool:
        return self.ai_level is not None

    @property
    def is_erased(self) -> bool:
        return self.external_id.startswith(ANONYMOUS_ID)

    @property
    def identities(self) -> models.QuerySet["Player"]:
        """The player, and those who were merged into them."""
        return Player.objects.filter(models.Q(pk=self.pk) | models.Q(merged_into=self))


class PlayerName(models.Model):
    """A name that a renamed player has had, or that an imported file gave them.

    After a merge it stays with the merged row, so read those of all a player's `identities`.
    """

    player = models.ForeignKey(Player, models.CASCADE, related_name="names")
    name = models.TextField()
    # Only a name that has one leads a later import to the player, as they did not choose it.
    imported_by = models.ForeignKey(Import, models.CASCADE, null=True, related_name="names")

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["player", "name"],
                name="one_row_per_own_name",
                condition=models.Q(imported_by=None),
            )
        ]

    def __str__(self) -> str:
        return self.name
