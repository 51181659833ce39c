"""Pardons and restrictions when staff put another player in a match's seat."""

from collections.abc import Mapping
from typing import Any

from django.dispatch import receiver

from matchmaking.models import Pardon, Restriction
from ratings.journal.signals import players_replaced
from ratings.models import Match


@receiver(players_replaced)
def judge_seats_afresh(match: Match, players: Mapping[int, int], **_: Any) -> None:
    """A strike moves with its seat, but a pardon or a lift was granted to someone else."""
    for model in Pardon, Restriction:
        rows = model.objects.filter(format=match.format_id, match=match.external_id)
        rows.filter(seat__in=list(players)).delete()
