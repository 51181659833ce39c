"""Keeping the lines and counts of tags' tables equal to what tags and standings imply.

A line copies only a player's place in the order, as one number: its *level*. That is their rating
or their strength, less `SECTION` for each section of the table above their own. The sections are
the ranked players, those in placement, and those whom the fit of strengths has yet to reach.

Every writer first holds the format's `Settlement` row, as `new_version` does, and only then reads.
So of a result and a change of tags that come together, the later one sees the other.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple, cast

from django.db.models import F, QuerySet
from django.dispatch import Signal

from ratings import db
from ratings.engine.rounding import nearest
from ratings.models import Board, Fit, Standing, Strength
from ratings.models.derived import PLACING, TIE_BLOCK
from ratings.models.tags import (
    LIVE,
    TABLE_KEY,
    Ordering,
    TagLevelCount,
    TagLine,
    TagTieCount,
    TagTotal,
)
from ratings.players.tags import labels_of

#: Wider than the range of ratings, which are 32-bit numbers.
SECTION = 2**33

#: With a `scope_id`, and `player_ids` or None for everyone. `seasons` answers with `Listed` rows.
snapshots_listed = Signal()
#: With `player_ids`. `seasons` answers with the IDs of the scopes whose snapshots list any of them.
scopes_with_snapshots_of = Signal()

_KEY = "scope_id revision ordering board tag"
_LINES = db.Bulk(TagLine, f"{_KEY} player_id level", key_length=6)
_COUNTS = (
    db.Bulk(TagTotal, f"{_KEY} players", key_length=5),
    db.Bulk(TagLevelCount, f"{_KEY} level players", key_length=6),
    db.Bulk(TagTieCount, f"{_KEY} level block players", key_length=7),
)
_RANKED_BOARD = {board: int(ranked) for ranked in PLACING for board in (ranked, PLACING[ranked])}


class Listed(NamedTuple):
    """A tagged player in one of a scope's tables."""

    revision: int
    ordering: int
    board: int
    player_id: int
    level: int
    tags: Mapping[str, str] | None


class Line(NamedTuple):
    scope_id: int
    revision: int
    ordering: int
    board: int
    tag: str
    player_id: int
    level: int


def level_of(figure: int, *, is_ranked: bool) -> int:
    return figure if is_ranked else figure - SECTION


def is_ranked_level(level: int) -> bool:
    return level > -SECTION // 2


def figure_at(level: int) -> int:
    return (level + SECTION // 2) % SECTION - SECTION // 2


def relist(
    scope_id: int, player_ids: Collection[int] | None = None, *, only_live: bool = False
) -> bool:
    """Put these players' lines right, or everyone's. Returns whether any changed."""
    wanted = _wanted(scope_id, player_ids, only_live)
    stored = _stored(scope_id, player_ids, only_live)
    added, gone = wanted - stored, stored - wanted
    _LINES.delete(sorted(gone))
    _LINES.insert(sorted(added), "replace")
    for counts, gains, losses in zip(_COUNTS, _counted(added), _counted(gone), strict=True):
        gains.subtract(losses)
        rows = sorted((*key, gain) for key, gain in gains.items() if gain)
        counts.insert(rows, "replace", summing=["players"])
    if left := {line.tag for line in gone} - {line.tag for line in added}:
        _forget_empty_tables(scope_id, left)
    return bool(added or gone)


def relist_standings(standings: Iterable[tuple[int, int]]) -> None:
    """For standings that were just written or deleted, each given by its scope and player."""
    by_scope = defaultdict(list)
    for scope_id, player_id in standings:
        by_scope[scope_id].append(player_id)
    for scope_id, player_ids in by_scope.items():
        relist(scope_id, player_ids, only_live=True)


def rebuild_tag_tables(scope_id: int) -> None:
    for rows in tag_rows():
        db.delete_rows(rows.filter(scope=scope_id))
    relist(scope_id)


def wrong_tags(scope_id: int) -> list[str]:
    """The tags whose stored lines or counts differ from what they should be."""
    wanted = _wanted(scope_id, None, only_live=False)
    wrong = {line.tag for line in wanted ^ _stored(scope_id, None, only_live=False)}
    for counts, right in zip(_COUNTS, _counted(wanted), strict=True):
        stored = counts.model._default_manager.filter(scope=scope_id).exclude(players=0)
        differing = set(stored.values_list(*counts.columns)) ^ {(*k, n) for k, n in right.items()}
        wrong |= {str(row[TABLE_KEY.index("tag")]) for row in differing}
    return sorted(wrong)


def tag_rows() -> list[QuerySet]:
    """The lines, then the counts. The condition lets PostgreSQL use the partial index."""
    lines = TagLine.objects.filter(level__isnull=False)
    return [lines, *(counts.model._default_manager.all() for counts in _COUNTS)]


def of_players(rows: QuerySet, scope_id: int, player_ids: Collection[int]) -> QuerySet:
    """`+ 0` keeps the planner on these players' keys, and off the whole scope's index."""
    return rows.alias(own=F("scope_id") + 0).filter(own=scope_id, player__among=player_ids)


def _wanted(scope_id: int, player_ids: Collection[int] | None, only_live: bool) -> set[Line]:
    listed: Iterable[Listed] = _listed_live(scope_id, player_ids)
    if not only_live:
        answers = snapshots_listed.send(None, scope_id=scope_id, player_ids=player_ids)
        listed = chain(listed, *(cast(Iterable[Listed], rows) for _, rows in answers))
    return {
        Line(scope_id, one.revision, one.ordering, one.board, tag, one.player_id, one.level)
        for one in listed
        for tag in labels_of(one.tags)
    }


def _listed_live(scope_id: int, player_ids: Collection[int] | None) -> Iterator[Listed]:
    standings = Standing.objects.filter(player__tags__isnull=False)
    if player_ids is None:
        standings = standings.filter(scope=scope_id, board__isnull=False)
    else:
        standings = of_players(standings, scope_id, player_ids)
    rows = list(standings.values_list("player", "board", "rating", "player__tags"))
    fitted = _fitted_levels(scope_id, [player_id for player_id, *_ in rows]) if rows else None
    for player_id, own_board, rating, tags in rows:
        if own_board == Board.HIDDEN:
            continue
        board = _RANKED_BOARD[own_board]
        level = level_of(rating, is_ranked=own_board == board)
        yield Listed(LIVE, Ordering.BY_RATING.value, board, player_id, level, tags)
        if fitted is not None:
            level = fitted.get((player_id, board), rating - 2 * SECTION)
            yield Listed(LIVE, Ordering.BY_STRENGTH.value, board, player_id, level, tags)


def _fitted_levels(scope_id: int, player_ids: list[int]) -> dict[tuple[int, int], int] | None:
    """By player and board. None if the scope was never fitted."""
    number = Fit.objects.filter(pk=scope_id).values_list("number", flat=True).first()
    if not number:
        return None
    rows = Strength.objects.filter(fit=scope_id, number=number, player__among=player_ids)
    return {
        (player_id, board): level_of(nearest(strength), is_ranked=rank is not None)
        for player_id, board, strength, rank in rows.values_list(
            "player", "board", "strength", "rank"
        )
    }


def _stored(scope_id: int, player_ids: Collection[int] | None, only_live: bool) -> set[Line]:
    if player_ids is None:
        lines = tag_rows()[0].filter(scope=scope_id)
    else:
        lines = of_players(TagLine.objects.all(), scope_id, player_ids)
    if only_live:
        lines = lines.filter(revision=LIVE)
    return set(map(Line._make, lines.values_list(*Line._fields)))


def _counted(lines: Iterable[Line]) -> tuple[Counter[db.Row], ...]:
    """These lines' share of each of `_COUNTS`."""
    totals, levels, ties = Counter[db.Row](), Counter[db.Row](), Counter[db.Row]()
    for *table, player_id, level in lines:
        totals[*table] += 1
        levels[*table, level] += 1
        ties[*table, level, player_id // TIE_BLOCK] += 1
    return totals, levels, ties


def _forget_empty_tables(scope_id: int, tags: Collection[str]) -> None:
    """A tag may say who someone was, so counts of zero must not keep its text."""
    empty = TagTotal.objects.filter(scope=scope_id, tag__among=tags, players=0)
    for table in list(empty.values(*TABLE_KEY)):
        for counts in _COUNTS:
            db.delete_rows(counts.model._default_manager.filter(**table))
