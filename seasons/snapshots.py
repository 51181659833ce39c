"""Taking a snapshot, and finding how the ratings have come to differ from it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Case, Count, Exists, F, OuterRef, QuerySet, When

from ratings import db
from ratings.engine.moments import to_moment
from ratings.engine.rules import Rules
from ratings.models import Board, Player, Scope, Standing
from ratings.models.derived import PLACING
from ratings.strengths.ordering import Contender, in_order
from ratings.strengths.publishing import contenders_in
from ratings.tables.tag_lines import relist
from ratings.tables.versions import new_version
from seasons.models import Season, Snapshot, SnapshotRow

_BOARDS = (Board.HUMANS, Board.AIS)
_FIGURES = (
    "player_id",
    "rating",
    "change",
    "wins",
    "losses",
    "draws",
    "opponent_total",
    "played",
    "deviation",
)
_BY_STRENGTH = db.Bulk(
    SnapshotRow, ("snapshot_id", "position", "rank", "strength", "margin", *_FIGURES, "board")
)


class Ranking(NamedTuple):
    """How a snapshot is to be ranked: its rules and, if they rank by strength, a fit under them."""

    rules: Rules
    contenders: Sequence[Contender] = ()


def ranking_of(scope: Scope, now: datetime) -> Ranking:
    """An amendment keeps the original's rules. A fit takes time, so call it in no transaction."""
    previous = scope.snapshots.defer("distributions").last()
    rules = scope.format.rulebook.at(to_moment(now))
    rules = Rules.model_validate(previous.rules) if previous else rules
    if rules.rank_by == "rating":
        return Ranking(rules)
    if (contenders := contenders_in(scope, rules)) is None:
        return Ranking(rules.replace(rank_by="rating"))
    return Ranking(rules, contenders)


def take_snapshot(
    season: Season, scope: Scope, ranking: Ranking, now: datetime, note: str = ""
) -> Snapshot:
    """Hidden players are stored too, on the board that would list them if they were shown."""
    renewed = new_version(scope.format_id)
    previous = scope.snapshots.last()
    snapshot = Snapshot.objects.create(
        season=season,
        scope=scope,
        revision=previous.revision + 1 if previous else 1,
        created_at=now,
        note=note,
        rules=ranking.rules.model_dump(mode="json"),
    )
    store = _store_by_strength if ranking.rules.rank_by == "strength" else _store_by_rating
    store(snapshot, ranking)
    for board in _BOARDS:
        counts = snapshot.rows.filter(board=board).values_list("rating").annotate(n=Count("*"))
        snapshot.distributions[str(board.value)] = sorted(counts)
    snapshot.save(update_fields=["distributions"])
    if renewed.has_tags:
        relist(scope.pk)
    return snapshot


def _store_by_rating(snapshot: Snapshot, ranking: Ranking) -> None:
    figures = ", ".join(_FIGURES)
    is_ranked = f"played >= {ranking.rules.ranked_from:d}"
    order = f"ORDER BY {is_ranked} DESC, rating DESC"
    for board in _BOARDS:
        db.execute(
            f"""INSERT INTO seasons_snapshotrow (snapshot_id, board, position, rank, {figures})
                SELECT %s, {board}, ROW_NUMBER() OVER ({order}, player_id DESC) - 1,
                       CASE WHEN {is_ranked} THEN RANK() OVER ({order}) END, {figures}
                FROM ratings_standing
                WHERE scope_id = %s AND board IN ({board}, {PLACING[board]}, {Board.HIDDEN})
                  AND (board <> {Board.HIDDEN} OR %s = (
                       SELECT ai_level IS NOT NULL FROM ratings_player WHERE id = player_id))""",
            snapshot.pk,
            snapshot.scope_id,
            board == Board.AIS,
        )


def _store_by_strength(snapshot: Snapshot, ranking: Ranking) -> None:
    lines = {line.player_id: line for line in live_lines(snapshot.scope, *Board)}
    for board in _BOARDS:
        own = (one for one in ranking.contenders if lines[one.player_id].own_board == board)
        _BY_STRENGTH.insert(
            [
                (snapshot.pk, position, rank, one.strength, one.margin, *lines[one.player_id])
                for position, rank, one in in_order(own)
            ]
        )


def differences(scope: Scope) -> Iterator[Any]:
    """The lines that only the latest snapshot has, then those that only the ratings have.

    A hidden player whom the snapshot lacks is no difference: snapshots from old releases omit them.
    """
    snapshot = scope.snapshots.defer("distributions").last()
    kept = _lines(SnapshotRow.objects.filter(snapshot=snapshot.pk if snapshot else 0), F("board"))
    everyone, shown = live_lines(scope, *Board), live_lines(scope, *_BOARDS, *PLACING.values())
    for only in kept.difference(everyone), shown.difference(kept):
        yield from only.order_by("player_id").iterator()


def live_lines(scope: Scope, *boards: Board) -> QuerySet:
    """What a snapshot would store of those who are now on these boards."""
    is_ai = Exists(Player.objects.filter(pk=OuterRef("player"), ai_level__isnull=False))
    own_board = Case(
        When(board__in=_BOARDS, then=F("board") + 0),
        When(is_ai, then=Board.AIS.value),
        default=Board.HUMANS.value,
    )
    return _lines(Standing.objects.filter(scope=scope, board__in=boards), own_board)


def _lines(rows: QuerySet, board: F | Case) -> QuerySet:
    return rows.annotate(own_board=board).values_list(*_FIGURES, "own_board", named=True)
