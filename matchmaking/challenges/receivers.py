"""Challenges in a merge, an erasure and a player's export."""

from datetime import datetime
from typing import Any

from django.db.models import F
from django.dispatch import receiver

from matchmaking.challenges.offers import close_challenges
from matchmaking.challenges.reading import involving, with_outcome
from matchmaking.models import Challenge
from ratings.exporting.player import Sections, in_format, listed, player_exported
from ratings.journal.signals import player_anonymised, players_merged
from ratings.models import Format, Player


@receiver(players_merged)
def move_challenges(player: Player, now: datetime, **_: Any) -> None:
    Challenge.objects.filter(challenger__in=player.aliases.all()).update(challenger=player)
    Challenge.objects.filter(challenged__in=player.aliases.all()).update(challenged=player)
    theirs = Challenge.objects.filter(involving(player))
    theirs.filter(challenger=F("challenged")).delete()
    close_challenges(now, involving(player))
    pairs = set()
    for one in theirs.filter(status__in=Challenge.UNDER_WAY).order_by("-pk"):
        pair = (one.format_id, frozenset((one.challenger_id, one.challenged_id)))
        if pair in pairs:
            one.delete()
        pairs.add(pair)


@receiver(player_anonymised)
def delete_challenges(player: Player, **_: Any) -> None:
    Challenge.objects.filter(involving(player)).delete()


@receiver(player_exported)
def export_challenges(player: Player, formats: list[Format], **_: Any) -> Sections:
    theirs = Challenge.objects.filter(involving(player), format__in=formats).order_by("pk")
    names = {role: f"{role}__external_id" for role in ("challenger", "challenged")}
    fields = "offered_at expires_at"
    rows = listed(with_outcome(theirs), fields, status="outcome", **in_format(), **names)
    return {"challenges": rows}
