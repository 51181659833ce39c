"""Matches as the API and the pages show them, with their verdicts and arithmetic."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import orjson
from django.utils.translation import gettext

from ratings import db
from ratings.engine.eligibility import Reason, reason_names
from ratings.engine.moments import BEGINNING, Moment, to_datetime
from ratings.engine.packing import unpack
from ratings.engine.records import ChangeFields, fields_of
from ratings.engine.sides import Seat, Side, sides_of
from ratings.engine.systems.elo import expected_score
from ratings.engine.tiers import Badges
from ratings.engine.vocabulary import DREW, LOST, WON, Result
from ratings.matches.schema import stored_part
from ratings.matches.shapes import MatchView, ParticipantView, SeasonChange
from ratings.matches.uneven import how_to_count
from ratings.matches.verdicts import Position, verdicts_at
from ratings.messages.refusals import NotFound
from ratings.models import Format, Match, Scope
from ratings.models.fixtures import Fixture, FixtureSeat

_UNRATED = dict.fromkeys(sorted({*SeasonChange.__annotations__, "season"} - {"slug"}))
_MISSHAPEN = int(Reason.SHAPE | Reason.NOT_1V1)
_RESULTS = {WON: Result.WIN.value, DREW: Result.DRAW.value, LOST: Result.LOSS.value}


class _Row(NamedTuple):
    """A participant with their match, as the query gives them."""

    pk: int
    external_id: str
    kind: str
    started_at: Moment | None
    ended_at: Moment
    duration: float | None
    voided: bool
    score_text: str | None
    event: str | None
    metadata: str | None
    pool: str | None
    region: str | None
    player_id: int
    player: str
    name: str
    score: float | None
    stats: str | None
    result: str
    handicap: float
    ai_level: int | None
    team: str | None
    place: int | None
    advantage: bool | None
    substitute: bool | None
    part: float | None
    party: str | None


class _Judged(NamedTuple):
    reasons: int
    combined_rating: int
    changes: dict[int, ChangeFields]  # by player


_seat_of = fields_of(_Row, *Seat._fields)


def get_match(format: Format, external_id: str) -> Match:
    if match := format.matches.filter(external_id=external_id).first():
        return match
    raise no_such_match(format, external_id)


def describe_match(format: Format, external_id: str, *, with_metadata: bool = False) -> MatchView:
    where = "m.format_id = %s AND m.external_id = %s"
    for match in _describe(format, with_metadata, where, format.pk, external_id).values():
        return match
    fixture = get_fixture(format, external_id)
    return describe_fixtures(format, [fixture], with_metadata=with_metadata)[0]


def get_fixture(format: Format, external_id: str) -> Fixture:
    if fixture := format.fixtures.filter(external_id=external_id).first():
        return fixture
    raise no_such_match(format, external_id)


def describe_by_id(
    format: Format, external_ids: Collection[str], *, with_metadata: bool = False
) -> dict[str, MatchView]:
    """Those of these matches and fixtures that exist."""
    where = f"m.format_id = %s AND m.external_id {db.IN_TEXTS}"
    found = _describe(format, with_metadata, where, format.pk, db.listed(external_ids))
    views = {view["id"]: view for view in found.values()}
    if rest := set(external_ids) - views.keys():
        fixtures = list(format.fixtures.filter(external_id__among=rest))
        more = describe_fixtures(format, fixtures, with_metadata=with_metadata)
        views |= {view["id"]: view for view in more}
    return views


def describe_fixtures(
    format: Format, fixtures: Sequence[Fixture], *, with_metadata: bool = False
) -> list[MatchView]:
    """In the order given. One that has a match is shown as that match."""
    played: dict[int, MatchView] = {}
    if keys := [fixture.match_id for fixture in fixtures if fixture.match_id]:
        played = _describe(format, with_metadata, f"m.id {db.IN_NUMBERS}", db.listed(keys))
    rosters = _rosters([fixture.pk for fixture in fixtures if fixture.match_id not in played])
    return [
        played.get(fixture.match_id or 0)
        or _without_result(fixture, rosters[fixture.pk], with_metadata)
        for fixture in fixtures
    ]


def _rosters(fixture_keys: Sequence[int]) -> dict[int, list[ParticipantView]]:
    rosters: dict[int, list[ParticipantView]] = defaultdict(list)
    if not fixture_keys:
        return rosters
    seats = FixtureSeat.objects.filter(fixture__among=fixture_keys)
    who = "player__external_id", "player__name", "player__ai_level"
    terms = "team", "advantage", "substitute", "party", "role", "released_at"
    for seat in seats.values_list("fixture", *who, *terms, named=True):
        rosters[seat.fixture].append(
            {
                "player": seat.player__external_id,
                "name": seat.player__name,
                "result": None,
                "handicap": 1.0,
                "ai_level": seat.player__ai_level,
                "team": seat.team,
                "place": None,
                "score": None,
                "advantage": bool(seat.advantage),
                "substitute": bool(seat.substitute),
                "part": 1.0,
                "party": seat.party,
                "role": seat.role,
                "released": seat.released_at is not None,
                "stats": None,
                "share": None,
                **_UNRATED,  # type: ignore[typeddict-item]
            }
        )
    return rosters


def _without_result(
    fixture: Fixture, roster: list[ParticipantView], with_connection: bool
) -> MatchView:
    return {
        "id": fixture.external_id,
        "status": fixture.status,
        "kind": fixture.kind,
        "started_at": fixture.started_at,
        "ended_at": None,
        "duration": None,
        "voided": False,
        "score_text": None,
        "event": None,
        "pool": fixture.pool,
        "region": fixture.region,
        "attributes": fixture.attributes,
        "bot_seats": fixture.bot_seats,
        "connection": fixture.connection if with_connection else None,
        "metadata": None,
        "counted": None,
        "reasons": reason_names(0),
        "advice": None,
        "combined_rating": None,
        "participants": roster,
    }


def describe_matches(
    format: Format, match_ids: Sequence[int], *, with_metadata: bool = False
) -> list[MatchView]:
    """These matches of the format, in the order given, in two queries however many they are."""
    matches = _describe(format, with_metadata, f"m.id {db.IN_NUMBERS}", db.listed(match_ids))
    return [matches[pk] for pk in match_ids if pk in matches]


def latest_match_ids(formats: Sequence[Format], limit: int) -> list[int]:
    """Across these formats, in one query however many they are."""
    sql = f"""SELECT ended_at, id FROM ratings_match WHERE format_id = %s AND ended_at >= %s
              ORDER BY ended_at DESC, id DESC LIMIT {limit:d}"""
    latest = db.query_each(sql, [(format.pk, BEGINNING) for format in formats])
    return [match_id for _, match_id in sorted(latest)[-limit:]]


def no_such_match(format: Format, external_id: str) -> NotFound:
    return NotFound(
        "no_such_match",
        gettext("{format} has no match {match!r}."),
        format=format.path,
        match=external_id,
        field="id",
    )


def seats_in(match: MatchView) -> list[Seat]:
    return [
        Seat(
            p["result"] or "",
            team=p["team"],
            place=p["place"],
            advantage=p["advantage"],
            substitute=p["substitute"],
            part=stored_part(p["part"]),
            party=p["party"],
        )
        for p in match["participants"]
    ]


def sides_in(match: MatchView) -> list[tuple[Side, list[ParticipantView]]]:
    """Its sides with their members, the best first."""
    participants = match["participants"]
    sides = _best_first(tuple(seats_in(match)))
    return [(side, [participants[seat] for seat in side.seats]) for side in sides]


@lru_cache(maxsize=256)
def _best_first(seats: tuple[Seat, ...]) -> tuple[Side, ...]:
    return tuple(sorted(sides_of(seats), key=attrgetter("place")))


def _describe(
    format: Format, with_metadata: bool, where: str, *params: object
) -> dict[int, MatchView]:
    found = db.query(
        f"""SELECT m.id, m.external_id, m.kind, m.started_at, m.ended_at, m.duration,
                   m.voided, m.score_text, m.event, {"m.metadata" if with_metadata else "NULL"},
                   m.pool, m.region,
                   p.player_id, who.external_id, who.name, p.score, p.stats,
                   p.result, p.handicap, p.ai_level, p.team, p.place, p.advantage,
                   p.substitute, p.part, p.party
            FROM ratings_match m
            JOIN ratings_participant p ON p.match_id = m.id
            JOIN ratings_player who ON who.id = p.player_id
            WHERE {where} ORDER BY m.id, p.seat""",
        *params,
    )
    rows = list(map(_Row._make, found))
    matches: dict[int, MatchView] = {}
    verdicts = _verdicts_of(format, {(row.ended_at, row.pk) for row in rows})
    arithmetic = _arithmetic(format)
    for pk, group in groupby(rows, attrgetter("pk")):
        seats = list(group)
        match, participants = seats[0], []
        judged = verdicts.get((match.ended_at, pk), {})
        verdict = _still_valid(judged.get(Scope.ALL_TIME), seats)
        is_counted = verdict is not None and not verdict.reasons
        for row, (result, share) in zip(seats, _endings(tuple(map(_seat_of, seats))), strict=True):
            participant: ParticipantView = {
                "player": row.player,
                "name": row.name,
                "result": result,
                "handicap": row.handicap,
                "ai_level": row.ai_level,
                "team": row.team,
                "place": row.place,
                "score": row.score,
                "advantage": bool(row.advantage),
                "substitute": bool(row.substitute),
                "part": row.part or 1.0,
                "party": row.party,
                "role": None,
                "released": False,
                "stats": orjson.loads(row.stats) if row.stats else None,
                "share": share if is_counted else None,
                **_UNRATED,  # type: ignore[typeddict-item]
            }
            participants.append(participant)
            for slug, in_scope in judged.items() if is_counted else ():
                if change := in_scope.changes.get(row.player_id):
                    numbers = arithmetic(change, match.ended_at)
                    participant.update({"season": {"slug": slug, **numbers}} if slug else numbers)  # type: ignore[typeddict-item]
        matches[pk] = {
            "id": match.external_id,
            "status": "finished",
            "kind": match.kind,
            "started_at": None if match.started_at is None else to_datetime(match.started_at),
            "ended_at": to_datetime(match.ended_at),
            "duration": match.duration,
            "voided": bool(match.voided),
            "score_text": match.score_text,
            "event": match.event,
            "pool": match.pool,
            "region": match.region,
            "attributes": None,
            "bot_seats": None,
            "connection": None,
            "metadata": orjson.loads(match.metadata) if match.metadata else None,
            "counted": is_counted if verdict else None,
            "reasons": reason_names(verdict.reasons if verdict else 0),
            "advice": _advice(format, seats) if verdict and verdict.reasons & _MISSHAPEN else None,
            "combined_rating": verdict.combined_rating if verdict else None,
            "participants": participants,
        }
    return matches


@lru_cache(maxsize=256)
def _endings(columns: tuple[tuple, ...]) -> list[tuple[str, float]]:
    """Each seat's result and share."""
    seats = list(map(Seat._make, columns))
    side_of = {seat: side for side in sides_of(seats) for seat in side.seats}
    return [
        (seat.result or _RESULTS[side_of[n].outcome_for(seat)], side_of[n].share_for(seat))
        for n, seat in enumerate(seats)
    ]


def _advice(format: Format, rows: Sequence[_Row]) -> str | None:
    sides = sides_of([Seat._make(_seat_of(row)) for row in rows])
    return how_to_count([side.starters for side in sides], format.rulebook.at(rows[0].ended_at))


def _still_valid(verdict: _Judged | None, seats: Sequence[_Row]) -> _Judged | None:
    """None if a merge or a fix has changed the players, and the match waits to be rated again."""
    if verdict and not verdict.reasons:
        for seat in seats:
            if seat.player_id not in verdict.changes:
                return None
    return verdict


def _verdicts_of(format: Format, positions: set[Position]) -> dict[Position, dict[str, _Judged]]:
    """By the match's position, and then by the scope's slug."""
    verdicts: dict[Position, dict[str, _Judged]] = defaultdict(dict)
    for slug, verdict in verdicts_at(format.pk, positions):
        judged = _Judged(verdict.reasons, verdict.combined_rating, unpack(verdict.changes))
        verdicts[verdict.ended_at, verdict.match_id][slug] = judged
    return verdicts


def _arithmetic(format: Format) -> Callable[[ChangeFields, Moment], dict[str, Any]]:
    """The function that gives the figures shown for a change, and the moment of its match."""
    rulebook, tier_of = format.rulebook, Badges(format.rules).name_of

    def figures(change: ChangeFields, at: Moment) -> dict[str, Any]:
        before, after, played = change.rating_before, change.rating_after, change.played
        return {
            "before": before,
            "after": after,
            "change": after - before,
            "k": change.k,
            "expected": _expected(change.opponent_rating - before, rulebook.at(at).divisor)
            if change.expected is None
            else change.expected / 1e6,
            "beginner_limit": change.is_frozen,
            "played": played,
            "deviation": change.deviation and change.deviation / 100,
            "tier_before": tier_of(before, played - 1),
            "tier_after": tier_of(after, played),
        }

    return figures


@lru_cache(maxsize=4096)
def _expected(deficit: int, divisor: int) -> float:
    return round(float(expected_score(deficit, divisor)), 6)
