"""Tournaments, who is in them and what was paired. Change them only while `holding` one."""

from decimal import Decimal

from django.db import models
from django.utils.translation import gettext_lazy as _

from matchmaking.tournaments.systems.round_robin import rounds_for
from matchmaking.tournaments.systems.sheet import Outcome, Points
from ratings.models import Format, Player
from ratings.models.fields import MomentField
from ratings.models.fixtures import Fixture

MAX_NAME_LENGTH = 100


class System(models.TextChoices):
    SWISS = "swiss", _("Swiss")
    ROUND_ROBIN = "round_robin", _("Round robin")
    KNOCKOUT = "knockout", _("Knockout")
    DOUBLE_KNOCKOUT = "double_knockout", _("Double knockout")
    SOCIAL = "social", _("Club night")


class Status(models.TextChoices):
    REGISTERING = "registering", _("Taking entries")
    RUNNING = "running", _("Under way")
    FINISHED = "finished", _("Finished")


class Tournament(models.Model):
    format = models.ForeignKey(Format, models.PROTECT, related_name="tournaments", db_index=False)
    slug = models.SlugField("ID", db_index=False)
    organiser = models.ForeignKey(Player, models.SET_NULL, null=True, related_name="+")  # is told
    created_at = MomentField()

    # `setup.Settings` describes these.
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    system = models.CharField(max_length=15, choices=System)
    starts_at = MomentField(null=True)
    rounds = models.PositiveSmallIntegerField(null=True)
    team_size = models.PositiveSmallIntegerField(null=True)
    courts = models.PositiveSmallIntegerField(null=True)
    cycles = models.PositiveSmallIntegerField()
    best_of = models.PositiveSmallIntegerField()
    third_place = models.BooleanField()
    sign_up = models.BooleanField()
    check_in = models.BooleanField()
    win_points = models.FloatField()
    draw_points = models.FloatField()
    loss_points = models.FloatField()
    bye_points = models.FloatField()
    tie_breaks = models.JSONField()

    status = models.CharField(max_length=11, choices=Status, default=Status.REGISTERING)
    round = models.PositiveSmallIntegerField(default=0)  # the one that is being played
    starters = models.PositiveSmallIntegerField(default=0)  # the size of the field in round 1
    started_at = MomentField(null=True)
    finished_at = MomentField(null=True)
    was_ended = models.BooleanField(default=False)  # by the organiser, so that nothing reopens it
    apart = models.JSONField(default=list)  # groups of entrants' keys
    apart_by_round = models.JSONField(default=dict)  # as it was when each was paired
    qualified_from = models.JSONField(default=list)  # other tournaments' slugs

    class Meta:
        default_permissions = ()
        permissions = [("organise", "Can organise tournaments and club nights")]
        constraints = [
            models.UniqueConstraint(fields=["format", "slug"], name="one_tournament_per_id")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{self.format.get_absolute_url()}tournaments/{self.slug}/"

    @property
    def is_knockout(self) -> bool:
        return self.system in (System.KNOCKOUT, System.DOUBLE_KNOCKOUT)

    @property
    def planned_rounds(self) -> int | None:
        """A round robin can run past its plan, to catch up on matches that are owed."""
        if self.system != System.ROUND_ROBIN:
            return self.rounds
        planned = rounds_for(self.starters, self.cycles)
        return planned if 0 < self.round <= planned else None

    @property
    def points(self) -> Points:
        """As decimals, so that equal totals compare equal."""
        values = (self.win_points, self.draw_points, self.loss_points, self.bye_points)
        return Points._make(Decimal(f"{value:.1f}") for value in values)


class Entrant(models.Model):
    """A player or a fixed team."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="entrants")
    name = models.CharField(max_length=MAX_NAME_LENGTH, null=True)  # a team's own
    rating = models.IntegerField()  # its members' mean, when it was seeded or else entered
    # From the start, null for one who has not come. Before it, null unless it was set by hand.
    seed = models.PositiveSmallIntegerField(null=True)
    is_present = models.BooleanField()
    is_withdrawn = models.BooleanField(default=False)
    byes = models.JSONField(default=list)  # the rounds that they have asked to miss
    # A copy of their rank while the tournament is finished, so that a profile computes none.
    finish = models.PositiveSmallIntegerField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Entrant {self.pk}"


class Member(models.Model):
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="members")
    player = models.ForeignKey(Player, models.PROTECT, related_name="tournament_entries")

    class Meta:
        default_permissions = ()


class Pairing(models.Model):
    """Two sides at a table, or one with a bye. A side is a list of entrants' keys."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="pairings")
    round = models.PositiveSmallIntegerField()
    table = models.PositiveSmallIntegerField(null=True)
    series = models.CharField(max_length=20, default="")
    first = models.JSONField()
    second = models.JSONField(default=list)
    # Where there is a match, `following` keeps these two the same as it.
    outcome = models.CharField(
        max_length=17, choices=[(o.value, o.name) for o in Outcome], null=True
    )
    margin = models.FloatField(null=True)
    fixture = models.OneToOneField(Fixture, models.PROTECT, null=True, related_name="pairing")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["tournament"], name="awaited_pairings", condition=models.Q(outcome=None)
            )
        ]

    def __str__(self) -> str:
        return f"Round {self.round}, table {self.table}"


class TournamentFixture(models.Model):
    """Every fixture that a tournament has opened. After a void, a pairing has more than one."""

    fixture = models.OneToOneField(
        Fixture, models.CASCADE, primary_key=True, related_name="in_tournament"
    )
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="fixtures")
    pairing = models.ForeignKey(Pairing, models.SET_NULL, null=True, related_name="fixtures")
    has_news = models.BooleanField(default=False)  # that its pairing has yet to follow

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["tournament"], name="fixtures_with_news", condition=models.Q(has_news=True)
            )
        ]


class Note(models.Model):
    """Something that happened to a tournament from outside, for its organiser to read."""

    class Kind(models.TextChoices):
        BANNED = "banned"
        ERASED = "erased"
        MERGED = "merged"
        ENTERED_TWICE = "entered_twice"
        RESULT_LOST = "result_lost"
        RESULT_CHANGED = "result_changed"
        CANCELLED = "cancelled"
        DISPUTED = "disputed"
        BRACKET_HELD = "bracket_held"
        NOT_PAIRED = "not_paired"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="notes")
    kind = models.CharField(max_length=14, choices=Kind)
    player = models.ForeignKey(Player, models.CASCADE, null=True, related_name="+")
    round = models.PositiveSmallIntegerField(null=True)
    table = models.PositiveSmallIntegerField(null=True)
    created_at = MomentField()
    is_read = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["tournament"], name="unread_notes", condition=models.Q(is_read=False)
            )
        ]

    def __str__(self) -> str:
        return self.kind
