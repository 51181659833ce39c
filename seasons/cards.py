"""Chosen players' rows, from a live table or from a closed season's snapshot.

Call these functions in the `db.snapshot` in which the format was read.
"""

from collections.abc import Collection
from datetime import datetime
from typing import cast

from ratings.models import Board, Format, Player, Scope
from ratings.tables.base import Table, TableRow
from ratings.tables.by_tag import TagTable
from ratings.tables.cards import Card, live_cards, live_rows
from seasons.tables import SnapshotTable, choose_table

_NOT_LIVE = dict.fromkeys(Card.__annotations__)


def cards_of(
    format: Format, external_ids: Collection[str], *, season: str | None, now: datetime
) -> dict[str, Card]:
    """By the ID asked for. Those whom the table lacks are left out."""
    table, scope, snapshot, _ = choose_table(format, now=now, season=season)
    live = live_cards(format, table, scope.pk, external_ids)
    if not snapshot:
        return live
    cards = {}
    for player in Player.objects.filter(external_id__among=external_ids):
        final = SnapshotTable(snapshot, Board.AIS if player.is_ai else Board.HUMANS)
        # A snapshot may still list a merged ID, and then that line is the one asked for.
        keys = [player.pk, player.merged_into_id or player.pk]
        rows = final.row_of_each(keys)
        if row := rows.get(keys[0]) or rows.get(keys[1]):
            extras = live.get(player.external_id, _NOT_LIVE)
            cards[player.external_id] = cast(Card, {**extras, **row, "format": format.slug})
    return cards


def rows_of_friends(
    format: Format, table: Table, scope: Scope, external_ids: Collection[str], *, ai: bool
) -> tuple[int, list[TableRow]]:
    """How many the table lists, and these players' rows. Those whom it lacks are left out."""
    if not (table.is_by_strength or isinstance(table, SnapshotTable | TagTable)):
        return live_rows(format, table, scope.pk, Board.AIS if ai else Board.HUMANS, external_ids)
    players = Player.objects.filter(external_id__among=list(external_ids))
    keys = {survivor or own for own, survivor in players.values_list("pk", "merged_into")}
    return table.count(), table.rows_of(keys)
