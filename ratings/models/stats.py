"""The derived rows behind the totals of stats. Only `matches.stat_totals` writes them."""

from django.db import models

from ratings.models.fields import DerivedKey
from ratings.models.games import Scope
from ratings.models.matches import Match
from ratings.models.players import Player

BILLION = 10**9


class StatTotal(models.Model):
    """One stat, summed over a player's counted matches in a scope."""

    pk = models.CompositePrimaryKey("scope", "player", "name")
    scope = DerivedKey(Scope, related_name="+")
    player = DerivedKey(Player, related_name="+")
    name = models.TextField()
    # A whole number, so that taking a match out leaves no rounding error. It can pass 64 bits.
    billionths = models.TextField()
    matches = models.IntegerField()  # those that reported this stat

    class Meta:
        default_permissions = ()


class SummedStats(models.Model):
    """What one seat has added to the totals, to take out again once the log says otherwise."""

    pk = models.CompositePrimaryKey("scope", "match", "seat")
    scope = DerivedKey(Scope, related_name="+")
    match = DerivedKey(Match, related_name="+")
    seat = models.SmallIntegerField()
    player = DerivedKey(Player, related_name="+")
    stats = models.TextField()  # as the participant had them

    class Meta:
        default_permissions = ()
