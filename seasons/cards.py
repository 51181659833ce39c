"""Chosen players' rows, from a live table or from a closed season's snapshot."""

from collections.abc import Collection
from datetime import datetime
from typing import cast

from ratings.models import Board, Format, Player, Scope
from ratings.tables.base import Table, TableRow
from ratings.tables.cards import Card, live_card, live_rows
from seasons.tables import SnapshotTable, choose_table

_NOT_LIVE = dict.fromkeys(Card.__annotations__)


def card_of(format: Format, external_id: str, *, season: str | None, now: datetime) -> Card | None:
    table, scope, snapshot, _ = choose_table(format, now=now, season=season)
    if "\0" in external_id:
        return None
    live = live_card(format, table, scope.pk, external_id)
    if not snapshot:
        return live
    for player in Player.objects.filter(external_id=external_id):
        final = SnapshotTable(snapshot, Board.AIS if player.is_ai else Board.HUMANS)
        # A snapshot may still list a merged ID, and then that line is the one asked for.
        keys = [player.pk, player.merged_into_id or player.pk]
        rows = final.row_of_each(keys)
        if row := rows.get(keys[0]) or rows.get(keys[1]):
            return cast(Card, {**(live or _NOT_LIVE), **row, "format": format.slug})
    return None


def rows_of_friends(
    format: Format, table: Table, scope: Scope, external_ids: Collection[str], *, ai: bool
) -> tuple[int, list[TableRow]]:
    """How many the table lists, and these players' rows. Those whom it lacks are left out."""
    if not isinstance(table, SnapshotTable):
        return live_rows(format, table, scope.pk, Board.AIS if ai else Board.HUMANS, external_ids)
    players = Player.objects.filter(external_id__among=list(external_ids))
    keys = {survivor or own for own, survivor in players.values_list("pk", "merged_into")}
    return table.count(), table.rows_of(keys)
