"""The stored fits of strengths. Only `strengths.publishing` writes these tables."""

from datetime import datetime

from django.db import models

from ratings.engine.moments import to_moment
from ratings.models.derived import Board
from ratings.models.fields import DerivedKey, IndexFor, MomentField
from ratings.models.games import Format, Scope
from ratings.models.players import Player


class Fit(models.Model):
    """A scope's latest fit. The row exists from when one is first wanted."""

    scope = models.OneToOneField(Scope, models.CASCADE, primary_key=True)
    # A fit's rows are written in pieces under the next number, and then this publishes them whole.
    number = models.BigIntegerField(default=0)
    fitted_at = MomentField(null=True)
    # What was fitted: the tables' version, and the moment from which the rules of that day applied.
    version = models.BigIntegerField(null=True)
    rules_since = models.BigIntegerField(null=True)
    is_wanted = models.BooleanField(default=False)
    rests_until = MomentField(null=True)  # so that slow fits do not take all of a worker's time
    is_too_large = models.BooleanField(default=False)
    matches = models.IntegerField(default=0)
    groups = models.IntegerField(default=0)
    humans = models.IntegerField(default=0)  # who are listed
    ais = models.IntegerField(default=0)
    ranked_humans = models.IntegerField(default=0)
    ranked_ais = models.IntegerField(default=0)
    next_pairs = models.JSONField(default=list)  # of players' keys

    class Meta:
        default_permissions = ()

    def is_fresh(self, format: Format, now: datetime) -> bool:
        era = format.rulebook.era_at(to_moment(now))
        return (self.version, self.rules_since) == (format.tables_version, era.starts)

    @property
    def rows(self) -> models.QuerySet["Strength"]:
        return Strength.objects.filter(fit=self.pk, number=self.number)


class Strength(models.Model):
    """One player in one fit. A hidden player has no position."""

    pk = models.CompositePrimaryKey("fit", "number", "player")
    fit = models.ForeignKey(Fit, models.CASCADE, related_name="+", db_index=False)
    number = models.BigIntegerField()
    player = DerivedKey(Player, related_name="+")
    strength = models.FloatField()
    margin = models.FloatField()
    played = models.IntegerField()
    group_number = models.IntegerField()
    # Among the humans, or among the AIs. A player in placement is on the same board, with no rank.
    board = models.SmallIntegerField(choices=Board)
    position = models.IntegerField(null=True)
    rank = models.IntegerField(null=True)
    # Among humans and AIs together.
    overall_position = models.IntegerField(null=True)
    overall_rank = models.IntegerField(null=True)
    best_rank = models.IntegerField(null=True)
    worst_rank = models.IntegerField(null=True)
    opponents = models.IntegerField()
    matchups = models.TextField()  # JSON rows, as `strengths.matchups` makes them

    class Meta:
        default_permissions = ()
        indexes = [
            IndexFor("position", ["fit", "number", "board", "position"], "strength_order"),
            IndexFor("overall_position", ["fit", "number", "overall_position"], "overall_order"),
        ]
