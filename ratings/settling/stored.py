"""Reading what earlier replays have stored. Every live result does, so it is in plain SQL."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from ratings import db
from ratings.engine.moments import Moment
from ratings.engine.records import Change, ChangeFields, Record, Start
from ratings.engine.vocabulary import DREW, LOST, WON
from ratings.models import Board
from ratings.settling.log import Page, Position, Setup
from ratings.settling.rows import RECORD_COLUMNS, StandingRow

# What a change `e` says of the record after it, in a `Record`'s order.
_STATE = """e.rating_after, e.played, e.rating_after - e.rating_before AS change, e.ended_at,
            e.peak, e.streak, e.best_streak, e.deviation"""


def records_before(
    scope_ids: Collection[int], since: Moment
) -> Iterator[tuple[int, int, Record | None]]:
    """By scope, everyone who has played since: their standing, less those later matches."""
    rows = db.query(
        f"""SELECT later.scope_id, later.player_id,
                       c.rating_after, c.played, c.rating_after - c.rating_before, c.ended_at,
                       c.peak, c.streak, c.best_streak,
                       s.wins - later.wins, s.losses - later.losses, s.draws - later.draws,
                       s.opponent_total - later.opponent_total, c.deviation, s.player_id
                FROM (SELECT scope_id, player_id + 0 AS player_id, MIN(played) AS first_played,
                             COUNT(*) FILTER (WHERE half_points = {WON}) AS wins,
                             COUNT(*) FILTER (WHERE half_points = {LOST}) AS losses,
                             COUNT(*) FILTER (WHERE half_points = {DREW}) AS draws,
                             SUM(opponent_rating) AS opponent_total
                      FROM ratings_ratingchange
                      WHERE scope_id IN ({_listed(scope_ids)}) AND ended_at >= %s
                      GROUP BY scope_id, player_id + 0) later
                LEFT JOIN ratings_ratingchange c ON c.scope_id = later.scope_id
                     AND c.player_id = later.player_id AND c.played = later.first_played - 1
                LEFT JOIN ratings_standing s ON s.scope_id = c.scope_id
                     AND s.player_id = c.player_id""",
        # `+ 0` keeps the planner from walking every change in player order to save a sort.
        since,
    )
    for scope_id, player_id, *record, had_played in rows:
        yield scope_id, player_id, Record(*record) if had_played else None


def records_now(
    scope_ids: Collection[int], player_ids: Collection[int]
) -> Iterator[tuple[int, int, Record]]:
    rows = db.query(
        f"""SELECT scope_id, player_id, {", ".join(RECORD_COLUMNS)} FROM ratings_standing
            WHERE scope_id IN ({_listed(scope_ids)}) AND player_id {db.IN_NUMBERS}""",
        db.listed(player_ids),
    )
    return ((scope_id, player_id, Record(*record)) for scope_id, player_id, *record in rows)


def recent_meetings(
    setup: Setup, player_ids: Collection[int], before: Moment
) -> list[tuple[Moment, tuple[int, ...]]]:
    """The counted matches that a pair limit may recall, in order.

    A match is found only through its player with the lowest key, so it is never found twice."""
    rows = db.query(
        f"""SELECT p.ended_at, p.match_id, other.player_id
            FROM ratings_participant p CROSS JOIN ratings_verdict v
            CROSS JOIN ratings_participant other
            WHERE p.player_id {db.IN_NUMBERS} AND p.format_id = %s
              AND p.ended_at > %s AND p.ended_at < %s
              AND v.match_id = p.match_id AND v.reasons = 0 AND other.match_id = p.match_id
              AND NOT EXISTS (SELECT 1 FROM ratings_participant q
                              WHERE q.match_id = p.match_id AND q.player_id + 0 < p.player_id)""",
        db.listed(player_ids),
        setup.format_id,
        before - setup.rulebook.pair_memory,
        before,
    )
    matches: dict[tuple[Moment, int], list[int]] = defaultdict(list)
    for ended_at, match_id, player_id in sorted(rows):
        matches[ended_at, match_id].append(player_id)
    return [(ended_at, tuple(players)) for (ended_at, _), players in matches.items()]


def starts_of(format_id: int, player_ids: Collection[int]) -> dict[int, Start]:
    rows = db.query(
        f"""SELECT player_id, rating, deviation FROM ratings_startingrating
            WHERE format_id = %s AND player_id {db.IN_NUMBERS}""",
        format_id,
        db.listed(player_ids),
    )
    return {player_id: Start(*start) for player_id, *start in rows}


def changes_on(page: Page, scope_id: int) -> list[Change]:
    """By range, not by match, so that those of moved and removed matches are found too."""
    return db.query(
        f"""SELECT {", ".join(ChangeFields._fields)} FROM ratings_ratingchange
            WHERE scope_id = %s AND ended_at IS NOT NULL
              AND (ended_at, match_id) > (%s, %s) AND (ended_at, match_id) <= (%s, %s)""",
        scope_id,
        *page.starts,
        *page.ends,
    )


def changes_of(match_ids: Collection[int]) -> Iterator[tuple[ChangeFields, Record | None]]:
    """Each stored change with the record before it, even if its match's time was since fixed."""
    rows = db.query(
        f"""SELECT {", ".join(f"c.{column}" for column in ChangeFields._fields)}, {_STATE}
            FROM ratings_verdict v CROSS JOIN ratings_scope s CROSS JOIN ratings_ratingchange c
            LEFT JOIN ratings_ratingchange e ON e.player_id = c.player_id
                 AND e.scope_id = c.scope_id AND e.played = c.played - 1
            WHERE v.match_id {db.IN_NUMBERS} AND s.format_id = v.format_id
              AND (s.starts_at IS NULL OR s.starts_at <= v.ended_at AND v.ended_at < s.ends_at)
              AND c.scope_id = s.id AND c.ended_at = v.ended_at AND c.match_id = v.match_id""",
        db.listed(match_ids),
    )
    width = len(ChangeFields._fields)
    return ((ChangeFields._make(row[:width]), _state(*row[width:])) for row in rows)


def states_before(
    wanted: Collection[tuple[int, int]], position: Position
) -> dict[tuple[int, int], Record | None]:
    """For each scope and player, their record but for its tallies."""
    rows = db.query_each(
        f"""SELECT e.scope_id, e.player_id, {_STATE} FROM ratings_ratingchange e
            WHERE e.scope_id = %s AND e.player_id = %s AND (e.ended_at + 0, e.match_id) < (%s, %s)
            ORDER BY e.played DESC LIMIT 1""",
        [(*key, *position) for key in wanted],
    )
    return {(scope_id, player_id): _state(*state) for scope_id, player_id, *state in rows}


def _state(rating: int | None, *columns: Any) -> Record | None:
    *others, deviation = columns
    return None if rating is None else Record(rating, *others, deviation=deviation)  # type: ignore[misc]


def standings_of(
    scope_id: int, player_ids: Collection[int]
) -> Iterator[tuple[int, int, StandingRow | None]]:
    """Each player, the board on which they belong now, and their stored standing."""
    rows = db.query(
        f"""SELECT who.id, CASE WHEN who.hidden THEN {Board.HIDDEN}
                                WHEN who.ai_level IS NULL THEN {Board.HUMANS}
                                ELSE {Board.AIS} END,
                   {", ".join(f"s.{column}" for column in StandingRow._fields)}
            FROM ratings_player who
            LEFT JOIN ratings_standing s ON s.scope_id = %s AND s.player_id = who.id
            WHERE who.id {db.IN_NUMBERS}""",
        scope_id,
        db.listed(player_ids),
    )
    for player_id, board, *standing in rows:
        yield player_id, board, StandingRow._make(standing) if standing[0] else None


def _listed(scope_ids: Collection[int]) -> str:
    return ", ".join(map(str, scope_ids))
