"""Choosing between a live table and a snapshot, and reading the snapshot."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from ratings import db
from ratings.engine.rules import Rules
from ratings.errors import NotFound
from ratings.formats import is_slug
from ratings.models import Board, Format, Scope
from ratings.tables.base import ROW_COLUMNS, Table, TableRow
from ratings.tables.live import LiveTable
from seasons.models import Snapshot

#: Stands for whichever season is running, wherever a season's slug is asked for.
CURRENT = "current"


class SnapshotTable(Table):
    """Names are today's, and a player hidden since is left out without moving anyone's rank."""

    def __init__(self, snapshot: Snapshot, board: Board) -> None:
        super().__init__(Rules.model_validate(snapshot.rules))
        self._key = (snapshot.pk, int(board))
        self._distribution = snapshot.distributions.get(str(board.value), [])

    def __iter__(self) -> Iterator[TableRow]:
        return (self._row(row[0], row[1:]) for row in db.stream(self._sql(""), *self._key))

    def count(self) -> int:
        return sum(players for _, players in self._distribution)

    def distribution(self) -> list[tuple[int, int]]:
        return [(rating, players) for rating, players in self._distribution]

    def rows(self, position: int, limit: int) -> list[TableRow]:
        return self._read("AND s.position >= %s AND s.position < %s", position, position + limit)

    def rows_of(self, player_ids: Collection[int]) -> list[TableRow]:
        positions = db.listed(self._positions(player_ids))
        return self._read(f"AND s.position {db.IN_NUMBERS}", positions)

    def position_of(self, player_id: int) -> int | None:
        return next(iter(self._positions([player_id])), None)

    def _positions(self, player_ids: Collection[int]) -> list[int]:
        rows = db.query(
            f"""SELECT s.position
                FROM ratings_player who CROSS JOIN seasons_snapshotrow s
                WHERE s.snapshot_id = %s AND s.board + 0 = %s AND s.player_id = who.id
                  AND who.id {db.IN_NUMBERS} AND NOT who.hidden""",
            *self._key,
            db.listed(player_ids),
        )
        return [position for (position,) in rows]

    def _read(self, condition: str, *params: object) -> list[TableRow]:
        rows = db.query(self._sql(condition), *self._key, *params)
        return [self._row(row[0], row[1:]) for row in rows]

    @staticmethod
    def _sql(condition: str) -> str:
        return f"""SELECT s.rank, {ROW_COLUMNS}
                   FROM seasons_snapshotrow s JOIN ratings_player who ON who.id = s.player_id
                   WHERE s.snapshot_id = %s AND s.board = %s AND NOT who.hidden {condition}
                   ORDER BY s.position"""


class Choice(NamedTuple):
    table: Table
    scope: Scope
    snapshot: Snapshot | None  # the one shown, if the season is closed
    snapshots: list[Snapshot]  # every revision, the original first


def find_scope(format: Format, season: str | None, now: datetime) -> Scope:
    """All time for no `season`, the running one for `CURRENT`, or else the one with that slug."""
    if season == CURRENT:
        if scope := format.scopes.filter(starts_at__lte=now, ends_at__gt=now).first():
            return scope
        raise NotFound(f"{format.game.slug} has no season running.", field="season")
    if not season:
        return Scope(id=format.all_time_id, format_id=format.pk, name=Scope.ALL_TIME_NAME)
    if is_slug(season):
        for scope in format.scopes.filter(slug=season):
            return scope
    raise NotFound(f"{format.game.slug} has no season {season!r}.", field="season")


def choose_table(
    format: Format,
    *,
    now: datetime,
    season: str | None = None,
    ai: bool = False,
    revision: int | None = None,
) -> Choice:
    """A closed season shows its latest snapshot, unless `revision` names another."""
    scope = find_scope(format, season, now)
    board = Board.AIS if ai else Board.HUMANS
    snapshots = [] if scope.is_all_time else list(scope.snapshots.all())
    shown = [snapshot for snapshot in snapshots if revision in (None, snapshot.revision)]
    if shown:
        return Choice(SnapshotTable(shown[-1], board), scope, shown[-1], snapshots)
    if revision is not None:
        raise NotFound(f"{scope.name} has no snapshot {revision}.", field="revision")
    return Choice(LiveTable(scope.pk, board, format.rules), scope, None, [])
