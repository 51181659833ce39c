"""Reading a format's log, and its setup, in the engine's terms."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from ratings import db
from ratings.engine.eligibility import Side
from ratings.engine.moments import BEGINNING, FOREVER, Moment
from ratings.engine.records import Period, Played, Verdict
from ratings.engine.rulebook import Rulebook
from ratings.models.games import read_rulebook

PAGE_SIZE = 5000

#: A place in the order of rating: a match's end, then its arrival.
Position: TypeAlias = tuple[Moment, int]
END: Position = (FOREVER, 0)


class Setup(NamedTuple):
    """Everything besides the matches on which a format's ratings depend."""

    format_id: int
    rulebook: Rulebook
    all_time_id: int
    seasons: list[Period]
    decayed_until: Moment


class Page(NamedTuple):
    """The matches after `starts`, up to and including `ends`, and their stored verdicts."""

    starts: Position
    ends: Position
    matches: list[Played]
    verdicts: dict[int, Verdict]


def read_setup(format_id: int) -> Setup:
    rows = db.query(
        """SELECT s.id, s.starts_at, s.ends_at, t.decayed_until,
                  CASE WHEN s.slug = '' THEN f.rule_history END
           FROM ratings_scope s
           JOIN ratings_format f ON f.id = s.format_id
           JOIN ratings_settlement t ON t.format_id = s.format_id
           WHERE s.format_id = %s ORDER BY s.slug <> '', s.starts_at""",
        format_id,
    )
    all_time_id, _, _, decayed_until, rule_history = rows[0]
    seasons = [Period._make(row[:3]) for row in rows[1:]]
    rulebook = read_rulebook(rule_history)
    return Setup(format_id, rulebook, all_time_id, seasons, decayed_until)


def read_pages(format_id: int, since: Moment) -> Iterator[Page]:
    """The finished matches from `since` on. The last page ends at `END`, and may be empty."""
    starts = (since, 0)
    while starts != END:
        matches, verdicts = _read(
            f"""format_id = %s AND ended_at IS NOT NULL AND (ended_at, id) > (%s, %s)
                ORDER BY ended_at, id LIMIT {PAGE_SIZE}""",
            format_id,
            *starts,
        )
        ends = position_of(matches[-1]) if len(matches) == PAGE_SIZE else END
        yield Page(starts, ends, matches, verdicts)
        starts = ends


def read_matches(match_ids: Iterable[int]) -> list[Played]:
    return _read(f"id {db.IN_NUMBERS} AND ended_at IS NOT NULL", db.listed(match_ids))[0]


def count_matches(format_id: int, since: Moment) -> int:
    sql = "SELECT COUNT(*) FROM ratings_match WHERE format_id = %s AND ended_at >= %s"
    return db.query(sql, format_id, since)[0][0]


def best_start(format_id: int, since: Moment) -> Moment:
    """`since`, or the beginning where the few matches before it cost less than a rewind."""
    if (after := count_matches(format_id, since)) < PAGE_SIZE:
        return since
    sql = """SELECT 1 FROM ratings_match WHERE format_id = %s AND ended_at < %s LIMIT 1 OFFSET %s"""
    return since if db.query(sql, format_id, since, after // 4) else BEGINNING


def position_of(match: Played) -> Position:
    return match[1], match[0]


def _read(where: str, *params: object) -> tuple[list[Played], dict[int, Verdict]]:
    # A verdict whose copied columns are wrong loses its rating here, and so matches no replay.
    rows = db.query(
        f"""SELECT m.id, m.ended_at, m.duration, m.kind, m.voided, v.reasons,
                   CASE WHEN v.ended_at = m.ended_at AND v.counted = (v.reasons = 0)
                        THEN v.combined_rating END, v.season_id,
                   p.player_id, p.result, p.handicap, p.ai_level
            FROM (SELECT id, ended_at, duration, kind, voided FROM ratings_match WHERE {where}) m
            JOIN ratings_participant p ON p.match_id = m.id
            LEFT JOIN ratings_verdict v ON v.match_id = m.id
            ORDER BY m.ended_at, m.id, p.seat""",
        *params,
    )
    matches: list[Played] = []
    verdicts: dict[int, Verdict] = {}
    previous = None
    players: tuple[int, ...] = ()
    sides: tuple[Side, ...] = ()
    for (
        pk,
        ended_at,
        duration,
        kind,
        voided,
        reasons,
        combined,
        season,
        player,
        result,
        handicap,
        level,
    ) in rows:
        if pk == previous:
            players, sides = (*players, player), (*sides, (result, handicap, level))
            matches[-1] = (pk, ended_at, duration, players, (kind, voided, sides))
            continue
        previous, players, sides = pk, (player,), ((result, handicap, level),)
        matches.append((pk, ended_at, duration, players, (kind, voided, sides)))
        if reasons is not None:
            verdicts[pk] = (pk, reasons, combined, season)
    return matches, verdicts
