"""Hiding, merging and erasing players, and correcting their kind."""

from datetime import datetime

from ratings.admin.changes import AuditArguments, PreviewedAction, Stored
from ratings.admin.display import rerate
from ratings.admin.twins import twins_html
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.impact import Impact
from ratings.corrections.players import (
    correct_kind,
    formats_played_by,
    hide_player,
    merge_players,
    preview_kind,
    preview_merge,
)
from ratings.models import Player


def subject_of(player: Player) -> object:
    """A change to a player stops if they are merged or erased first, or change kind."""
    return player.merged_into_id, player.is_erased, player.is_ai


class HidePlayer(PreviewedAction):
    name = "hide player"
    player: Stored[Player]
    hidden: bool

    def subject(self) -> object:
        return subject_of(self.player)

    def impacts(self, now: datetime) -> list[Impact]:
        return []

    def apply(self, signed: AuditArguments) -> str:
        hide_player(player=self.player, hidden=self.hidden, **signed)
        return f"Done. {rerate(formats_played_by(self.player))}"


class MergePlayers(PreviewedAction):
    name = "merge players"
    source: Stored[Player]
    into: Stored[Player]
    keeps_twins: bool = False

    def subject(self) -> object:
        return subject_of(self.source), subject_of(self.into)

    def preview(self, now: datetime) -> str:
        return twins_html(self.source, self.into, self.keeps_twins)

    def impacts(self, now: datetime) -> list[Impact]:
        return preview_merge(
            source=self.source, into=self.into, now=now, keeps_twins=self.keeps_twins
        )

    def apply(self, signed: AuditArguments) -> str:
        merge_players(source=self.source, into=self.into, keeps_twins=self.keeps_twins, **signed)
        return f"Merged into {self.into}. {rerate(formats_played_by(self.into))}"


class CorrectKind(PreviewedAction):
    name = "correct kind"
    player: Stored[Player]
    ai_level: int | None

    def subject(self) -> object:
        return subject_of(self.player)

    def impacts(self, now: datetime) -> list[Impact]:
        return preview_kind(player=self.player, ai_level=self.ai_level, now=now)

    def apply(self, signed: AuditArguments) -> str:
        correct_kind(player=self.player, ai_level=self.ai_level, **signed)
        return f"Done. {rerate(formats_played_by(self.player))}"


class AnonymisePlayer(PreviewedAction):
    name = "anonymise player"
    player: Stored[Player]

    def subject(self) -> object:
        return subject_of(self.player)

    def impacts(self, now: datetime) -> list[Impact]:
        return []

    def apply(self, signed: AuditArguments) -> str:
        anonymise_player(player=self.player, **signed)
        return "The player is anonymous."
