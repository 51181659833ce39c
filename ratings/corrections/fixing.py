"""Fixing how a match ended, who played with whom, its time or its details."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction

from ratings.audit import audit
from ratings.corrections.impact import Impact, impact_of
from ratings.dirty_marks import mark_dirty
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.records import Played
from ratings.engine.sides import Seat, contradictions_in
from ratings.engine.vocabulary import Kind
from ratings.errors import Fault, Refusal
from ratings.matches.schema import metadata_json
from ratings.matches.storing import duration_faults, time_faults
from ratings.models import Cause, Match
from ratings.players import get_player
from ratings.settling.log import read_matches
from ratings.settling.preview import WhatIf

#: What a fix can change for a participant, each with its name for a whole match.
SEAT_FIELDS = {
    "result": "results",
    "team": "teams",
    "place": "places",
    "advantage": "advantage",
    "score": "scores",
}
DETAIL_FIELDS = ("score_text", "event", "metadata")


class Fix(NamedTuple):
    """The right values. What is None or left out stays as it is; in the last two, None clears."""

    results: Sequence[str | None] | None = None  # in seat order
    ended_at: datetime | None = None
    duration: float | None = None
    seats: Mapping[int, Mapping[str, Any]] = {}  # by seat, any of `SEAT_FIELDS`
    details: Mapping[str, Any] = {}  # any of `DETAIL_FIELDS`


class _Version(NamedTuple):
    """All that a fix can change."""

    played: Played
    scores: list[float | None]
    details: dict[str, str | None]

    def values_of(self, field: str) -> list:
        if field == "score":
            return self.scores
        return [getattr(seat, field) for seat in self.played.conditions.seats]

    def summary(self) -> dict[str, Any]:
        """For the audit log, which must not keep what anonymising would clear."""
        seats = self.played.conditions.seats
        teams = list(dict.fromkeys(seat.team for seat in seats))
        values = {name: self.values_of(field) for field, name in SEAT_FIELDS.items()}
        values["teams"] = [seat.team and teams.index(seat.team) + 1 for seat in seats]
        return {
            **{name: each for name, each in values.items() if any(v is not None for v in each)},
            "ended_at": to_datetime(self.played.ended_at).isoformat(),
            "duration": self.played.duration,
        }


def by_seat(match: Match, given: Mapping[str, Mapping[str, Any]]) -> dict[int, dict[str, Any]]:
    """Turn values by field, named as for a whole match, and player ID into a `Fix`'s seats."""
    players = list(match.participants.order_by("seat").values_list("player", flat=True))
    seats: dict[int, dict[str, Any]] = {}
    for field, name in SEAT_FIELDS.items():
        for external_id, value in (given.get(name) or {}).items():
            player_id = get_player(external_id).pk
            if player_id not in players:
                raise Refusal(f"{external_id!r} did not play in this match.", field=name)
            for seat in (seat for seat, who in enumerate(players) if who == player_id):
                seats.setdefault(seat, {})[field] = value
    return seats


@transaction.atomic
def fix_match(*, match: Match, fix: Fix, actor: str, reason: str, now: datetime) -> bool:
    """Returns whether anything changed."""
    match = Match.objects.select_for_update(no_key=True).get(pk=match.pk)
    old, new = _before_and_after(match, fix, now)
    if new == old:
        return False
    ended_at = to_datetime(new.played.ended_at)
    started_at = start_before(match, to_datetime(old.played.ended_at), ended_at)
    Match.objects.filter(pk=match.pk).update(
        started_at=started_at, ended_at=ended_at, duration=new.played.duration, **new.details
    )
    for seat, values in enumerate(zip(*map(new.values_of, SEAT_FIELDS), strict=True)):
        fields = dict(zip(SEAT_FIELDS, values, strict=True))
        match.participants.filter(seat=seat).update(ended_at=ended_at, **fields)
    if new.played != old.played:
        since = min(old.played.ended_at, new.played.ended_at)
        mark_dirty(match.format_id, since, Cause.FIX, now, match_ids=[match.pk])
    edited = [name for name in DETAIL_FIELDS if new.details[name] != old.details[name]]
    audit(
        "fix match",
        actor=actor,
        reason=reason,
        now=now,
        format=match.format,
        matches=[match.external_id],
        before=old.summary(),
        after=new.summary() | ({"edited": edited} if edited else {}),
    )
    return True


def start_before(match: Match, old_end: datetime, new_end: datetime) -> datetime | None:
    """A recorded game's start was worked out from its end, so it moves back with that."""
    if match.kind == Kind.CUSTOM and match.started_at and new_end < match.started_at:
        return match.started_at - (old_end - new_end)
    return match.started_at


def preview_fix(*, match: Match, fix: Fix, now: datetime) -> Impact:
    old, new = (version.played for version in _before_and_after(match, fix, now))
    what_if = WhatIf(match.format_id, min(old.ended_at, new.ended_at), [new])
    return impact_of(match.format, what_if, now)


def _before_and_after(match: Match, fix: Fix, now: datetime) -> tuple[_Version, _Version]:
    [played] = read_matches([match.pk])
    scores = list(match.participants.order_by("seat").values_list("score", flat=True))
    details = {name: getattr(match, name) for name in DETAIL_FIELDS}
    new_details = {
        name: metadata_json(value) if name == "metadata" else value
        for name, value in fix.details.items()
    }
    new = _Version(
        _retimed(match, played, fix, now).under(
            seats=_reseated(match, played.conditions.seats, fix)
        ),
        [fix.seats.get(seat, {}).get("score", score) for seat, score in enumerate(scores)],
        details | new_details,
    )
    return _Version(played, scores, details), new


def _reseated(match: Match, old: Sequence[Seat], fix: Fix) -> tuple[Seat, ...]:
    seats = []
    for index, (seat, result) in enumerate(zip(old, fix.results or [None] * len(old), strict=True)):
        given = {"result": result or seat.result, **fix.seats.get(index, {})}
        given.pop("score", None)
        seat = seat._replace(**given)
        seats.append(seat._replace(result=str(seat.result or ""), advantage=seat.advantage or None))
    for wrong in contradictions_in(seats):
        whose = match.participants.filter(seat=wrong.seat or 0).values_list(
            "player__external_id", flat=True
        )
        message = wrong.message if wrong.seat is None else f"for {whose[0]!r} {wrong.message}"
        raise Refusal.of([Fault((SEAT_FIELDS[wrong.field],), message)])
    return tuple(seats)


def _retimed(match: Match, old: Played, fix: Fix, now: datetime) -> Played:
    ended_at = to_moment(fix.ended_at) if fix.ended_at else old.ended_at
    duration = old.duration if fix.duration is None else fix.duration
    if ended_at != old.ended_at:
        start = start_before(match, to_datetime(old.ended_at), to_datetime(ended_at))
        started_at = to_moment(start) if start else None
        faults = [*time_faults(started_at, ended_at, to_moment(now))]
        if faults := [*faults, *duration_faults(match.format, ended_at, duration)]:
            raise Refusal.of(Fault((field,), message) for field, message in faults)
    return old._replace(ended_at=ended_at, duration=duration)
