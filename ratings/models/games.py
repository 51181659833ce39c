from functools import cached_property, lru_cache

import orjson
from django.db import models
from django.urls import reverse
from django.utils import timezone

from ratings.engine.moments import to_moment
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.models.fields import MomentField


class Game(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Format(models.Model):
    """A ladder inside a game. No rating crosses formats."""

    game = models.ForeignKey(Game, models.PROTECT, related_name="formats")
    slug = models.SlugField()
    name = models.CharField(max_length=100)
    # JSON pairs of the moment from which rules apply, and those rules. Use `rulebook`.
    rule_history = models.TextField(editable=False)

    class Meta:
        ordering = ["game__name", "name"]
        constraints = [models.UniqueConstraint(fields=["game", "slug"], name="one_format_per_slug")]

    def __str__(self) -> str:
        return f"{self.game.name} · {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("table", args=[self.game.slug, self.slug])

    @property
    def path(self) -> str:
        return f"{self.game.slug}/{self.slug}"

    @property
    def rulebook(self) -> Rulebook:
        return read_rulebook(self.rule_history)

    @property
    def rules(self) -> Rules:
        """Today's rules."""
        return self.rulebook.at(to_moment(timezone.now()))

    def set_rulebook(self, rulebook: Rulebook) -> None:
        eras = [[era.starts, era.rules.model_dump(mode="json")] for era in rulebook.eras]
        self.rule_history = orjson.dumps(eras).decode()

    @cached_property
    def tables_version(self) -> int:
        return self.settlement.version

    @cached_property
    def has_stats(self) -> bool:
        return self.settlement.has_stats

    @cached_property
    def has_tags(self) -> bool:
        return self.settlement.has_tags

    @cached_property
    def all_time_id(self) -> int:
        return self.scopes.get(slug=Scope.ALL_TIME).pk


@lru_cache(maxsize=1024)
def read_rulebook(rule_history: str) -> Rulebook:
    eras = orjson.loads(rule_history)
    return Rulebook((starts, Rules.model_validate(rules)) for starts, rules in eras)


class Scope(models.Model):
    """A period over which a format is rated: all time, which has no slug or dates, or a season."""

    ALL_TIME, ALL_TIME_NAME = "", "All Time"

    format = models.ForeignKey(Format, models.CASCADE, related_name="scopes", db_index=False)
    slug = models.SlugField(blank=True, db_index=False)
    name = models.CharField(max_length=100)
    starts_at = MomentField(null=True, blank=True)
    ends_at = MomentField(null=True, blank=True)
    # False while a new season's ratings are worked out from a long history.
    is_shown = models.BooleanField(default=True, db_default=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["format", "slug"], name="one_scope_per_slug")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_all_time(self) -> bool:
        return self.slug == self.ALL_TIME


#: What a key may be allowed, each with the column that says so.
PERMISSIONS = {
    "read": "can_read",
    "report": "can_report",
    "queue": "can_queue",
    "correct": "can_correct",
    "players": "can_manage_players",
    "tournaments": "can_run_tournaments",
    "sign-in": "can_sign_in_players",
    "seasons": "can_run_seasons",
}
USUAL_PERMISSIONS = ("read", "report", "queue")


class ApiKey(models.Model):
    """A game server's credential. Only its hash is kept."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="api_keys")
    name = models.CharField(max_length=100, blank=True, help_text="Where the key is used.")
    prefix = models.CharField("begins with", max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    can_read = models.BooleanField(
        default=True, help_text="Events, and what a private site shows its members."
    )
    can_report = models.BooleanField(default=True, help_text="Results.")
    can_queue = models.BooleanField(default=True, help_text="Tickets and open matches.")
    can_correct = models.BooleanField(
        default=False, help_text="Corrections, starting ratings and bans."
    )
    can_manage_players = models.BooleanField(
        default=False, help_text="Rename, export and erase the game's own players."
    )
    can_run_tournaments = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Create and pair tournaments, and enter or correct their results.",
    )
    can_sign_in_players = models.BooleanField(
        default=False,
        help_text="Lets the server make links that sign its players in. It can open one itself, "
        "so on a private site it sees all that a member does, other games' names included.",
    )
    can_run_seasons = models.BooleanField(
        default=False, help_text="Schedule and close the game's seasons."
    )
    is_trusted = models.BooleanField(
        "trusted with all who play its game",
        default=False,
        db_default=False,
        help_text="Other games' players too: it reads their names on a private site, and its links "
        "sign them in, however their account was made. It can report a match for any ID, so trust "
        "only your own servers.",
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    last_used_at = MomentField("last used", null=True, editable=False)  # to within a minute
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.name or 'key'} ({self.prefix}…)"

    @cached_property
    def has_other_games(self) -> bool:
        """Whether the site has any game but this key's."""
        return Game.objects.exclude(pk=self.game_id).exists()

    def can(self, permission: str) -> bool:
        return getattr(self, PERMISSIONS[permission])

    @property
    def permissions(self) -> list[str]:
        return list(filter(self.can, PERMISSIONS))
