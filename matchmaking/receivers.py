"""Keeps matchmaking in step with merges, erasures, closed accounts and imports."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from matchmaking.conduct.bans import ban_on
from matchmaking.models import Ban, EndReason, PartyMember, PlayerReport, Ticket
from matchmaking.queue.admission import fixtures_holding
from matchmaking.reporting.awaited import list_awaited_results
from ratings.corrections.redaction import Redaction
from ratings.importing.twins import Known, awaited_results_wanted
from ratings.journal.signals import player_anonymised, players_merged
from ratings.models import Format, Player


@receiver(players_merged)
def follow_merge(player: Player, now: datetime, **_: Any) -> None:
    """Move bans to the survivor, and end any ticket that they may no longer hold."""
    Ticket.objects.filter(player__merged_into=player).end(EndReason.MERGED, now)
    PartyMember.objects.filter(player__merged_into=player).delete()
    Ban.objects.filter(player__merged_into=player).update(player=player)
    for ticket in Ticket.objects.active().filter(player=player):
        if ban_on(ticket.game_id, player.pk, now):
            ticket.rows.end(EndReason.BANNED, now)
        elif fixtures_holding(player.pk, ticket.game_id).exists():
            Ticket.objects.filter(pk=ticket.pk).end(EndReason.MATCHED_ELSEWHERE, now)


@receiver(player_anonymised)
def forget_player(player: Player, redaction: Redaction, now: datetime, **_: Any) -> None:
    Ticket.objects.filter(player__in=player.identities).end(EndReason.REMOVED, now)
    Ticket.objects.filter(player__in=player.identities).update(attributes=None)
    for pk, avoid in Ticket.objects.filter(avoid__isnull=False).values_list("pk", "avoid"):
        if avoid and not redaction.new_ids.keys().isdisjoint(avoid):
            Ticket.objects.filter(pk=pk).update(avoid=[redaction.new_ids.get(a, a) for a in avoid])
    redaction.apply(PlayerReport.objects.all(), "objection")
    theirs = PlayerReport.objects.filter(fixture__in=player.fixture_seats.values("fixture"))
    redaction.without_numbers().apply(theirs, "score_text")
    elsewhere = redaction.unambiguous()
    elsewhere.without_numbers().apply(PlayerReport.objects.all(), "score_text")
    elsewhere.apply(Ticket.objects.all(), "pool")
    redaction.apply(Ban.objects.all(), "reason")
    PartyMember.objects.filter(player=player).delete()


@receiver(awaited_results_wanted)
def tell_import_of_reports(format: Format, **_: Any) -> list[Known]:
    return list_awaited_results(format)


@receiver([post_save, pre_delete], sender=User)
def end_tickets_of_closed_account(instance: User, signal: Any, **_: Any) -> None:
    if signal is pre_delete or not instance.is_active:
        Ticket.objects.filter(player__user=instance).end(EndReason.REMOVED, timezone.now())
