"""What becomes of tickets when a player is merged or anonymised, or loses their account."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from matchmaking.models import Ending, PlayerReport, Ticket
from matchmaking.queue.tickets import open_matches_of
from ratings.corrections.anonymising import Redaction
from ratings.models import Player
from ratings.signals import player_anonymised, players_merged


@receiver(players_merged)
def end_tickets_of_merged(player: Player, now: datetime, **_: Any) -> None:
    """The survivor may have gained an open match, which a ticket would hide."""
    Ticket.objects.filter(player__merged_into=player).end(Ending.MERGED, now)
    for ticket in Ticket.objects.waiting().filter(player=player):
        if open_matches_of(player.pk, ticket.game_id).exists():
            Ticket.objects.filter(pk=ticket.pk).end(Ending.MATCHED_ELSEWHERE, now)


@receiver(player_anonymised)
def forget_player(player: Player, redaction: Redaction, now: datetime, **_: Any) -> None:
    Ticket.objects.filter(player__in=player.identities).end(Ending.REMOVED, now)
    for pk, avoid in Ticket.objects.filter(avoid__isnull=False).values_list("pk", "avoid"):
        if avoid and not redaction.new_ids.keys().isdisjoint(avoid):
            Ticket.objects.filter(pk=pk).update(avoid=[redaction.new_ids.get(a, a) for a in avoid])
    redaction.apply(PlayerReport.objects.all(), "objection")


@receiver([post_save, pre_delete], sender=User)
def end_tickets_of_closed_account(instance: User, signal: Any, **_: Any) -> None:
    if signal is pre_delete or not instance.is_active:
        Ticket.objects.filter(player__user=instance).end(Ending.REMOVED, timezone.now())
