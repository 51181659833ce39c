"""Merging and hiding players, and correcting their kind."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from ratings import db
from ratings.corrections.careers import first_match_of, mark_matches_of
from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.starting import store_starts
from ratings.corrections.tagging import relist_players, store_tags
from ratings.corrections.twins import drop_twins, twins_in_merge
from ratings.corrections.voiding import matches_of
from ratings.engine.records import Played, Start
from ratings.fixtures.following import follow_merge
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import NO_MATCHES, mark_dirty
from ratings.journal.signals import players_merged
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Cause, Format, Participant, Player
from ratings.models.players import SELF_REGISTERED
from ratings.players.identities import check_not_merged, hold_identities
from ratings.players.tags import MAX_TAGS
from ratings.settling.log import read_matches
from ratings.settling.preview import WhatIf


def formats_played_by(player: Player) -> list[Format]:
    played = Participant.objects.filter(player=player)
    return list(Format.objects.filter(pk__in=played.values("format")).select_related("game"))


def merge_players(
    *,
    source: Player,
    into: Player,
    actor: str,
    reason: str,
    now: datetime,
    keeps_twins: bool = False,
) -> None:
    """Give `source`'s matches, AIs and account to `into`. Its ID then stands for `into` too.

    A match that was entered under both is kept once, unless staff say that those were two.
    """
    db.atomic_with_retry(lambda: _merge(source, into, actor, reason, now, keeps_twins))


def _merge(
    source: Player, into: Player, actor: str, reason: str, now: datetime, keeps_twins: bool
) -> None:
    # The lock waits for results that are being stored for either, and holds back new ones.
    locked = Player.objects.select_for_update().order_by("pk").in_bulk([source.pk, into.pk])
    source, into = locked[source.pk], locked[into.pk]
    _check_merge(source, into)
    if not keeps_twins:
        drop_twins(source, into, actor=actor, reason=reason, now=now)
    _mark_their_matches(source, Cause.MERGE, now)
    moved = source.participations.count()
    source.participations.update(player=into)
    for format, start in _inherited_starts(source, into).items():
        store_starts(format, {into.pk: start}, now)
    source.starting_ratings.all().delete()
    source.ais.update(owner=into)
    source.aliases.update(merged_into=into)
    into.user, source.user = into.user or source.user, None
    source.merged_into = into
    source.save(update_fields=["user", "merged_into"])
    if not into.introduced_by_id and not into.external_id.startswith(SELF_REGISTERED):
        into.introduced_by_id = source.introduced_by_id
    into.save(update_fields=["user", "introduced_by"])
    into.aliases.update(hidden=into.hidden)
    if into.tags or source.tags:
        store_tags(into, _merged_tags(source, into))
    follow_merge(source, into, now)
    players_merged.send(Player, player=into, now=now)
    details: dict[str, Any] = {"merged": source.pk, "matches_moved": moved}
    audit("merge players", actor=actor, reason=reason, now=now, player=into, **details)


def _merged_tags(source: Player, into: Player) -> dict[str, str]:
    """The survivor keeps their own, and takes those of other names while there is room."""
    own = into.tags or {}
    others = [tag for tag in sorted((source.tags or {}).items()) if tag[0] not in own]
    return own | dict(others[: MAX_TAGS - len(own)])


def _inherited_starts(source: Player, into: Player) -> dict[Format, Start]:
    """The survivor takes the source's starting ratings where they have none of their own."""
    theirs = source.starting_ratings.exclude(format__in=into.starting_ratings.values("format"))
    return {
        one.format: Start(one.rating, one.deviation)
        for one in theirs.select_related("format__game")
    }


def _mark_their_matches(player: Player, cause: Cause, now: datetime) -> None:
    for format in formats_played_by(player):
        mark_matches_of(format, [player.pk], cause, now)


def preview_merge(
    *, source: Player, into: Player, now: datetime, keeps_twins: bool = False
) -> list[Impact]:
    _check_merge(source, into)
    twins = [] if keeps_twins else twins_in_merge(source, into)
    dropped = {one.dropped.match.pk: one.format for one in twins if one.dropped.match}

    def merged(match: Played) -> Played:
        if match.id in dropped:
            match = match.under(voided=True)
        return match._replace(
            players=tuple(into.pk if p == source.pk else p for p in match.players)
        )

    inherited, impacts = _inherited_starts(source, into), []
    for format in dict.fromkeys([*formats_played_by(source), *inherited, *dropped.values()]):
        starts = {into.pk: inherited[format]} if format in inherited else {}
        keys = {*matches_of(source, format), *(key for key in dropped if dropped[key] == format)}
        matches = list(map(merged, read_matches(keys)))
        since = first_match_of(format, [source.pk, *starts])
        since = min([since, *(match.ended_at for match in matches)])
        impacts.append(impact_of(format, WhatIf(format.pk, since, matches, starts=starts), now))
    return impacts


def _check_merge(source: Player, into: Player) -> None:
    if source.pk == into.pk:
        raise Refusal("merge_with_self", _("Choose two different players."))
    if source.merged_into_id or into.merged_into_id:
        raise Conflict(
            "merge_of_merged", _("One of these players has already been merged into another.")
        )
    if source.is_erased or into.is_erased:
        raise Conflict(
            "merge_of_erased",
            _("An erased player cannot be merged: it would say again who they were."),
        )
    if source.is_ai != into.is_ai:
        raise Refusal("merge_of_human_and_ai", _("A human and an AI cannot be merged."))
    if source.user_id and into.user_id:
        raise Conflict(
            "merge_of_two_accounts", _("Both players have an account. Unlink one of them first.")
        )


@transaction.atomic
def hide_player(
    *, player: Player, actor: str, reason: str, now: datetime, hidden: bool = True
) -> None:
    """Take a player off the tables, or put them back. Their matches still count."""
    identities = hold_identities(player)
    audit(
        "hide player" if hidden else "show player",
        actor=actor,
        reason=reason,
        now=now,
        player=player,
    )
    # Snapshots know a merged player by the identities that they had then.
    player.identities.update(hidden=hidden)
    player.hidden = hidden
    if player.tags:
        relist_players([one.pk for one in identities])
    for format in formats_played_by(player):
        mark_dirty(format.pk, NO_MATCHES, Cause.LISTING, now, player_id=player.pk)


@transaction.atomic
def correct_kind(
    *, player: Player, ai_level: int | None, actor: str, reason: str, now: datetime
) -> None:
    """Make a player an AI of this level, or with None a human, in all their matches too."""
    player = Player.objects.select_for_update().get(pk=player.pk)
    check_kind(player, ai_level)
    player.identities.update(ai_level=ai_level, owner=None)
    player.participations.update(ai_level=ai_level)
    _mark_their_matches(player, Cause.KIND, now)
    levels: dict[str, Any] = {
        "before": {"ai_level": player.ai_level},
        "after": {"ai_level": ai_level},
    }
    audit("correct kind", actor=actor, reason=reason, now=now, player=player, **levels)


def preview_kind(*, player: Player, ai_level: int | None, now: datetime) -> list[Impact]:
    check_kind(player, ai_level)

    def corrected(match: Played) -> Played:
        seats = zip(match.players, match.conditions.seats, strict=True)
        return match.under(
            seats=tuple(s._replace(ai_level=ai_level) if p == player.pk else s for p, s in seats)
        )

    impacts = []
    for format in formats_played_by(player):
        matches = list(map(corrected, read_matches(matches_of(player, format))))
        impacts.append(impact_of(format, WhatIf(format.pk, matches[0].ended_at, matches), now))
    return impacts


def check_kind(player: Player, ai_level: int | None) -> None:
    check_not_merged(player)
    if player.is_ai and ai_level is not None:
        raise Conflict("already_an_ai", "{name} is already an AI.", name=player)
    if not player.is_ai and ai_level is None:
        raise Conflict("already_a_human", "{name} is already a human.", name=player)
    if player.user_id or player.ais.exists():
        raise Conflict(
            "must_stay_human",
            "{name} has an account or owns an AI, as only a human can.",
            name=player,
        )
