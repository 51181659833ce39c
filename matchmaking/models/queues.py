from datetime import datetime

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from matchmaking.queue.pairing import Policy
from ratings.models import Format, Game, Match, Player
from ratings.models.fields import MomentField
from ratings.models.players import MAX_ID_LENGTH


def _figure(default: int, help_text: str, least: int = 0) -> models.PositiveIntegerField:
    limits = [MinValueValidator(least), MaxValueValidator(1_000_000)]
    return models.PositiveIntegerField(default=default, help_text=help_text, validators=limits)


class QueueSettings(models.Model):
    """How a format's queue runs. A format without a row has the defaults: use `of`."""

    format = models.OneToOneField(
        Format, models.CASCADE, primary_key=True, related_name="queue_settings"
    )
    paused = models.BooleanField(default=False, editable=False)
    player_reporting = models.BooleanField(
        default=False, help_text="Lets players report their own queue matches on the Play page."
    )
    base_tolerance = _figure(50, "The widest rating gap that a new ticket accepts.")
    tolerance_per_second = _figure(10, "How much that grows with each second waited.")
    overdue_seconds = _figure(120, "After this a ticket takes the closest opponent present.")
    rematch_seconds = _figure(20, "The last opponent is passed over until both waited this long.")
    expiry_seconds = _figure(600, "After this a ticket expires.", least=1)
    browser_seconds = _figure(90, "A browser's ticket outlives its page by this long.", least=15)
    match_timeout_seconds = _figure(6 * 3600, "A match with no result is then cancelled.", least=1)
    confirmation_seconds = _figure(3600, "After this an unanswered report stands.", least=1)

    class Meta:
        verbose_name_plural = "queue settings"
        default_permissions = ("change",)

    def __str__(self) -> str:
        return str(self.format)

    @classmethod
    def of(cls, format: Format) -> "QueueSettings":
        try:
            return format.queue_settings
        except cls.DoesNotExist:
            return cls(format_id=format.pk)

    @property
    def policy(self) -> Policy:
        return Policy(*(getattr(self, name) for name in Policy._fields))


class Queue(Format):
    """A format as admin lists its queue, whether or not it has settings of its own."""

    class Meta:
        proxy = True
        default_permissions = ("view",)
        permissions = [("pause_queue", "Can pause and resume a queue")]


class OpenMatch(Match):
    class Meta:
        proxy = True
        verbose_name_plural = "open matches"
        default_permissions = ("view",)
        permissions = [("cancel_openmatch", "Can cancel an open match")]


class Mode(models.TextChoices):
    """The values are the kinds of the matches made."""

    RANKED = "ranked"
    CASUAL = "casual"


class Ending(models.TextChoices):
    """Why a ticket ended."""

    MATCHED = "matched", "An opponent was found."
    LEFT = "left", "The search was cancelled."
    MATCHED_ELSEWHERE = "matched_elsewhere", "A match was found in another queue."
    RESTRICTED = "restricted", "The ranked queue closed, for leaving matches."
    MERGED = "merged", "The player's record was merged into another."
    REMOVED = "removed", "Staff cancelled the search."
    TIMED_OUT = "timed_out", "No opponent was found in time."
    PAGE_CLOSED = "page_closed", "The Play page was closed."


class TicketQuerySet(models.QuerySet["Ticket"]):
    def waiting(self) -> "TicketQuerySet":
        return self.filter(status=Ticket.Status.WAITING)

    def end(self, reason: Ending, now: datetime) -> int:
        """End those that still wait, and count them. One that was just matched stays matched."""
        has_expired = reason in (Ending.TIMED_OUT, Ending.PAGE_CLOSED)
        status = Ticket.Status.EXPIRED if has_expired else Ticket.Status.CANCELLED
        return self.waiting().update(status=status, reason=reason, ended_at=now)


class Ticket(models.Model):
    """A player's place in a queue, which is a format, a mode and a pool."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        MATCHED = "matched"
        CANCELLED = "cancelled"
        EXPIRED = "expired"

    game = models.ForeignKey(Game, models.CASCADE, related_name="+", db_index=False)
    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="tickets")
    mode = models.CharField(max_length=6, choices=Mode)
    pool = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    # The operator's IDs, since a player can be avoided before we first hear of them.
    avoid = models.JSONField(null=True, blank=True)
    last_opponent = models.ForeignKey(
        Player, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    rating = models.IntegerField()
    joined_at = MomentField()
    waiting_since = MomentField()  # before `joined_at` for a player who was put back
    seen_at = MomentField(null=True)  # when its page last asked; a server's ticket has none
    status = models.CharField(max_length=9, choices=Status, default=Status.WAITING)
    reason = models.CharField(max_length=17, choices=Ending, blank=True)
    ended_at = MomentField(null=True)
    match = models.CharField(max_length=MAX_ID_LENGTH, blank=True)

    objects = TicketQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        permissions = [("cancel_ticket", "Can take a player out of a queue")]
        constraints = [
            models.UniqueConstraint(
                fields=["player", "game", "mode"],
                condition=models.Q(status="waiting"),
                name="one_waiting_ticket",
            )
        ]
        indexes = [
            models.Index(
                fields=["format", "mode", "pool", "rating"],
                name="waiting_tickets",
                condition=models.Q(status="waiting"),
            ),
            models.Index(fields=["match"], name="ticket_match"),
        ]

    def __str__(self) -> str:
        return f"Ticket {self.pk}"

    def waited_seconds(self, now: datetime) -> float:
        return max(0, ((self.ended_at or now) - self.waiting_since).total_seconds())
