from django.db import models

from ratings.models.fields import DerivedKey, MomentField
from ratings.models.games import Format, Game
from ratings.models.players import MAX_ID_LENGTH, Player


class Event(models.Model):
    """Something that a game's servers may want to hear, written with its cause.

    Matches and players are referenced, not copied, so an event never outlives an anonymisation.
    """

    class Type(models.TextChoices):
        MATCH_MADE = "match.made"
        MATCH_RATED = "match.rated"
        MATCHES_IMPORTED = "matches.imported"
        RATINGS_CORRECTED = "ratings.corrected"
        RESTRICTION_ISSUED = "restriction.issued"
        SEASON_CLOSED = "season.closed"

    game = DerivedKey(Game, related_name="+")
    type = models.CharField(max_length=20, choices=Type)
    format = DerivedKey(Format, null=True, related_name="+")
    match = models.CharField(max_length=MAX_ID_LENGTH, db_default="")  # its `external_id`
    player = DerivedKey(Player, null=True, related_name="+")
    data = models.JSONField(null=True)
    created_at = MomentField()

    def __str__(self) -> str:
        return self.type
