from typing import Any

from django.db import models

from ratings.models import Board, Game, Player, Scope
from ratings.models.fields import DerivedKey, MomentField


class Season(models.Model):
    """A period of a game, which each of its formats rates in the scope with the same slug."""

    game = models.ForeignKey(Game, models.PROTECT, related_name="seasons")
    slug = models.SlugField()
    name = models.CharField(max_length=100)
    starts_at = MomentField(help_text="The season includes its start.")
    ends_at = MomentField(help_text="The season excludes its end.")
    repeat_months = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        help_text="Schedule the next season this many months after this one, and so on.",
    )
    closes_itself = models.BooleanField(
        editable=False,
        help_text="Not if it was already over when created: its history may not be imported yet.",
    )
    closed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-starts_at"]
        constraints = [
            models.UniqueConstraint(fields=["game", "slug"], name="one_season_per_slug"),
            models.CheckConstraint(
                name="seasons_end_after_they_start",
                condition=models.Q(ends_at__gt=models.F("starts_at")),
                violation_error_message="A season must end after it starts.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def subject(self) -> dict[str, Any]:
        """How the audit log names it."""
        return {"game": self.game.slug, "season": self.slug}

    @property
    def scopes(self) -> models.QuerySet[Scope]:
        return Scope.objects.filter(format__game=self.game_id, slug=self.slug)


class Snapshot(models.Model):
    """A format's final standings in a season. It never changes: an amendment stands beside it.

    Its rows, ranks and distributions include hidden players. See `seasons.hiding`.
    """

    season = models.ForeignKey(Season, models.PROTECT, related_name="snapshots")
    scope = models.ForeignKey(Scope, models.PROTECT, related_name="snapshots", db_index=False)
    revision = models.PositiveSmallIntegerField()  # 1 is the original
    created_at = models.DateTimeField()
    note = models.TextField(blank=True, help_text="Why it was amended.")
    rules = models.JSONField()  # as they were at the closing, so that badges never change
    # By board: each rating held, ascending, with the number of players who hold it.
    distributions = models.JSONField(default=dict)

    class Meta:
        ordering = ["revision"]
        constraints = [
            models.UniqueConstraint(fields=["scope", "revision"], name="one_snapshot_per_revision")
        ]

    def __str__(self) -> str:
        return f"{self.season}, revision {self.revision}"


class SnapshotRow(models.Model):
    pk = models.CompositePrimaryKey("snapshot", "board", "position")
    snapshot = DerivedKey(Snapshot, related_name="rows")
    board = models.SmallIntegerField(choices=Board)
    position = models.IntegerField()
    rank = models.IntegerField(null=True)
    player = DerivedKey(Player, related_name="+")
    rating = models.IntegerField()
    change = models.IntegerField()
    wins = models.IntegerField()
    losses = models.IntegerField()
    draws = models.IntegerField()
    opponent_total = models.BigIntegerField()
    played = models.IntegerField()
    deviation = models.IntegerField(null=True)
    # Only where the snapshot's rules rank by strength.
    strength = models.IntegerField(null=True)
    margin = models.IntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["player", "snapshot"], name="player_snapshots")]


class Freshness(models.Model):
    """Whether a closed season's latest snapshot still agrees with one format's ratings."""

    scope = models.OneToOneField(Scope, models.CASCADE, primary_key=True)
    season = models.ForeignKey(Season, models.CASCADE, related_name="freshness")
    doubts = models.BigIntegerField(default=1)  # one more for each write that may have reached it
    answered = models.BigIntegerField(default=0)  # `doubts` as of the last comparison
    is_stale = models.BooleanField(default=False)
