"""The match log, from which every rating is derived.

Its keys have no constraints, whose checks would be a third of the database's work on a result.
A result holds its players until it commits, its dirty mark holds its format, and `verify_ratings`
checks them all. Whoever deletes a player must lock them first, and then look for their matches.
"""

from django.db import models
from django.urls import reverse

from ratings.engine.vocabulary import Kind, Result
from ratings.models.fields import DerivedKey, IndexFor, MomentField
from ratings.models.games import Format
from ratings.models.imports import Import
from ratings.models.players import MAX_ID_LENGTH, Player

KIND_CHOICES = [(kind.value, kind.title()) for kind in Kind]
RESULT_CHOICES = [(result.value, result.title()) for result in Result]
_LEFT = models.Q(result=Result.ABANDONED.value)


class Match(models.Model):
    """Who played, how it ended and when.

    Primary keys ascend in the order that results arrived, which breaks ties in `ended_at`. Until
    it has a result, a match is only a `Fixture`.
    """

    format = models.ForeignKey(
        Format, models.PROTECT, related_name="matches", db_index=False, db_constraint=False
    )
    external_id = models.CharField("ID", max_length=MAX_ID_LENGTH)
    kind = models.CharField(max_length=8, choices=KIND_CHOICES)
    started_at = MomentField(null=True, blank=True, help_text="Known for queue matches.")
    ended_at = MomentField()
    duration = models.FloatField(null=True, blank=True, help_text="In seconds.")
    voided = models.BooleanField(db_default=False)
    # These three are shown, and never rated.
    score_text = models.CharField("score", max_length=MAX_ID_LENGTH, null=True, blank=True)
    event = models.CharField(max_length=MAX_ID_LENGTH, null=True, blank=True)
    metadata = models.TextField(null=True, blank=True)  # JSON, for staff and the game's keys
    # Where the queue made it, and where it should be played.
    pool = models.CharField(max_length=MAX_ID_LENGTH, null=True, editable=False)
    region = models.CharField(max_length=MAX_ID_LENGTH, null=True, editable=False)
    # Why it is void: see `corrections.void_causes`. Null if it is not, or was reported as void.
    void_causes = models.JSONField(null=True, editable=False)
    # A digest of the report as it first came, so that a retry is known even after a correction.
    fingerprint = models.BigIntegerField(null=True, editable=False)
    imported_by = models.ForeignKey(
        Import,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="matches",
        db_index=False,
        db_constraint=False,
    )

    class Meta:
        verbose_name_plural = "matches"
        permissions = [("correct_match", "Can void, restore and fix matches")]
        constraints = [
            models.UniqueConstraint(fields=["external_id", "format"], name="one_match_per_id"),
        ]
        indexes = [
            # To use it, a query must compare `ended_at` with something, if only `BEGINNING`.
            IndexFor("ended_at", ["format", "ended_at", "id"], "match_order"),
            models.Index(fields=["id"], name="void_matches", condition=models.Q(voided=True)),
            IndexFor("imported_by", ["imported_by"], "match_import"),
        ]

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.format.game.slug, self.format.slug, self.external_id])


class Participant(models.Model):
    pk = models.CompositePrimaryKey("match", "seat")
    match = models.ForeignKey(
        Match, models.CASCADE, related_name="participants", db_index=False, db_constraint=False
    )
    seat = models.PositiveSmallIntegerField()
    player = models.ForeignKey(
        Player, models.PROTECT, related_name="participations", db_index=False, db_constraint=False
    )
    result = models.CharField(max_length=9, choices=RESULT_CHOICES, blank=True, db_default="")
    handicap = models.FloatField(db_default=1)
    ai_level = models.PositiveSmallIntegerField(null=True)
    team = models.CharField(max_length=MAX_ID_LENGTH, null=True)
    place = models.PositiveIntegerField(null=True)
    advantage = models.BooleanField(null=True)  # true or null
    score = models.FloatField(null=True)
    substitute = models.BooleanField(null=True)  # true or null
    part = models.FloatField(null=True)  # null for the whole match
    party = models.CharField(max_length=MAX_ID_LENGTH, null=True)
    stats = models.TextField(null=True)  # JSON: named numbers, which are never rated
    # Copies from the match, so that one index holds a player's history in order.
    format = DerivedKey(Format, related_name="+")
    ended_at = MomentField()

    class Meta:
        indexes = [
            models.Index(fields=["player", "format", "ended_at", "match"], name="player_history"),
            models.Index(fields=["ended_at", "player"], name="abandonments", condition=_LEFT),
            models.Index(
                fields=["player", "ended_at"], name="player_abandonments", condition=_LEFT
            ),
        ]


class StartingRating(models.Model):
    """Stands for a player's all-time rating until their first counted match."""

    format = models.ForeignKey(
        Format, models.CASCADE, related_name="starting_ratings", db_index=False
    )
    player = models.ForeignKey(Player, models.CASCADE, related_name="starting_ratings")
    rating = models.IntegerField()
    deviation = models.IntegerField(null=True)  # in hundredths
    imported_by = models.ForeignKey(
        Import, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta:
        default_permissions = ("view", "change")
        constraints = [
            models.UniqueConstraint(fields=["format", "player"], name="one_starting_rating")
        ]

    def __str__(self) -> str:
        return f"Starting rating {self.pk}"
