"""Reading what earlier replays have stored. Every live result does, so it is in plain SQL."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ratings import db
from ratings.engine.moments import Moment
from ratings.engine.packing import PackedVerdict, unpack
from ratings.engine.records import Record, Start, Verdict
from ratings.matches.verdicts import COUNTED, VERDICT_COLUMNS, is_verdict_on
from ratings.models import Board
from ratings.settling import log
from ratings.settling.log import Page, Setup
from ratings.settling.rows import RECORD_COLUMNS, StandingRow

#: A player, the board on which they belong now, and their stored standing.
Listed = tuple[int, int, StandingRow | None]


def verdicts_since(scope_ids: Collection[int], since: Moment) -> Iterator[PackedVerdict]:
    """Each scope's are in order."""
    sql = f"""SELECT {VERDICT_COLUMNS} FROM ratings_verdict v
              WHERE scope_id = %s AND (ended_at, match_id) > (%s, %s)
              ORDER BY ended_at, match_id LIMIT {log.PAGE_SIZE:d}"""
    seeks = [(scope_id, since, 0) for scope_id in scope_ids]
    while seeks:
        pages = defaultdict(list)
        for verdict in map(PackedVerdict._make, sorted(db.query_each(sql, seeks))):
            pages[verdict.scope_id].append(verdict)
            yield verdict
        last = (page[-1] for page in pages.values() if len(page) == log.PAGE_SIZE)
        seeks = [(verdict.scope_id, verdict.ended_at, verdict.match_id) for verdict in last]


def records_before(verdicts: Iterable[PackedVerdict]) -> dict[int, dict[int, Record | None]]:
    """By scope, the records of everyone in these verdicts, which must run to the end of the log.

    A player's first change holds their record before it, all but the tallies. Those are their
    standing's, less what the changes added.
    """
    records: dict[int, dict[int, Record | None]] = defaultdict(dict)
    for verdict in verdicts:
        in_scope = records[verdict.scope_id]
        for player_id, change in unpack(verdict.changes).items():
            if player_id not in in_scope:
                in_scope[player_id] = change.record_before()
            if record := in_scope[player_id]:
                record.count(change, times=-1)
    for scope_id, in_scope in records.items():
        returning = [player_id for player_id, record in in_scope.items() if record]
        for start in range(0, len(returning), log.PAGE_SIZE):
            chunk = returning[start : start + log.PAGE_SIZE]
            for _, player_id, standing in records_now([scope_id], chunk):
                in_scope[player_id].add_tallies(standing)  # type: ignore[union-attr]
    return records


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
              AND {is_verdict_on("p.ended_at", "p.match_id")} AND {COUNTED}
              AND other.match_id = p.match_id
              AND NOT EXISTS (SELECT 1 FROM ratings_participant q
                              WHERE q.match_id = p.match_id AND q.player_id + 0 < p.player_id)""",
        db.listed(player_ids),
        setup.format_id,
        before - setup.rulebook.pair_memory,
        before,
        setup.all_time_id,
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


def verdicts_on(page: Page, scope_id: int) -> list[Verdict]:
    """By range, not by match, so that those of moved and removed matches are found too."""
    return db.query(
        f"""SELECT {VERDICT_COLUMNS} FROM ratings_verdict v WHERE scope_id = %s
              AND (ended_at, match_id) > (%s, %s) AND (ended_at, match_id) <= (%s, %s)""",
        scope_id,
        *page.starts,
        *page.ends,
    )


def standings_of(scope_id: int, player_ids: Collection[int]) -> list[Listed]:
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
    return [(row[0], row[1], StandingRow._make(row[2:]) if row[2] else None) for row in rows]


def _listed(scope_ids: Collection[int]) -> str:
    return ", ".join(map(str, scope_ids))
