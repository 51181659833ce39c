"""Hiding, merging and erasing players, and correcting their kind."""

from datetime import datetime

from ratings.admin.changes import Change, Signature, Stored
from ratings.admin.display import rerate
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


class HidePlayer(Change):
    name = "hide player"
    player: Stored[Player]
    hidden: bool

    def subject(self) -> object:
        return subject_of(self.player)

    def impacts(self, now: datetime) -> list[Impact]:
        return []

    def apply(self, signed: Signature) -> str:
        hide_player(player=self.player, hidden=self.hidden, **signed)
        return f"Done. {rerate(formats_played_by(self.player))}"


class MergePlayers(Change):
    name = "merge players"
    source: Stored[Player]
    into: Stored[Player]

    def subject(self) -> object:
        return subject_of(self.source), subject_of(self.into)

    def impacts(self, now: datetime) -> list[Impact]:
        return preview_merge(source=self.source, into=self.into, now=now)

    def apply(self, signed: Signature) -> str:
        merge_players(source=self.source, into=self.into, **signed)
        return f"Merged into {self.into}. {rerate(formats_played_by(self.into))}"


class CorrectKind(Change):
    name = "correct kind"
    player: Stored[Player]
    ai_level: int | None

    def subject(self) -> object:
        return subject_of(self.player)

    def impacts(self, now: datetime) -> list[Impact]:
        return preview_kind(player=self.player, ai_level=self.ai_level, now=now)

    def apply(self, signed: Signature) -> str:
        correct_kind(player=self.player, ai_level=self.ai_level, **signed)
        return f"Done. {rerate(formats_played_by(self.player))}"


class AnonymisePlayer(Change):
    name = "anonymise player"
    player: Stored[Player]

    def subject(self) -> object:
        return subject_of(self.player)

    def impacts(self, now: datetime) -> list[Impact]:
        return []

    def apply(self, signed: Signature) -> str:
        anonymise_player(player=self.player, **signed)
        return "The player is anonymous."
