"""Finding verdicts, which are stored by scope and time, and have no index by match or player.

A match gives its end and its key. A player's matches come from the index `player_history`.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from django.db.models import Func, IntegerField, Value

from ratings import db
from ratings.engine.moments import BEGINNING, FOREVER, Moment, to_moment
from ratings.engine.packing import PackedVerdict, unpack_own
from ratings.engine.records import ChangeFields
from ratings.models import Scope

#: A place in the order of rating: a match's end, then its arrival.
Position: TypeAlias = tuple[Moment, int]
#: Whether the verdict `v` counts. With `= 0`, PostgreSQL might read the index `top_counted` whole.
COUNTED = "v.reasons < 1"
_ALL_TIME_OF_FORMAT = (
    "(SELECT s.id FROM ratings_scope s WHERE s.slug = '' AND s.format_id = %(expressions)s)"
)
VERDICT_COLUMNS = ", ".join(f"v.{column}" for column in PackedVerdict._fields)


def is_verdict_on(ended_at: str, match_id: str, scope: str = "%s") -> str:
    """The SQL that joins the verdict `v` to these columns. By default the scope is a parameter."""
    # `0 *` ties the whole seek to the match. PostgreSQL may otherwise read a new scope whole.
    return (
        f"v.scope_id = {scope} + 0 * {match_id} "
        f"AND v.ended_at = {ended_at} AND v.match_id = {match_id}"
    )


def verdicts_at(format_id: int, positions: Collection[Position]) -> list[tuple[str, PackedVerdict]]:
    """In all of the format's scopes that are shown, each with the scope's slug."""
    if not positions:
        return []
    rows = db.query(
        f"""SELECT s.slug, {VERDICT_COLUMNS}
            FROM {db.PAIRS} pair CROSS JOIN ratings_scope s CROSS JOIN ratings_verdict v
            WHERE s.format_id = %s AND s.is_shown
              AND (s.starts_at IS NULL OR s.starts_at <= pair.one AND pair.one < s.ends_at)
              AND {is_verdict_on("pair.one", "pair.other", scope="s.id")}""",
        db.listed_pairs(positions),
        format_id,
    )
    return [(row[0], PackedVerdict._make(row[1:])) for row in rows]


def stored_reasons(match: str, all_time_id: int | None = None) -> Func:
    """For a query on matches or participants: 0 if it counts, and null if it is not yet rated.

    `match` names the field with the match's key. Give `all_time_id` if they are of one format.
    """
    scope = Value(all_time_id) if all_time_id else Func("format", template=_ALL_TIME_OF_FORMAT)
    return _Reasons(scope, "ended_at", match, output_field=IntegerField())


class _Reasons(Func):
    """Django's `Subquery` would take longer to build than this takes to run."""

    template = """(SELECT v.reasons FROM ratings_verdict v
                   WHERE (v.scope_id, v.ended_at, v.match_id) = (%(expressions)s))"""


class Career(NamedTuple):
    """A player's counted matches in one scope."""

    player_id: int
    format_id: int
    scope_id: int
    starts: Moment = BEGINNING
    ends: Moment = FOREVER

    @classmethod
    def of(cls, player_id: int, scope: Scope) -> "Career":
        dates = [to_moment(when) for when in (scope.starts_at, scope.ends_at) if when]
        return cls(player_id, scope.format_id, scope.pk, *dates)


class OwnChange(NamedTuple):
    """What one match of a career did to its player."""

    ended_at: Moment
    match_id: int
    opponent_id: int | None  # only in a 1v1
    change: ChangeFields

    @property
    def position(self) -> Position:
        return self.ended_at, self.match_id


# PostgreSQL expects one row of an inner join here, and would read and sort a whole career to find
# its end. Of an outer join it expects many, and `COALESCE` keeps it from becoming an inner one.
_HISTORY = f"""ratings_participant p
               LEFT JOIN ratings_verdict v ON {is_verdict_on("p.ended_at", "p.match_id")}
               WHERE p.player_id = %s AND p.format_id = %s AND COALESCE(v.reasons, 1) < 1"""
_NEWEST_FIRST = "ORDER BY p.ended_at DESC, p.match_id DESC"


def latest_changes(
    careers: Iterable[Career], limit: int, before: Position = (FOREVER, 0)
) -> dict[Career, list[OwnChange]]:
    """The last `limit` of each career, oldest first."""
    sql = f"""SELECT p.player_id, v.scope_id, v.ended_at, v.match_id, v.changes FROM {_HISTORY}
                AND p.ended_at >= %s AND (p.ended_at, p.match_id) < (%s, %s)
              {_NEWEST_FIRST} LIMIT {limit:d}"""
    found: dict[Career, list[OwnChange]] = {career: [] for career in careers}
    by_key = {(career.player_id, career.scope_id): career for career in found}
    seeks = {career: min(before, (career.ends, 0)) for career in found}
    while seeks:
        rows = db.query_each(
            sql, [(c.scope_id, c.player_id, c.format_id, c.starts, *at) for c, at in seeks.items()]
        )
        # A merge or a fix may have given the player matches that still wait to be rated for them.
        # Those are passed over, so look further back.
        seeks = {}
        for key, group in groupby(sorted(rows, reverse=True), itemgetter(0, 1)):
            career, own_rows = by_key[key], list(group)
            changes = [_own_change(row[0], *row[2:]) for row in own_rows]
            found[career] += filter(None, changes)
            if not all(changes) and len(found[career]) < limit:
                seeks[career] = own_rows[-1][2:4]
    return {career: changes[:limit][::-1] for career, changes in found.items()}


def changes_near(
    career: Career, positions: Sequence[Position], *, looks_back: bool = False
) -> Iterator[OwnChange]:
    """For each position, the first change at or after it, or else the last at or before it."""
    seek = (
        f"p.ended_at >= %s AND (p.ended_at, p.match_id) <= (pair.one, pair.other) {_NEWEST_FIRST}"
        if looks_back
        else """p.ended_at < %s AND (p.ended_at, p.match_id) >= (pair.one, pair.other)
                ORDER BY p.ended_at, p.match_id"""
    )
    # A subquery has one column, and SQLite has no lateral join.
    rows = db.query(
        f"""SELECT (SELECT v.ended_at || ' ' || v.match_id || ' ' || v.changes
                    FROM {_HISTORY} AND {seek} LIMIT 1)
            FROM {db.PAIRS} pair""",
        career.scope_id,
        career.player_id,
        career.format_id,
        career.starts if looks_back else career.ends,
        db.listed_pairs(positions),
    )
    for found in {text for (text,) in rows if text}:
        ended_at, match_id, packed = found.split(" ", 2)
        if own := _own_change(career.player_id, int(ended_at), int(match_id), packed):
            yield own


class Pairing(NamedTuple):
    career: Career
    other_id: int
    is_other_quieter: bool  # so their history is the one to walk


def changes_with(pairings: Iterable[Pairing]) -> list[tuple[int, OwnChange]]:
    """The scope and change of all matches in each career that the other player was also in."""
    sql = f"""SELECT CAST(%s AS bigint), v.scope_id, v.ended_at, v.match_id, v.changes
              FROM ratings_participant p CROSS JOIN ratings_verdict v
              WHERE p.player_id = %s AND p.format_id = %s AND p.ended_at >= %s AND p.ended_at < %s
                AND (SELECT 1 FROM ratings_participant q
                     WHERE q.player_id = %s AND q.format_id = p.format_id
                       AND q.ended_at = p.ended_at AND q.match_id = p.match_id LIMIT 1) = 1
                AND {is_verdict_on("p.ended_at", "p.match_id")} AND {COUNTED}"""
    seeks = []
    for (player_id, format_id, scope_id, starts, ends), other_id, is_other_quieter in pairings:
        walked, sought = (other_id, player_id) if is_other_quieter else (player_id, other_id)
        seeks.append((player_id, walked, format_id, starts, ends, sought, scope_id))
    return [
        (scope_id, own)
        for player_id, scope_id, *verdict in set(db.query_each(sql, seeks))
        if (own := _own_change(player_id, *verdict))
    ]


def _own_change(player_id: int, ended_at: Moment, match_id: int, packed: str) -> OwnChange | None:
    change, opponent_id = unpack_own(packed, player_id)
    return OwnChange(ended_at, match_id, opponent_id, change) if change else None
