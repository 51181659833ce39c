"""What follows from the log. Only `settle` writes these tables."""

from django.db import models

from ratings.engine.eligibility import reason_names
from ratings.models.fields import DerivedKey, IndexFor, MomentField
from ratings.models.games import Format, Scope
from ratings.models.matches import Match
from ratings.models.players import Player

#: Tied players are counted in blocks of this many IDs, so no page skips more rows than this.
TIE_BLOCK = 1024


class Verdict(models.Model):
    """Whether a match counts. A finished match without one is waiting to be rated."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, db_constraint=False)
    format = DerivedKey(Format, related_name="+")
    reasons = models.PositiveSmallIntegerField()  # `Reason` flags; none for a counted match
    counted = models.BooleanField()
    combined_rating = models.IntegerField()
    season = DerivedKey(Scope, null=True, related_name="+")
    ended_at = MomentField()  # the match's, so that counted and excluded ones page apart

    class Meta:
        indexes = [
            models.Index(
                fields=["format", "counted", "combined_rating", "match"], name="top_matches"
            ),
            IndexFor("season", ["season", "counted", "combined_rating", "match"], "top_in_season"),
            IndexFor("ended_at", ["format", "counted", "ended_at", "match"], "verdict_order"),
        ]

    @property
    def reason_names(self) -> tuple[str, ...]:
        return reason_names(self.reasons)


class RatingChange(models.Model):
    """What one counted match did to one player in one scope. See `engine.records`."""

    # The first three are unique too, except between the pieces of a long replay.
    pk = models.CompositePrimaryKey("player", "scope", "played", "ended_at", "match")
    scope = DerivedKey(Scope, related_name="+")
    ended_at = MomentField()
    match = DerivedKey(Match, related_name="+")
    player = DerivedKey(Player, related_name="+")
    opponent = DerivedKey(Player, null=True, related_name="+")
    opponent_rating = models.IntegerField()
    half_points = models.SmallIntegerField()
    k = models.IntegerField()
    rating_before = models.IntegerField()
    rating_after = models.IntegerField()
    played = models.IntegerField()
    peak = models.IntegerField()
    streak = models.IntegerField()
    best_streak = models.IntegerField()
    deviation = models.IntegerField(null=True)
    expected = models.IntegerField(null=True)
    place = models.SmallIntegerField(null=True)

    class Meta:
        indexes = [IndexFor("ended_at", ["scope", "ended_at", "match"], "change_order")]


class Board(models.IntegerChoices):
    """The table that lists a player."""

    HUMANS = 0
    AIS = 1
    HIDDEN = 2
    # Where the rules give no rank during placement.
    PLACING_HUMANS = 3
    PLACING_AIS = 4


#: For each ranked board, the one that is listed after it.
PLACING: dict[int, Board] = {Board.HUMANS: Board.PLACING_HUMANS, Board.AIS: Board.PLACING_AIS}


class Standing(models.Model):
    """Where a player stands in a scope now."""

    pk = models.CompositePrimaryKey("player", "scope")
    scope = DerivedKey(Scope, related_name="+")
    player = DerivedKey(Player, related_name="standings")
    board = models.SmallIntegerField(choices=Board)
    rating = models.IntegerField()
    decay_due_at = MomentField(null=True)
    # The rest is an `engine.records.Record`.
    undecayed_rating = models.IntegerField()
    played = models.IntegerField()
    change = models.IntegerField()
    last_played_at = MomentField()
    peak = models.IntegerField()
    streak = models.IntegerField()
    best_streak = models.IntegerField()
    wins = models.IntegerField()
    losses = models.IntegerField()
    draws = models.IntegerField()
    opponent_total = models.BigIntegerField()
    deviation = models.IntegerField(null=True)

    class Meta:
        indexes = [
            IndexFor("board", ["scope", "board", "rating", "player"], "table_order"),
            IndexFor("decay_due_at", ["scope", "decay_due_at"], "decay_due"),
        ]


class RatingCount(models.Model):
    """How many players have each rating: ranks and page offsets without counting rows."""

    pk = models.CompositePrimaryKey("scope", "board", "rating")
    scope = DerivedKey(Scope, related_name="+")
    board = models.SmallIntegerField(choices=Board)
    rating = models.IntegerField()
    players = models.IntegerField()


class TieCount(models.Model):
    """A `RatingCount` split by blocks of IDs, since a young ladder is mostly a few huge ties."""

    pk = models.CompositePrimaryKey("scope", "board", "rating", "block")
    scope = DerivedKey(Scope, related_name="+")
    board = models.SmallIntegerField(choices=Board)
    rating = models.IntegerField()
    block = models.IntegerField()
    players = models.IntegerField()
