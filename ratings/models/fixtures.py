"""Matches from when they are arranged or reported. `ratings.fixtures` changes these rows."""

from django.db import models

from ratings.models.fields import MomentField
from ratings.models.games import Format
from ratings.models.matches import KIND_CHOICES, RESULT_CHOICES, Match
from ratings.models.players import MAX_ID_LENGTH, Player


class State(models.TextChoices):
    ARRANGED = "arranged"
    REPORTED = "reported"
    DISPUTED = "disputed"
    FINISHED = "finished"
    CANCELLED = "cancelled"


#: The states that the API calls `open`.
OPEN_STATES = (State.ARRANGED, State.REPORTED)


class Origin(models.TextChoices):
    QUEUE = "queue"
    SERVER = "server"
    MEMBER = "member"
    CHALLENGE = "challenge"
    TOURNAMENT = "tournament"
    LOG = "log"  # made afterwards, for a match that had no fixture


class Cancellation(models.TextChoices):
    SERVER = "server"
    STAFF = "staff"
    TIMED_OUT = "timed_out"
    CALLED_OFF = "called_off"
    DISPUTED = "disputed"  # staff ruled that it has no result
    MERGED = "merged"
    ERASED = "erased"
    BANNED = "banned"  # the only one that is final
    UNDONE = "undone"  # its result came from an import that was undone


class FixtureQuerySet(models.QuerySet["Fixture"]):
    def open(self) -> "FixtureQuerySet":
        return self.filter(state__in=OPEN_STATES)

    def of_player(self, player_id: int) -> "FixtureQuerySet":
        return self.filter(pk__in=FixtureSeat.objects.filter(player=player_id).values("fixture"))

    def locked(self) -> "FixtureQuerySet":
        """Lock the rows in the order of their keys, so that two callers cannot deadlock."""
        return self.select_for_update(of=["self"], no_key=True).order_by("pk")


class Fixture(models.Model):
    """A match's life outside the log, under one key from first to last.

    It shares its ID with its match, and with no other match or fixture of the format.
    """

    format = models.ForeignKey(Format, models.PROTECT, related_name="fixtures", db_index=False)
    external_id = models.CharField("ID", max_length=MAX_ID_LENGTH)
    kind = models.CharField(max_length=8, choices=KIND_CHOICES)
    origin = models.CharField(max_length=10, choices=Origin)
    state = models.CharField(max_length=9, choices=State, db_default=State.ARRANGED)
    cancellation = models.CharField(max_length=10, choices=Cancellation, null=True)
    started_at = MomentField(null=True)
    changed_at = MomentField()  # when it came to its state
    pool = models.CharField(max_length=MAX_ID_LENGTH, null=True)
    region = models.CharField(max_length=MAX_ID_LENGTH, null=True)
    attributes = models.JSONField(null=True)  # what its tickets agreed on, such as a map
    bot_seats = models.JSONField(null=True)  # the team and role of each seat left to a bot
    connection = models.JSONField(null=True)  # where to play: secret, and kept only while open
    # Imports delete matches and give them new keys in bulk. `fixtures.following` keeps up.
    match = models.OneToOneField(
        Match, models.DO_NOTHING, null=True, related_name="fixture", db_constraint=False
    )

    objects = FixtureQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["external_id", "format"], name="one_fixture_per_id"),
            models.CheckConstraint(
                name="only_played_fixtures_have_a_match",
                condition=models.Q(match=None) | models.Q(state__in=["finished", "disputed"]),
            ),
        ]
        indexes = [models.Index(fields=["state", "format", "id"], name="fixture_state")]

    def __str__(self) -> str:
        return self.external_id

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES

    @property
    def status(self) -> str:
        """The API's word, which says only whether there is a result, or one is expected."""
        return "finished" if self.match_id else "open" if self.is_open else "cancelled"


class FixtureSeat(models.Model):
    """One player in a fixture's roster."""

    pk = models.CompositePrimaryKey("fixture", "seat")
    # Seats are written and deleted with their fixture. Checking each would slow the queue's pass.
    fixture = models.ForeignKey(
        Fixture, models.CASCADE, related_name="seats", db_index=False, db_constraint=False
    )
    seat = models.PositiveSmallIntegerField()
    player = models.ForeignKey(Player, models.PROTECT, related_name="fixture_seats")
    side = models.PositiveSmallIntegerField()  # counted from 0
    team = models.CharField(max_length=MAX_ID_LENGTH, null=True)  # the side's name, if it has one
    advantage = models.BooleanField(null=True)  # true or null
    role = models.CharField(max_length=MAX_ID_LENGTH, null=True)  # as the queue gave it
    substitute = models.BooleanField(null=True)  # true or null
    party = models.CharField(max_length=MAX_ID_LENGTH, null=True)  # shared by those who came as one
    released_at = MomentField(null=True)  # from then on they may queue, and play elsewhere
    no_show_at = MomentField(null=True)  # when the fixture was cancelled because they did not come

    # What a player's report says of this seat. The match has the result that counts.
    result = models.CharField(max_length=9, choices=RESULT_CHOICES, blank=True, db_default="")
    place = models.PositiveIntegerField(null=True)
    score = models.FloatField(null=True)
    part = models.FloatField(null=True)  # null for the whole match

    is_awaited = models.BooleanField(db_default=False)  # the report needs their answer
    has_answered = models.BooleanField(db_default=False)  # in person, not through a teammate
    has_news = models.BooleanField(db_default=False)  # of a decision that they took no part in
    calls_off = models.BooleanField(db_default=False)  # they have asked to cancel it

    class Meta:
        default_permissions = ()
        ordering = ["seat"]
        indexes = [
            models.Index(
                fields=["no_show_at", "player"],
                name="no_shows",
                condition=models.Q(no_show_at__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return f"Seat {self.seat} of fixture {self.fixture_id}"
