"""The bookkeeping around `settle`: what it has to do, and what it tells players."""

from functools import reduce

from django.db import models
from django.utils.translation import gettext, gettext_lazy

from ratings.models.fields import DerivedKey, MomentField
from ratings.models.games import Format, Scope
from ratings.models.players import Player


class Cause(models.TextChoices):
    """Why ratings are replayed. The labels finish the sentence "Your rating moved because…"."""

    RESULT = "result", gettext_lazy("an earlier result arrived late")
    IMPORT = "import", gettext_lazy("earlier results were imported")
    RULING = "ruling", gettext_lazy("staff settled a dispute")
    VOID = "void", gettext_lazy("a match was voided")
    RESTORE = "restore", gettext_lazy("a voided match was restored")
    FIX = "fix", gettext_lazy("a result or its time was corrected")
    MERGE = "merge", gettext_lazy("two players were merged")
    KIND = "kind", gettext_lazy("a player was corrected to a human or an AI")
    START = "start", gettext_lazy("a starting rating was set")
    LISTING = "listing", gettext_lazy("a player was hidden or shown")
    RULES = "rules", gettext_lazy("the rules were changed")
    SEASON = "season", gettext_lazy("a season's dates were changed")
    UNDO = "undo", gettext_lazy("an import was undone")
    REPAIR = "repair", gettext_lazy("the ratings were recalculated from the match log")


#: The causes that only add matches to the log.
ARRIVALS = {Cause.RESULT, Cause.IMPORT, Cause.RULING}


class DirtyMark(models.Model):
    """A format's ratings may be wrong from this moment on."""

    format = models.ForeignKey(Format, models.CASCADE, related_name="dirty_marks", db_index=False)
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
    # Set when the site's first tag is given, and when the format's first stats are stored. Until
    # then, nothing is spent on either.
    has_tags = models.BooleanField(db_default=False, default=False)
    has_stats = models.BooleanField(db_default=False, default=False)
    replayed = models.BigIntegerField(default=0)
    to_replay = models.BigIntegerField(default=0)  # 0 unless a long replay is under way
    # While long work goes on aside, the moment from which results are still rated. See `aside`.
    frontier = models.BigIntegerField(null=True)
    # When late results were last announced as an event, and the ratings they have moved since.
    announced_at = MomentField(null=True)
    unannounced = models.BigIntegerField(default=0)


class Notice(models.Model):
    """Tells a player that a correction or a late result moved their rating in one scope.

    The rows that share a format, an `occasion` and `causes` are shown as one. A day's late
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
        labels = [str(Cause(cause).label) for cause in self.causes.split()]
        both = gettext("{cause} and {other_cause}")
        return reduce(lambda one, other: both.format(cause=one, other_cause=other), labels)
