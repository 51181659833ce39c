import base64
import secrets
import uuid

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from pydantic import AnyHttpUrl

from ratings.models.fields import DerivedKey, MomentField
from ratings.models.games import Format, Game, Scope
from ratings.models.players import MAX_ID_LENGTH, Player

MAX_EVENTS_AT_ONCE = 1000


class Event(models.Model):
    """Something that a game's servers may want to hear, written with its cause.

    Matches and players are referenced, not copied, so only `player.erased` holds an erased ID.
    """

    class Type(models.TextChoices):
        BACKFILL_EXPIRED = "backfill.expired"
        CONNECTION_CHANGED = "connection.changed"
        MATCH_CANCELLED = "match.cancelled"
        MATCH_MADE = "match.made"
        MATCH_RATED = "match.rated"
        MATCHES_IMPORTED = "matches.imported"
        RATINGS_CORRECTED = "ratings.corrected"
        TIER_CHANGED = "tier.changed"
        PLACEMENT_FINISHED = "placement.finished"
        PLAYER_BANNED = "player.banned"
        PLAYER_ERASED = "player.erased"
        RESTRICTION_ISSUED = "restriction.issued"
        ROSTER_CHANGED = "roster.changed"
        SEASON_STARTED = "season.started"
        SEASON_CLOSED = "season.closed"
        SEASON_AMENDED = "season.amended"
        TICKET_PROPOSED = "ticket.proposed"
        TICKET_RESUMED = "ticket.resumed"
        TICKET_ENDED = "ticket.ended"
        TOURNAMENT_ROUND = "tournament.round"
        TOURNAMENT_FINISHED = "tournament.finished"
        TOURNAMENT_NOTE = "tournament.note"

    game = DerivedKey(Game, related_name="+")
    type = models.CharField(max_length=20, choices=Type)
    format = DerivedKey(Format, null=True, related_name="+")
    match = models.CharField(max_length=MAX_ID_LENGTH, db_default="")  # its `external_id`
    player = DerivedKey(Player, null=True, related_name="+")
    data = models.JSONField(null=True)
    created_at = MomentField()
    position = models.BigIntegerField(null=True)  # in its game's feed, given after it commits

    class Meta:
        indexes = [
            models.Index(
                fields=["game", "id"], name="unplaced_events", condition=models.Q(position=None)
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["game", "position"],
                name="one_event_per_position",
                condition=models.Q(position__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return self.type


class Feed(models.Model):
    """A game's events hold every position after `pruned_through`, up to `last_position`."""

    game = models.OneToOneField(Game, models.CASCADE, primary_key=True, related_name="+")
    last_position = models.BigIntegerField(default=0)
    pruned_through = models.BigIntegerField(default=0)
    started_season = models.CharField(max_length=50, default="")  # the last one announced


class MovedPlayers(models.Model):
    """Some of those whose standings a `ratings.corrected` changed, hundreds to a row."""

    format = DerivedKey(Format, related_name="+")
    scope = DerivedKey(Scope, related_name="+")
    event = DerivedKey(Event, null=True, related_name="+")  # none until they are announced
    count = models.IntegerField()
    players = models.TextField()  # as JSON: their primary keys, or the IDs of deleted ones

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["event", "id"], name="moved_by_event")]


class AnnouncedBadges(models.Model):
    """The rules of a format's badges, as its feed's readers last heard of them."""

    format = models.OneToOneField(Format, models.CASCADE, primary_key=True, related_name="+")
    rules = models.JSONField()

    class Meta:
        default_permissions = ()


def validate_receiver_url(url: str) -> None:
    """Django's own validator would refuse a host with no dot, such as a container's name."""
    try:
        AnyHttpUrl(url)
    except ValueError:
        raise ValidationError("Enter a URL that begins with https:// or http://.") from None


def new_webhook_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


class Webhook(models.Model):
    """A reader of a game's feed to whom we post it, in order."""

    class Kind(models.TextChoices):
        SIGNED = "", "Your own server"
        DISCORD = "discord"
        SLACK = "slack"

    game = models.ForeignKey(Game, models.CASCADE, related_name="webhooks")
    kind = models.CharField(
        max_length=7,
        choices=Kind,
        blank=True,
        default=Kind.SIGNED,
        help_text="Discord and Slack get results, promotions and seasons as readable messages.",
    )
    name = models.CharField(max_length=100, help_text="Who receives it.")
    url = models.CharField(
        "URL",
        max_length=2000,
        validators=[validate_receiver_url],
        help_text="Redirects are not followed.",
    )
    types = models.JSONField(default=list, blank=True)  # empty for all
    batch_size = models.PositiveSmallIntegerField(
        default=100,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_EVENTS_AT_ONCE)],
        help_text="The most events in one request.",
    )
    is_active = models.BooleanField("active", default=True)
    secret = models.CharField(max_length=60, default=new_webhook_secret, editable=False)
    position = models.BigIntegerField(default=0, editable=False)  # delivered up to here
    due_at = models.DateTimeField("next attempt", default=timezone.now, editable=False)
    failing_since = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name  # never the URL, which may hold a credential


class Delivery(models.Model):
    """A stretch of the feed, posted to one webhook under one ID until it is accepted."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField("message ID", default=uuid.uuid4)
    first_position = models.BigIntegerField("first event")
    last_position = models.BigIntegerField("last event")
    created_at = models.DateTimeField("created", db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    answer = models.CharField("last answer", max_length=100, blank=True)
    delivered_at = models.DateTimeField("delivered", null=True)

    class Meta:
        verbose_name_plural = "webhook deliveries"
        constraints = [
            models.UniqueConstraint(
                fields=["webhook"],
                name="one_pending_delivery",
                condition=models.Q(delivered_at=None),
            )
        ]

    def __str__(self) -> str:
        return f"{self.first_position}–{self.last_position}"
