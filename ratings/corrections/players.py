"""Merging, hiding and anonymising players."""

import secrets
from datetime import datetime

from django.db import transaction
from django.db.models import Min, Q

from ratings import db
from ratings.audit import audit
from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.voiding import matches_of
from ratings.engine.moments import to_moment
from ratings.errors import Conflict, Refusal
from ratings.models import Cause, Format, Match, Participant, Player
from ratings.settling.log import read_matches
from ratings.settling.marks import NO_MATCHES, mark_dirty
from ratings.settling.preview import WhatIf

ANONYMOUS_NAME = "Anonymous"
ANONYMOUS_ID = "anonymous:"  # and a random ending


def formats_played_by(player: Player) -> list[Format]:
    played = Participant.objects.filter(player=player, ended_at__isnull=False)
    return list(Format.objects.filter(pk__in=played.values("format")).select_related("game"))


def merge_players(*, source: Player, into: Player, actor: str, reason: str, now: datetime) -> None:
    """Give `source`'s matches, AIs and account to `into`. Its ID then stands for `into` too."""
    db.atomic_with_retry(lambda: _merge(source, into, actor, reason, now))


def _merge(source: Player, into: Player, actor: str, reason: str, now: datetime) -> None:
    # The lock waits for results that are being stored for either, and holds back new ones.
    locked = Player.objects.select_for_update().order_by("pk").in_bulk([source.pk, into.pk])
    source, into = locked[source.pk], locked[into.pk]
    _check_merge(source, into)
    played = source.participations.filter(ended_at__isnull=False)
    for format_id, first in played.values_list("format").annotate(first=Min("ended_at")):
        mark_dirty(format_id, to_moment(first), Cause.MERGE, now)
    source.participations.update(player=into)
    source.ais.update(owner=into)
    source.aliases.update(merged_into=into)
    into.user, source.user = into.user or source.user, None
    source.merged_into = into
    source.save(update_fields=["user", "merged_into"])
    into.save(update_fields=["user"])
    if into.hidden:
        into.aliases.update(hidden=True)
    audit("merge players", actor=actor, reason=reason, now=now, player=into, merged=source.pk)


def preview_merge(*, source: Player, into: Player, now: datetime) -> list[Impact]:
    _check_merge(source, into)
    impacts = []
    for format in formats_played_by(source):
        matches = [
            (
                match_id,
                ended_at,
                duration,
                tuple(into.pk if p == source.pk else p for p in ids),
                rest,
            )
            for match_id, ended_at, duration, ids, rest in read_matches(matches_of(source, format))
        ]
        impacts.append(impact_of(format, WhatIf(format.pk, matches[0][1], matches), now))
    return impacts


def _check_merge(source: Player, into: Player) -> None:
    if source.pk == into.pk:
        raise Refusal("Choose two different players.")
    if source.merged_into_id or into.merged_into_id:
        raise Conflict("One of these players has already been merged into another.")
    if source.is_ai != into.is_ai:
        raise Refusal("A human and an AI cannot be merged.")
    if source.user_id and into.user_id:
        raise Conflict("Both players have an account. Unlink one of them first.")


@transaction.atomic
def hide_player(
    *, player: Player, actor: str, reason: str, now: datetime, hidden: bool = True
) -> None:
    """Take a player off the tables, or put them back. Their matches still count."""
    audit(
        "hide player" if hidden else "show player",
        actor=actor,
        reason=reason,
        now=now,
        player=player,
    )
    # Snapshots know a merged player by the identities that they had then.
    Player.objects.filter(Q(pk=player.pk) | Q(merged_into=player)).update(hidden=hidden)
    player.hidden = hidden
    for format in formats_played_by(player):
        mark_dirty(format.pk, NO_MATCHES, Cause.LISTING, now, player_id=player.pk)


@transaction.atomic
def anonymise_player(*, player: Player, actor: str, reason: str, now: datetime) -> None:
    """Forget who a player is: their IDs, names and account link. No rating changes."""
    if player.participations.filter(match__status=Match.Status.OPEN).exists():
        raise Conflict("They are in a match, whose result will name them. Wait, or cancel it.")
    audit("anonymise player", actor=actor, reason=reason, now=now, player=player)
    for identity in [player, *player.aliases.all()]:
        identity.external_id = f"{ANONYMOUS_ID}{secrets.token_hex(8)}"
        identity.links.all().delete()
        identity.name, identity.user = ANONYMOUS_NAME, None
        identity.save(update_fields=["external_id", "name", "folded_name", "user"])
