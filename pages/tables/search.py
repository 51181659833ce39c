"""Searching the table that a page shows, whether it is live or a snapshot."""

from django.db.models import F

from ratings.models import Board, Standing
from ratings.models.derived import PLACING
from ratings.players.search import Listing, search_players
from ratings.tables.base import PAGE_SIZE, TableRow
from ratings.tables.by_tag import TagTable
from seasons.hiding import rows_in, shown_identities
from seasons.models import Snapshot
from seasons.tables import Choice


def rows_matching(text: str, choice: Choice, *, ai: bool) -> list[TableRow]:
    if isinstance(table := choice.table, TagTable):
        return table.rows_of(search_players(text, PAGE_SIZE, Listing(table.lines(), table.among)))
    board = Board.AIS if ai else Board.HUMANS
    listing = _final(choice.snapshot, board) if choice.snapshot else _live(choice.scope.pk, board)
    return choice.table.rows_of(search_players(text, PAGE_SIZE, listing))


def _live(scope_id: int, board: Board) -> Listing:
    standings, boards = Standing.objects.filter(scope=scope_id), [board, PLACING[board]]

    def among(player_ids: list[int]) -> set[int]:
        # `+ 0` makes the database look up these few players, rather than scan the board's index.
        own = standings.alias(own=F("board") + 0).filter(own__in=boards, player__among=player_ids)
        return set(own.values_list("player", flat=True))

    return Listing(standings.filter(board__in=boards), among)


def _final(snapshot: Snapshot, board: Board) -> Listing:
    def among(player_ids: list[int]) -> set[int]:
        survivors = shown_identities(player_ids)
        rows = rows_in([snapshot.pk]).filter(player__among=list(survivors))
        return {
            survivors[pk] or pk for pk, on in rows.values_list("player", "board") if on == board
        }

    return Listing(snapshot.rows.filter(board=board, player__hidden=False), among)
