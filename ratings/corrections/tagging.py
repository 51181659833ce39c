"""Giving players their tags, and putting them in those tags' tables at once."""

from collections.abc import Collection, Mapping
from datetime import datetime

import orjson
from django.db import transaction
from django.db.models import QuerySet

from ratings import db
from ratings.journal.audit import audit
from ratings.matches.schema import Input
from ratings.matches.tag_schema import Tags
from ratings.messages.validation import validated
from ratings.models import Player, Scope, Settlement, Standing
from ratings.players.identities import check_not_erased, check_not_merged
from ratings.tables.tag_lines import relist, scopes_with_snapshots_of
from ratings.tables.versions import new_version_with_same_fits

_TAGS = db.Bulk(Player, "id tags")


class _Tags(Input):
    tags: Tags


@transaction.atomic
def tag_player(
    *, player: Player, tags: Mapping[str, str], actor: str, reason: str, now: datetime
) -> None:
    """These replace all the tags that the player had."""
    tags = validated(_Tags, {"tags": tags}).tags
    player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    check_not_merged(player)
    if tags != (player.tags or {}):
        check_not_erased(player)
        # The entry names no tag, since an erasure would have to find it there.
        audit("tag player", actor=actor, reason=reason, now=now, player=player)
        store_tags(player, tags)


def tag_newcomers(players: QuerySet[Player], tags: Mapping[str, Mapping[str, str]]) -> None:
    """Give an import's new players the `tags` of their IDs, unless they have some already."""
    if not tags:
        return
    untagged = players.filter(external_id__among=list(tags), tags__isnull=True)
    keys = dict(untagged.values_list("external_id", "pk"))
    with transaction.atomic():
        _TAGS.update(sorted((pk, orjson.dumps(tags[id]).decode()) for id, pk in keys.items()))
        relist_players(list(keys.values()))


def store_tags(player: Player, tags: Mapping[str, str]) -> None:
    """Call it in a transaction that holds the player."""
    player.tags = dict(tags) or None
    # Snapshots know a merged player by the identities that they had then.
    player.identities.update(tags=player.tags)
    relist_players(list(player.identities.values_list("pk", flat=True)))


def relist_players(player_ids: Collection[int]) -> None:
    """Call it in the transaction that changes their tags, or whether they are hidden."""
    # Every format is held, since any may be rating their first match at this moment.
    held = list(Settlement.objects.select_for_update(no_key=True).order_by("pk"))
    if not all(settlement.has_tags for settlement in held):
        Settlement.objects.update(has_tags=True)
    scope_ids = set(
        Standing.objects.filter(player__among=player_ids).values_list("scope", flat=True)
    )
    for _, in_snapshots in scopes_with_snapshots_of.send(None, player_ids=player_ids):
        scope_ids.update(in_snapshots)  # type: ignore[arg-type]
    changed = [scope_id for scope_id in sorted(scope_ids) if relist(scope_id, player_ids)]
    for format_id in set(Scope.objects.filter(pk__in=changed).values_list("format", flat=True)):
        new_version_with_same_fits(format_id)
