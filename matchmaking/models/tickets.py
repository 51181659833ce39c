from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy, pgettext_lazy

from ratings import db
from ratings.journal.outbox import PlayerEvent, emit_for_players
from ratings.models import Event, Format, Game, Player
from ratings.models.fields import DerivedKey, IndexFor, MomentField
from ratings.models.fixtures import Fixture
from ratings.models.lookups import hold_player_keys
from ratings.models.players import MAX_ID_LENGTH


class Mode(models.TextChoices):
    """Which queue a ticket is in. Its value becomes the `kind` of the match that is made."""

    RANKED = "ranked", pgettext_lazy("queue", "Ranked")
    CASUAL = "casual", pgettext_lazy("queue", "Casual")


class EndReason(models.TextChoices):
    """Why a ticket ended."""

    MATCHED = "matched", gettext_lazy("An opponent was found.")
    LEFT = "left", gettext_lazy("The search was cancelled.")
    MATCHED_ELSEWHERE = "matched_elsewhere", gettext_lazy("A match was found in another queue.")
    RESTRICTED = "restricted", gettext_lazy("The ranked queue closed, for leaving matches.")
    MERGED = "merged", gettext_lazy("The player's record was merged into another.")
    REMOVED = "removed", gettext_lazy("Staff cancelled the search.")
    BANNED = "banned", gettext_lazy("A ban closed the queue.")
    DECLINED = "declined", gettext_lazy("The match was declined.")
    PARTY_CHANGED = "party_changed", gettext_lazy("The party changed.")
    TOO_LARGE = "too_large", gettext_lazy("The party no longer fits on one side.")
    ROLES_CHANGED = "roles_changed", gettext_lazy("The roles that the queue needs have changed.")
    NOT_READY = "not_ready", gettext_lazy("The match was not accepted in time.")
    TIMED_OUT = "timed_out", gettext_lazy("No opponent was found in time.")
    PAGE_CLOSED = "page_closed", gettext_lazy("The Play page was closed.")


class Answer(models.TextChoices):
    """A player's answer to a ready check."""

    ACCEPTED = "accepted"
    DECLINED = "declined"
    MISSED = "missed"


class TicketQuerySet(models.QuerySet["Ticket"]):
    def active(self) -> "TicketQuerySet":
        return self.filter(ended_at=None)

    def waiting(self) -> "TicketQuerySet":
        return self.active().filter(status=Ticket.Status.WAITING)

    def proposed(self) -> "TicketQuerySet":
        return self.active().filter(accept_by__isnull=False)

    def hold_for(self, players: Collection[int]) -> dict[int, tuple[int, str]]:
        """Lock these players' active tickets, in the one order that everyone uses.

        Returns the player and the status of each.
        """
        # Lock the players before their tickets, as a merge and a ban do, to avoid a deadlock.
        hold_player_keys(players)
        theirs = self.active().filter(player__among=players).select_for_update().order_by("pk")
        return {
            pk: (who, status) for pk, who, status in theirs.values_list("pk", "player", "status")
        }

    def announce(self, type: Event.Type, now: datetime, **data: Any) -> None:
        """An event for each ticket. That of a party names its leader."""
        leaders = self.filter(leader=None).order_by("pk")
        rows = leaders.values_list("pk", "game", "format", "player")
        events = [
            PlayerEvent(game, fmt, who, {"ticket": pk, **data}) for pk, game, fmt, who in rows
        ]
        emit_for_players(type, events, now)

    def end(self, reason: EndReason, now: datetime) -> int:
        """End those that are active, each with its party. One that was just matched stays so."""
        has_expired = reason in (EndReason.TIMED_OUT, EndReason.PAGE_CLOSED, EndReason.NOT_READY)
        status = Ticket.Status.EXPIRED if has_expired else Ticket.Status.CANCELLED
        leaders = list({leader or pk for pk, leader in self.active().values_list("pk", "leader")})
        if not leaders:
            return 0
        active, changes = Ticket.objects.active(), {"status": status, "reason": reason}

        def end() -> int:
            # With the lock, a ticket that two callers end at once is announced only once.
            ending = active.filter(pk__among=leaders)
            ending.select_for_update().announce(Event.Type.TICKET_ENDED, now, **changes)
            ended = ending.update(ended_at=now, **changes)
            active.filter(leader__among=leaders).update(ended_at=now, **changes)
            return ended

        return db.atomic_with_retry(end)


class Ticket(models.Model):
    """A player's place in a queue, which is a format, a mode and a pool.

    A party's ticket is its leader's row. Each other member has a row that points to it and shares
    its fate, so that one constraint holds every player to one ticket.
    """

    class Status(models.TextChoices):
        WAITING = "waiting"
        PROPOSED = "proposed"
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
    regions = models.JSONField(null=True, blank=True)  # the latency to each, in milliseconds
    roles = models.JSONField(null=True, blank=True)  # those that this player will take; null is any
    attributes = models.JSONField(null=True, blank=True)  # a list of values under each name
    takes_backfill = models.BooleanField(db_default=True)
    last_opponents = models.JSONField(null=True, blank=True)  # their primary keys
    leader = DerivedKey("self", null=True, related_name="+")  # a party is pruned together
    rating = models.IntegerField()  # this player's own
    joined_at = MomentField()
    waiting_since = MomentField()  # before `joined_at` for a player who was put back
    seen_at = MomentField(null=True)  # when its page last asked; a server's ticket has none
    status = models.CharField(max_length=9, choices=Status, default=Status.WAITING)
    reason = models.CharField(max_length=17, choices=EndReason, blank=True)
    ended_at = MomentField(null=True)
    fixture = models.ForeignKey(
        Fixture, models.SET_NULL, null=True, related_name="tickets", db_index=False
    )

    # The ready check. The rows of one proposed match share its `proposal`.
    proposal = models.CharField(max_length=24, null=True)
    seat = models.PositiveSmallIntegerField(null=True)
    side = models.PositiveSmallIntegerField(null=True)
    region = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    draft = models.JSONField(null=True)  # on the first seat: the `Draft`'s other fields
    accept_by = MomentField(null=True)
    answer = models.CharField(max_length=8, choices=Answer, blank=True)

    objects = TicketQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        permissions = [("cancel_ticket", "Can take a player out of a queue")]
        constraints = [
            models.UniqueConstraint(
                fields=["player", "game", "mode"],
                condition=models.Q(ended_at=None),
                name="one_active_ticket",
            )
        ]
        indexes = [
            models.Index(
                fields=["format", "mode", "pool", "rating"],
                name="active_tickets",
                condition=models.Q(ended_at=None),
            ),
            models.Index(
                fields=["leader"], name="ticket_leader", condition=models.Q(leader__isnull=False)
            ),
            models.Index(
                fields=["proposal"],
                name="ticket_proposal",
                condition=models.Q(proposal__isnull=False),
            ),
            models.Index(
                fields=["accept_by"],
                name="proposed_tickets",
                condition=models.Q(ended_at=None, accept_by__isnull=False),
            ),
            IndexFor("fixture", ["fixture"], "ticket_fixture"),
        ]

    def __str__(self) -> str:
        return f"Ticket {self.pk}"

    @property
    def rows(self) -> TicketQuerySet:
        """The rows of the whole party, one for each member."""
        leader = self.leader_id or self.pk
        return Ticket.objects.filter(models.Q(pk=leader) | models.Q(leader=leader))

    def waited_seconds(self, now: datetime) -> float:
        return max(0, ((self.ended_at or now) - self.waiting_since).total_seconds())


class PartyMember(models.Model):
    """Someone in a party on the Play page. Its members share the `token` of its link."""

    format = models.ForeignKey(Format, models.CASCADE, related_name="+", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="+", db_index=False)
    roles = models.JSONField(null=True)  # as on a ticket
    token = models.CharField(max_length=22, db_index=True)
    seen_at = MomentField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["player", "format"], name="one_party")]

    def __str__(self) -> str:
        return f"Party member {self.pk}"
