from collections.abc import Callable
from datetime import datetime, timedelta
from math import inf
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from matchmaking.queue import terms
from matchmaking.queue.composing import Shortfall
from matchmaking.queue.pairing import Policy
from matchmaking.queue.roles import Composition
from ratings.engine.balancing import Shape
from ratings.engine.rules import MAX_PARTICIPANTS, Rules
from ratings.models import Format
from ratings.models.fixtures import Fixture


def _figure(default: int, help_text: str, least: int = 0) -> models.PositiveIntegerField:
    limits = [MinValueValidator(least), MaxValueValidator(1_000_000)]
    return models.PositiveIntegerField(default=default, help_text=help_text, validators=limits)


def _wait(help_text: str) -> models.PositiveIntegerField:
    limits = [MaxValueValidator(1_000_000)]
    help_text += " Empty for never."
    return models.PositiveIntegerField(
        null=True, blank=True, help_text=help_text, validators=limits
    )


def _list(reader: Callable[[str], Any], help_text: str) -> models.CharField:
    return models.CharField(
        max_length=400, blank=True, default="", help_text=help_text, validators=[reader]
    )


class QueueSettings(models.Model):
    """How a format's queue runs. A format without a row has the defaults: use `of`."""

    format = models.OneToOneField(
        Format, models.CASCADE, primary_key=True, related_name="queue_settings"
    )
    paused = models.BooleanField(default=False, editable=False)
    sides = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Where the rules give a range. Empty for their most."
    )
    team_size = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Where the rules give a range. Empty for their most."
    )
    roles = _list(
        terms.role_counts,
        "What each side needs, such as tank=1, healer=1. Seats left over have the role other.",
    )
    equal_attributes = _list(
        terms.attribute_waits,
        "Attributes that must be equal, such as build, language=60. A number is the seconds after "
        "which a ticket stops insisting.",
    )
    overlapping_attributes = _list(
        terms.attribute_waits, "Attributes that must have a value in common, such as map=45."
    )
    solo_seconds = _figure(0, "A full party meets no solo player until it has waited this long.")
    short_seconds = _wait("After this a match may start with fewer players, if the rules allow.")
    bot_seconds = _wait("After this a match starts with its empty seats marked for bots.")
    backfill_seconds = _figure(180, "After this a request for substitutes expires.", least=1)
    base_tolerance = _figure(50, "The widest rating gap that a new ticket accepts.")
    tolerance_per_second = _figure(10, "How much that grows with each second waited.")
    overdue_seconds = _figure(120, "After this a ticket takes the closest opponent present.")
    rematch_seconds = _figure(20, "The last opponent is passed over until both waited this long.")
    base_latency_ms = _figure(60, "The highest latency to a region that a new ticket accepts.")
    latency_per_second = _figure(3, "How many milliseconds that grows with each second waited.")
    ready_seconds = _figure(0, "The time that everyone has to accept a match. 0 asks nobody.")
    decline_wait_seconds = _figure(60, "The wait for declining twice within an hour.")
    expiry_seconds = _figure(600, "After this a ticket expires.", least=1)
    browser_seconds = _figure(90, "A browser's ticket outlives its page by this long.", least=15)
    match_timeout_seconds = _figure(6 * 3600, "A match with no result is then cancelled.", least=1)
    confirmation_seconds = _figure(3600, "After this an unanswered report stands.", least=1)
    records_stand_at_once = models.BooleanField(
        default=False,
        help_text="A game that a member records is rated at once, and can be disputed for a week. "
        "Otherwise it waits for an opponent.",
    )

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

    def shape_under(self, rules: Rules) -> Shape:
        """What the queue makes: staff's choice, as far as the rules allow, or else the largest."""
        most = min(rules.team_size.most, MAX_PARTICIPANTS // rules.sides.least)
        size = max(rules.team_size.least, min(self.team_size or most, most))
        most = min(rules.sides.most, MAX_PARTICIPANTS // size)
        return Shape(max(rules.sides.least, min(self.sides or most, most)), size)

    def composition_under(self, rules: Rules) -> Composition:
        return Composition(terms.role_counts(self.roles), self.shape_under(rules).team_size)

    def shortfall_under(self, rules: Rules) -> Shortfall:
        """Only a game's server has bots."""
        has_bots = rules.run_by == "server"
        return Shortfall(
            short_seconds=inf if self.short_seconds is None else self.short_seconds,
            bot_seconds=self.bot_seconds if self.bot_seconds is not None and has_bots else inf,
            least=Shape(rules.sides.least, rules.team_size.least),
            size_advantage=getattr(rules, "size_advantage", None),
        )

    @property
    def equal_attribute_names(self) -> set[str]:
        return set(terms.attribute_waits(self.equal_attributes))

    @property
    def attribute_waits(self) -> dict[str, int | None]:
        overlapping = terms.attribute_waits(self.overlapping_attributes)
        return terms.attribute_waits(self.equal_attributes) | overlapping

    def latency_limit_ms(self, waited_seconds: float) -> float:
        if waited_seconds >= self.overdue_seconds:
            return inf
        return self.base_latency_ms + int(self.latency_per_second * waited_seconds)

    def stale_before(self, now: datetime) -> tuple[datetime, datetime]:
        """A ticket expires if it joined by the first time, or its page last asked by the second."""
        expiry, absence = self.expiry_seconds, self.browser_seconds
        return now - timedelta(seconds=expiry), now - timedelta(seconds=absence)


class Queue(Format):
    """A format as admin lists its queue, whether or not it has settings of its own."""

    class Meta:
        proxy = True
        default_permissions = ("view",)
        permissions = [("pause_queue", "Can pause and resume a queue")]


class OpenMatch(Fixture):
    """An open fixture, as admin lists it."""

    class Meta:
        proxy = True
        verbose_name_plural = "open matches"
        default_permissions = ("view",)
        permissions = [("cancel_openmatch", "Can cancel an open match")]
