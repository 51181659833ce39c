"""The bookkeeping around `settle`: what it has to do, and what it tells players."""

from django.db import models

from ratings.models.fields import DerivedKey, MomentField
from ratings.models.games import Format, Scope
from ratings.models.players import Player


class Cause(models.TextChoices):
    """Why ratings are replayed. The labels finish the sentence "Your rating moved because…"."""

    RESULT = "result", "an earlier result arrived late"
    IMPORT = "import", "earlier results were imported"
    RULING = "ruling", "staff settled a dispute"
    VOID = "void", "a match was voided"
    RESTORE = "restore", "a voided match was restored"
    FIX = "fix", "a result or its time was corrected"
    MERGE = "merge", "two players were merged"
    KIND = "kind", "a player was corrected to a human or an AI"
    START = "start", "a starting rating was set"
    LISTING = "listing", "a player was hidden or shown"
    RULES = "rules", "the rules were changed"
    SEASON = "season", "a season's dates were changed"
    UNDO = "undo", "an import was undone"
    REPAIR = "repair", "the ratings were recalculated from the match log"


#: The causes that only add matches to the log.
ARRIVALS = {Cause.RESULT, Cause.IMPORT, Cause.RULING}


class DirtyMark(models.Model):
    """A format's ratings may be wrong from this moment on."""

    format = DerivedKey(Format, on_delete=models.CASCADE, related_name="dirty_marks")
    since = models.BigIntegerField()  # a moment, and often `BEGINNING`, which no datetime holds
    cause = models.CharField(max_length=8, choices=Cause)
    player = DerivedKey(Player, null=True, related_name="+")  # whose standings need a look too
    # The keys of the only matches that changed, as JSON. Null if they are many, or unknown.
    matches = models.TextField(null=True)
    created_at = MomentField()

    class Meta:
        indexes = [models.Index(fields=["format", "id"], name="format_marks")]


class Settlement(models.Model):
    """How far a format is settled. It is apart from the format, whose row every result locks."""

    format = models.OneToOneField(Format, models.CASCADE, primary_key=True)
    decayed_until = MomentField()
    # The counted matches for a rank, as the standings' boards have it. It follows today's rules.
    ranked_from = models.IntegerField(default=0)
    # New with every write to the format's tables. Random, so that a restore cannot repeat one.
    version = models.BigIntegerField(default=0)
    replayed = models.BigIntegerField(default=0)
    to_replay = models.BigIntegerField(default=0)  # 0 unless a long replay is under way
    # When late results were last announced as an event, and the ratings they have moved since.
    announced_at = MomentField(null=True)
    unannounced = models.BigIntegerField(default=0)


class Notice(models.Model):
    """One scope's part in telling a player that something but a new match or decay moved them.

    The parts that share a format, an `occasion` and `causes` are shown as one. A day's late
    results share an occasion, and gather in one row. Those of version 0.1.0 have only an amount.
    """

    player = DerivedKey(Player, related_name="notices")
    scope = DerivedKey(Scope, on_delete=models.CASCADE, related_name="+")
    occasion = MomentField(null=True)
    causes = models.CharField(max_length=100)  # `Cause` values, separated by spaces
    times = models.IntegerField(default=1)
    amount = models.IntegerField()  # of all those times
    # These are of the latest time.
    rating_before = models.IntegerField(null=True)
    rating_after = models.IntegerField(null=True)
    since = MomentField(null=True)  # the end of the player's first match that changed
    created_at = MomentField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["player", "scope", "occasion", "causes"], name="one_notice_per_occasion"
            )
        ]

    @property
    def explanation(self) -> str:
        return " and ".join(str(Cause(cause).label) for cause in self.causes.split())
