"""Voiding matches, and restoring them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from ratings.corrections.careers import matches_of_all
from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.void_causes import cause_of, causes_of, describe_causes
from ratings.engine.moments import to_moment
from ratings.engine.records import Played
from ratings.fixtures.following import follow_correction
from ratings.fixtures.signals import Correction
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import NO_MATCHES, mark_dirty
from ratings.matches.reading import get_match
from ratings.messages.refusals import Conflict
from ratings.models import Cause, Format, Import, Match, Player
from ratings.settling.log import read_matches
from ratings.settling.preview import WhatIf


def finished_match(format: Format, external_id: str) -> Match:
    if format.fixtures.filter(external_id=external_id, match=None).exists():
        raise Conflict(
            "no_result_to_correct",
            "The match {match!r} has no result to correct.",
            match=external_id,
            field="id",
        )
    return get_match(format, external_id)


def matches_of(player: Player, format: Format) -> list[int]:
    return sorted(matches_of_all(format, [player.pk]))


def select_matches(
    format: Format, external_ids: Collection[str], player: Player | None
) -> list[int]:
    """All of a player's matches, or else those with these IDs."""
    if player:
        return matches_of(player, format)
    return [finished_match(format, external_id).pk for external_id in external_ids]


class Voiding(NamedTuple):
    """What a void or a restore did."""

    changed: int  # the matches that stopped or began to count
    lifted: list[str]  # the causes that a restore took away, in words
    still_void: int  # the matches that a restore left void, for another cause

    def __str__(self) -> str:
        lifted = f" They had been {'; '.join(self.lifted)}." if self.lifted else ""
        kept = f" Still void for another cause: {self.still_void:,}." if self.still_void else ""
        return lifted + kept


class _CauseChange(NamedTuple):
    """One match's causes, before and after."""

    pk: int
    external_id: str
    ended_at: datetime
    old: frozenset[str]
    new: frozenset[str]

    @property
    def flips(self) -> bool:
        return bool(self.old) != bool(self.new)


@transaction.atomic
def void_matches(
    *,
    format: Format,
    match_ids: Collection[int],
    actor: str,
    reason: str,
    now: datetime,
    voided: bool = True,
    because_of: Player | Import | None = None,
) -> Voiding:
    """Void the matches, or with `voided=False` restore them.

    A restore `because_of` a player or an import lifts only that cause. One without lifts them all.
    """
    every_change = _cause_changes(
        Match.objects.select_for_update(no_key=True), format, match_ids, voided, because_of
    )
    changes = [change for change in every_change if change.new != change.old]
    by_causes = defaultdict(list)
    for change in changes:
        by_causes[change.new].append(change.pk)
    for causes, keys in by_causes.items():
        matches = Match.objects.filter(pk__among=keys)
        matches.update(voided=bool(causes), void_causes=sorted(causes) or None)
    cause = Cause.VOID if voided else Cause.RESTORE
    if flipped := {change.pk: change.ended_at for change in changes if change.flips}:
        mark_dirty(format.pk, to_moment(min(flipped.values())), cause, now, match_ids=flipped)
        follow_correction(flipped, Correction.VOID if voided else Correction.RESTORE, now)
    lifted = {cause for change in changes for cause in change.old - change.new}
    if changes:
        details: dict[str, Any] = {"lifted": sorted(lifted)} if lifted else {}
        audit(
            f"{cause} matches",
            actor=actor,
            reason=reason,
            now=now,
            format=format,
            player=because_of if isinstance(because_of, Player) else None,
            matches=[
                change.external_id for change in sorted(changes, key=lambda s: (s.ended_at, s.pk))
            ],
            **details,
        )
    still_void = 0 if voided else sum(bool(change.new) for change in every_change)
    return Voiding(len(flipped), describe_causes(lifted), still_void)


def preview_void(
    *,
    format: Format,
    match_ids: Collection[int],
    now: datetime,
    voided: bool = True,
    because_of: Player | Import | None = None,
) -> Impact:
    matches = as_flipped(format, match_ids, voided, because_of)
    since = matches[0].ended_at if matches else NO_MATCHES
    return impact_of(format, WhatIf(format.pk, since, matches), now)


def as_flipped(
    format: Format, match_ids: Collection[int], voided: bool, because_of: Player | Import | None
) -> list[Played]:
    """The matches that would stop or begin to count, as they would be."""
    changes = _cause_changes(Match.objects.all(), format, match_ids, voided, because_of)
    return [match.under(voided=voided) for match in read_matches(s.pk for s in changes if s.flips)]


def _cause_changes(
    matches: QuerySet[Match],
    format: Format,
    match_ids: Collection[int],
    voided: bool,
    because_of: Player | Import | None,
) -> list[_CauseChange]:
    own = {cause_of(because_of)}
    if isinstance(because_of, Player) and not voided:
        own.update(map(cause_of, because_of.aliases.all()))
    # By key alone, so that no planner reads the whole format instead.
    chosen = matches.filter(pk__among=match_ids).order_by("pk")
    changes = []
    for match in chosen.values_list(
        "pk", "format", "external_id", "ended_at", "voided", "void_causes", named=True
    ):
        if match.format == format.pk:
            old = causes_of(match.voided, match.void_causes)
            new = old | own if voided else old - own if because_of else frozenset()
            changes.append(_CauseChange(match.pk, match.external_id, match.ended_at, old, new))
    return changes
