"""Removes an erased player's name from the notes on amended snapshots."""

from typing import Any

from django.dispatch import receiver

from ratings.corrections.redaction import Redaction
from ratings.journal.signals import player_anonymised
from seasons.models import Snapshot


@receiver(player_anonymised)
def forget_player(redaction: Redaction, **_: Any) -> None:
    redaction.apply(Snapshot.objects.all(), "note")
