"""Matches as the API and the pages show them, with their verdicts and arithmetic."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from typing_extensions import TypedDict

from ratings import db
from ratings.engine.eligibility import reason_names
from ratings.engine.moments import to_datetime
from ratings.engine.systems.elo import expected_score
from ratings.errors import NotFound
from ratings.models import Format, Match


class SeasonChange(TypedDict):
    slug: str
    before: int
    after: int
    change: int
    k: int
    expected: float
    beginner_limit: bool
    played: int


class ParticipantView(TypedDict):
    """A player in a match. The all-time arithmetic is null unless the match counted."""

    player: str
    name: str
    result: str | None
    handicap: float
    ai_level: int | None
    before: int | None
    after: int | None
    change: int | None
    k: int | None
    expected: float | None
    beginner_limit: bool | None
    played: int | None
    season: SeasonChange | None


class MatchView(TypedDict):
    """A match. `counted` is null until it is rated; if false, `reasons` says why."""

    id: str
    status: str
    kind: str
    started_at: datetime | None
    ended_at: datetime | None
    duration: float | None
    voided: bool
    counted: bool | None
    reasons: Sequence[str]
    combined_rating: int | None
    participants: list[ParticipantView]


_UNRATED = dict.fromkeys(("before", "after", "change", "k", "expected", "beginner_limit", "played"))


def get_match(format: Format, external_id: str) -> Match:
    if "\0" not in external_id and (
        match := format.matches.filter(external_id=external_id).first()
    ):
        return match
    raise _no_such_match(format, external_id)


def describe_match(format: Format, external_id: str) -> MatchView:
    if "\0" not in external_id:
        where = "m.format_id = %s AND m.external_id = %s"
        for match in _describe(format, where, format.pk, external_id).values():
            return match
    raise _no_such_match(format, external_id)


def describe_matches(format: Format, match_ids: Sequence[int]) -> list[MatchView]:
    """These matches of the format, in the order given, in two queries however many they are."""
    matches = _describe(format, f"m.id {db.IN_NUMBERS}", db.listed(match_ids))
    return [matches[pk] for pk in match_ids if pk in matches]


def _no_such_match(format: Format, external_id: str) -> NotFound:
    return NotFound(f"{format.path} has no match {external_id!r}.", field="id")


def _describe(format: Format, where: str, *params: object) -> dict[int, MatchView]:
    # Verdicts are read first: each commits with its changes, so none is then seen without them.
    rows = db.query(
        f"""SELECT m.id, m.external_id, m.status, m.kind, m.started_at, m.ended_at, m.duration,
                   m.voided, v.reasons, v.combined_rating,
                   p.player_id, who.external_id, who.name, p.result, p.handicap, p.ai_level
            FROM ratings_match m
            JOIN ratings_participant p ON p.match_id = m.id
            JOIN ratings_player who ON who.id = p.player_id
            LEFT JOIN ratings_verdict v ON v.match_id = m.id
            WHERE {where} ORDER BY m.id, p.seat""",
        *params,
    )
    matches: dict[int, MatchView] = {}
    counted_participants: dict[tuple[int, int], ParticipantView] = {}
    for row in rows:
        pk, external_id, status, kind, started, ended, duration, voided, reasons, combined = row[
            :10
        ]
        player_id, player, name, result, handicap, ai_level = row[10:]
        if pk not in matches:
            matches[pk] = {
                "id": external_id,
                "status": status,
                "kind": kind,
                "started_at": None if started is None else to_datetime(started),
                "ended_at": None if ended is None else to_datetime(ended),
                "duration": duration,
                "voided": bool(voided),
                "counted": None if reasons is None else not reasons,
                "reasons": reason_names(reasons or 0),
                "combined_rating": combined,
                "participants": [],
            }
        participant: ParticipantView = {
            "player": player,
            "name": name,
            "result": result or None,
            "handicap": handicap,
            "ai_level": ai_level,
            **_UNRATED,  # type: ignore[typeddict-item]
            "season": None,
        }
        matches[pk]["participants"].append(participant)
        if reasons == 0:
            counted_participants[pk, player_id] = participant
    if counted_participants:
        _add_arithmetic(format, counted_participants)
    return matches


def _add_arithmetic(format: Format, participants: dict[tuple[int, int], ParticipantView]) -> None:
    rows = db.query(
        f"""SELECT m.id, c.player_id, m.ended_at, s.slug,
                   c.rating_before, c.rating_after, c.k, c.opponent_rating, c.played
            FROM ratings_match m
            CROSS JOIN ratings_scope s
            CROSS JOIN ratings_ratingchange c
            WHERE m.id {db.IN_NUMBERS} AND s.format_id = m.format_id
              AND (s.starts_at IS NULL OR s.starts_at <= m.ended_at AND m.ended_at < s.ends_at)
              AND c.scope_id = s.id AND c.ended_at = m.ended_at AND c.match_id = m.id""",
        db.listed({match_id for match_id, _ in participants}),
    )
    for match_id, player_id, ended_at, slug, before, after, k, opponent_rating, played in rows:
        if participant := participants.get((match_id, player_id)):
            numbers = {
                "before": before,
                "after": after,
                "change": after - before,
                "k": k,
                "expected": _expected(
                    opponent_rating - before, format.rulebook.at(ended_at).divisor
                ),
                "beginner_limit": k == 0,
                "played": played,
            }
            participant.update({"season": {"slug": slug, **numbers}} if slug else numbers)  # type: ignore[typeddict-item]


@lru_cache(maxsize=4096)
def _expected(deficit: int, divisor: int) -> float:
    return round(float(expected_score(deficit, divisor)), 6)
