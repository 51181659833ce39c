"""What follows from the log. Only `settle` writes these tables."""

from django.db import models
from django.db.models.functions import Abs

from ratings.models.fields import DerivedKey, IndexFor, MomentField
from ratings.models.games import Scope
from ratings.models.matches import Match
from ratings.models.players import Player

#: Tied players are counted in blocks of this many IDs, so no page skips more rows than this.
TIE_BLOCK = 1024
_COUNTED, _EXCLUDED = models.Q(reasons=0), models.Q(reasons__gt=0)
#: The scope, as the indexes of top matches hold it. PostgreSQL takes a new scope for empty, and
#: would otherwise as soon read all of it through the wrong index as one row through the right one.
TOP_SCOPE = Abs("scope")


class Verdict(models.Model):
    """Whether a match counts, and what it did to each of its players, in one scope.

    A finished match without one for all time is waiting to be rated. A replay appends these in
    the order of their key. An index by match or by player would halve its speed, so
    `matches.verdicts` finds them without one.
    """

    pk = models.CompositePrimaryKey("scope", "ended_at", "match")
    scope = DerivedKey(Scope, related_name="+")
    ended_at = MomentField()
    match = DerivedKey(Match, related_name="+")
    combined_rating = models.IntegerField()
    reasons = models.SmallIntegerField()  # `Reason` flags; none for a counted match
    changes = models.TextField()  # see `engine.packing`

    class Meta:
        indexes = [
            models.Index(
                TOP_SCOPE, "combined_rating", "match", name="top_counted", condition=_COUNTED
            ),
            models.Index(
                TOP_SCOPE, "combined_rating", "match", name="top_excluded", condition=_EXCLUDED
            ),
            models.Index(
                fields=["scope", "ended_at", "match"], name="excluded_order", condition=_EXCLUDED
            ),
        ]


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
    places = models.IntegerField(db_default=0)
    place_total = models.IntegerField(db_default=0)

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
