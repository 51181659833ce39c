"""Choosing between a live table and a snapshot, and reading the snapshot."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _

from ratings.engine.rules import Rules
from ratings.formats.registry import is_slug
from ratings.matches.schema import has_control_characters
from ratings.messages.refusals import NotFound, Refusal
from ratings.models import Board, Format, Game, Scope
from ratings.models.tags import LIVE
from ratings.players.tags import split_label
from ratings.tables.base import FIGURE_FIELDS, Table, TableRow, with_strength
from ratings.tables.by_tag import TagTable
from ratings.tables.stacked import live_table
from seasons.hiding import Gaps, gaps_in, rows_in, shown_identities
from seasons.models import Snapshot, SnapshotRow

#: Stands for whichever season is running, wherever a season's slug is asked for.
CURRENT = "current"


class _Entry(NamedTuple):
    position: int  # as stored
    player_id: int
    merged_into_id: int | None


class SnapshotTable(Table):
    """A snapshot's table. It shows today's names, and leaves out whoever is hidden today.

    A player who has since been merged keeps their line, which is found as the survivor's too.
    """

    def __init__(self, snapshot: Snapshot, board: Board) -> None:
        super().__init__(rules := Rules.model_validate(snapshot.rules))
        self.is_by_strength = rules.rank_by == "strength"
        self._snapshot_id, self._board = snapshot.pk, int(board)
        self._distribution = snapshot.distributions.get(str(board.value), [])

    @cached_property
    def _gaps(self) -> Gaps:
        return gaps_in([self._snapshot_id])[self._snapshot_id, self._board]

    def __iter__(self) -> Iterator[TableRow]:
        return (row for _, row in self._read())

    def count(self) -> int:
        return sum(players for _, players in self.distribution())

    def distribution(self) -> list[tuple[int, int]]:
        return sorted((Counter(dict(self._distribution)) - self._gaps.ratings).items())

    def rows(self, position: int, limit: int) -> list[TableRow]:
        start, end = map(self._gaps.stored_position, (position, position + limit))
        return [row for _, row in self._read(position__gte=start, position__lt=end)]

    def rows_of(self, player_ids: Collection[int]) -> list[TableRow]:
        return list(self._at(entry.position for entry in self._entries(player_ids)).values())

    def listed_as(self, player_ids: Collection[int]) -> Collection[int]:
        return list(shown_identities(player_ids))

    def row_of_each(self, player_ids: Collection[int]) -> dict[int, TableRow]:
        """The one line that stands for each of these players, if they are listed."""
        positions = self._positions(player_ids)
        rows = self._at(positions.values())
        return {pk: rows[position] for pk, position in positions.items() if position in rows}

    def position_of(self, player_id: int) -> int | None:
        stored = self._positions([player_id]).get(player_id)
        return None if stored is None else self._gaps.shown_position(stored)

    def _positions(self, player_ids: Collection[int]) -> dict[int, int]:
        """Each player's own, or failing that the best of those who were merged into them."""
        entries = sorted(self._entries(player_ids), reverse=True)
        found = {entry.merged_into_id: entry.position for entry in entries}
        found |= {entry.player_id: entry.position for entry in entries}
        return {pk: found[pk] for pk in player_ids if pk in found}

    def _entries(self, player_ids: Collection[int]) -> list[_Entry]:
        survivors = shown_identities(player_ids)
        rows = rows_in([self._snapshot_id]).filter(player__in=survivors)
        return [
            _Entry(position, player_id, survivors[player_id])
            for board, position, player_id in rows.values_list("board", "position", "player")
            if board == self._board
        ]

    def _at(self, positions: Iterable[int]) -> dict[int, TableRow]:
        return dict(self._read(position__among=list(positions)))

    def _read(self, **conditions: object) -> Iterator[tuple[int, TableRow]]:
        """Rows with their stored positions."""
        gaps = self._gaps
        hidden = set(gaps.positions)
        own = SnapshotRow.objects.filter(snapshot=self._snapshot_id, board=self._board)
        rows = own.filter(**conditions).order_by("position")
        lines = rows.values_list("position", "rank", "strength", "margin", *FIGURE_FIELDS)
        for position, rank, strength, margin, *figures in (
            lines if conditions else lines.iterator(5000)
        ):
            if position not in hidden:
                row = self.row(gaps.shown_rank(rank), figures)
                yield position, with_strength(row, strength, margin) if self.is_by_strength else row


class Choice(NamedTuple):
    table: Table
    scope: Scope
    snapshot: Snapshot | None  # the one shown, if the season is closed
    snapshots: list[Snapshot]  # every revision, the original first

    @property
    def revision(self) -> int:
        return self.snapshot.revision if self.snapshot else LIVE


def no_such_season(game: Game, slug: str) -> NotFound:
    return NotFound(
        "no_such_season",
        _("{game} has no season {season!r}."),
        game=game.slug,
        season=slug,
        field="season",
    )


def find_scope(format: Format, season: str | None, now: datetime) -> Scope:
    """All time for no `season`, the running one for `CURRENT`, or else the one with that slug."""
    if season == CURRENT:
        if scope := format.scopes.filter(starts_at__lte=now, ends_at__gt=now).first():
            return _if_shown(scope)
        raise NotFound(
            "no_season_running",
            _("{game} has no season running."),
            game=format.game.slug,
            field="season",
        )
    if not season:
        return Scope(id=format.all_time_id, format_id=format.pk, name=Scope.ALL_TIME_NAME)
    if is_slug(season):
        for scope in format.scopes.filter(slug=season):
            return _if_shown(scope)
    raise no_such_season(format.game, season)


def _if_shown(scope: Scope) -> Scope:
    if not scope.is_shown:
        raise NotFound(
            "season_not_ready",
            _("{season} is new, and its ratings are still being worked out. Try again shortly."),
            season=scope.name,
            field="season",
        )
    return scope


def choose_table(
    format: Format,
    *,
    now: datetime,
    season: str | None = None,
    ai: bool = False,
    revision: int | None = None,
    tag: str | None = None,
) -> Choice:
    """A closed season shows its latest snapshot, unless `revision` names another.

    With a `tag`, such as `country:NO`, the table has only those who have it today.
    """
    board = Board.AIS if ai else Board.HUMANS
    whole = _whole_table(format, find_scope(format, season, now), board, revision)
    if not tag:
        return whole
    name, value = split_label(tag)
    if not (name and value) or has_control_characters(tag):
        raise Refusal(
            "not_a_tag",
            _("A tag is a name, a colon and a value, such as country:NO."),
            field="tag",
        )
    table = TagTable(whole.table, whole.scope.pk, whole.revision, board, f"{name}:{value}")
    return whole._replace(table=table)


def _whole_table(format: Format, scope: Scope, board: Board, revision: int | None) -> Choice:
    snapshots = [] if scope.is_all_time else list(scope.snapshots.all())
    shown = [snapshot for snapshot in snapshots if revision in (None, snapshot.revision)]
    if shown:
        return Choice(SnapshotTable(shown[-1], board), scope, shown[-1], snapshots)
    if revision is not None:
        raise NotFound(
            "no_such_snapshot",
            _("{season} has no snapshot {revision}."),
            season=scope.name,
            revision=revision,
            field="revision",
        )
    return Choice(live_table(format, scope.pk, board), scope, None, [])


def lists_only_ais(format: Format, humans: Table, choose: Callable[..., Choice]) -> bool:
    """`choose` is `choose_table`, given all but `ai`."""
    has_ais = any(era.rules.rate_ai for era in format.rulebook.eras)
    return has_ais and not humans.count() and bool(choose(ai=True).table.count())


def final_standings(scope: Scope, revision: int) -> Table | None:
    """The humans of one snapshot. A format that was added after its season closed has none."""
    snapshot = scope.snapshots.filter(revision=revision).first()
    return SnapshotTable(snapshot, Board.HUMANS) if snapshot else None
