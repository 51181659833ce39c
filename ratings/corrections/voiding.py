"""Voiding matches, and restoring them."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction

from ratings import db
from ratings.audit import audit
from ratings.corrections.impact import Impact, impact_of
from ratings.errors import Conflict
from ratings.matches.reading import get_match
from ratings.models import Cause, Format, Match, Participant, Player
from ratings.settling.log import read_matches
from ratings.settling.marks import NO_MATCHES, mark_dirty
from ratings.settling.preview import WhatIf


def finished_match(format: Format, external_id: str) -> Match:
    match = get_match(format, external_id)
    if match.status != Match.Status.FINISHED:
        raise Conflict(f"The match {external_id!r} has no result to correct.", field="id")
    return match


def matches_of(player: Player, format: Format) -> list[int]:
    played = Participant.objects.filter(player=player, format=format, ended_at__isnull=False)
    return list(played.values_list("match", flat=True).distinct())


def select_matches(
    format: Format, external_ids: Collection[str], player: Player | None
) -> list[int]:
    """All of a player's finished matches, or else those with these IDs."""
    if player:
        return matches_of(player, format)
    return [finished_match(format, external_id).pk for external_id in external_ids]


@transaction.atomic
def void_matches(
    *,
    format: Format,
    match_ids: Collection[int],
    actor: str,
    reason: str,
    now: datetime,
    voided: bool = True,
    player: Player | None = None,
) -> int:
    """Void the matches, or with `voided=False` restore them. Returns how many changed.

    Name the `player` if they were chosen for being theirs.
    """
    changed = db.query(
        f"""UPDATE ratings_match SET voided = %s
            WHERE id {db.IN_NUMBERS} AND format_id + 0 = %s AND voided <> %s
              AND ended_at IS NOT NULL
            RETURNING ended_at, external_id""",
        voided,
        db.listed(match_ids),
        format.pk,
        voided,
    )
    if changed:
        cause = Cause.VOID if voided else Cause.RESTORE
        mark_dirty(format.pk, min(changed)[0], cause, now)
        audit(
            f"{cause} matches",
            actor=actor,
            reason=reason,
            now=now,
            format=format,
            player=player,
            matches=[external_id for _, external_id in sorted(changed)],
        )
    return len(changed)


def preview_void(
    *, format: Format, match_ids: Collection[int], now: datetime, voided: bool = True
) -> Impact:
    matches = [
        (match_id, ended_at, duration, players, (kind, voided, sides))
        for match_id, ended_at, duration, players, (kind, was, sides) in read_matches(match_ids)
        if was != voided
    ]
    since = matches[0][1] if matches else NO_MATCHES
    return impact_of(format, WhatIf(format.pk, since, matches), now)
