"""The derived rows behind tags' tables. Only `tables.tag_lines` writes them."""

from django.db import models

from ratings.models.derived import Board
from ratings.models.fields import DerivedKey, IndexFor
from ratings.models.games import Scope
from ratings.models.players import Player

#: The columns that say which table a row belongs to.
TABLE_KEY = ("scope", "revision", "ordering", "board", "tag")
#: The `revision` of a scope's live table. Any other is that of a snapshot.
LIVE = 0


class Ordering(models.IntegerChoices):
    BY_RATING = 0
    BY_STRENGTH = 1


class OfTagTable(models.Model):
    scope = DerivedKey(Scope, related_name="+")
    revision = models.SmallIntegerField()
    ordering = models.SmallIntegerField(choices=Ordering)
    board = models.SmallIntegerField(choices=Board)  # the humans' or the AIs'
    tag = models.TextField()  # such as `country:NO`

    class Meta:
        abstract = True
        default_permissions = ()


class TagLine(OfTagTable):
    """One player in one tag's table, which lists the highest `level` first."""

    pk = models.CompositePrimaryKey("player", *TABLE_KEY)
    player = DerivedKey(Player, related_name="+")
    level = models.BigIntegerField()

    class Meta(OfTagTable.Meta):
        indexes = [IndexFor("level", [*TABLE_KEY, "level", "player"], "tag_order")]


class TagTotal(OfTagTable):
    """How many players a tag's table lists."""

    pk = models.CompositePrimaryKey(*TABLE_KEY)
    players = models.IntegerField()

    class Meta(OfTagTable.Meta):
        indexes = [IndexFor("players", [*TABLE_KEY[:-1], "players"], "largest_tags")]


class TagLevelCount(OfTagTable):
    """As a `RatingCount` is for a whole table."""

    pk = models.CompositePrimaryKey(*TABLE_KEY, "level")
    level = models.BigIntegerField()
    players = models.IntegerField()


class TagTieCount(OfTagTable):
    """As a `TieCount` is for a whole table."""

    pk = models.CompositePrimaryKey(*TABLE_KEY, "level", "block")
    level = models.BigIntegerField()
    block = models.IntegerField()
    players = models.IntegerField()
