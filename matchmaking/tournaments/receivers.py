"""Tournaments when something else changes their fixtures or their players."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from matchmaking.models import Ban
from matchmaking.tournaments.advancing import advance_soon
from matchmaking.tournaments.models import (
    Entrant,
    Member,
    Note,
    Pairing,
    Status,
    Tournament,
    TournamentFixture,
)
from matchmaking.tournaments.notes import tell_organiser
from ratings.corrections.redaction import Redaction
from ratings.fixtures.signals import (
    fixture_cancelled,
    fixture_corrected,
    fixture_disputed,
    fixture_finished,
)
from ratings.journal.signals import player_anonymised, players_merged
from ratings.models import Player
from ratings.models.fixtures import Fixture, Origin


@receiver([fixture_finished, fixture_cancelled, fixture_corrected])
def follow_fixture(fixture: Fixture, now: datetime, **_: Any) -> None:
    if fixture.origin != Origin.TOURNAMENT:
        return
    link = TournamentFixture.objects.filter(fixture=fixture, pairing__isnull=False)
    if key := link.values_list("tournament", flat=True).first():
        link.update(has_news=True)
        advance_soon(key, now, only_for_results=True)


@receiver(fixture_disputed)
def tell_of_dispute(fixture: Fixture, now: datetime, **_: Any) -> None:
    """The next round may be waiting for this game, and its organiser can decide it."""
    if fixture.origin != Origin.TOURNAMENT:
        return
    if game := Pairing.objects.filter(fixture=fixture).select_related("tournament").first():
        tell_organiser(game.tournament, Note.Kind.DISPUTED, now, round=game.round, table=game.table)


@receiver(post_save, sender=Ban)
def follow_ban(instance: Ban, created: bool, **_: Any) -> None:
    for tournament in _unfinished_of(instance.player_id) if created else ():
        advance_soon(tournament.pk, instance.created_at)


@receiver(players_merged)
def follow_merge(player: Player, now: datetime, **_: Any) -> None:
    Member.objects.filter(player__merged_into=player).update(player=player)
    Note.objects.filter(player__merged_into=player).update(player=player)
    Tournament.objects.filter(organiser__merged_into=player).update(organiser=player)
    for tournament in _unfinished_of(player.pk):
        if player.tournament_entries.filter(entrant__tournament=tournament).count() == 1:
            tell_organiser(tournament, Note.Kind.MERGED, now, player_id=player.pk)
        advance_soon(tournament.pk, now)


@receiver(player_anonymised)
def forget_player(player: Player, redaction: Redaction, now: datetime, **_: Any) -> None:
    Entrant.objects.filter(members__player=player).update(name=None)
    elsewhere = redaction.unambiguous()
    elsewhere.apply(Entrant.objects.all(), "name")
    elsewhere.apply(Tournament.objects.all(), "name")
    Tournament.objects.filter(organiser=player).update(organiser=None)
    for tournament in _unfinished_of(player.pk):
        advance_soon(tournament.pk, now)


def _unfinished_of(player_id: int) -> QuerySet[Tournament]:
    entries = Entrant.objects.filter(members__player=player_id, is_withdrawn=False)
    theirs = Tournament.objects.filter(pk__in=entries.values("tournament"))
    return theirs.exclude(status=Status.FINISHED).order_by("pk")
