"""Fixing a match's result, end or duration."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from ratings.audit import audit
from ratings.corrections.impact import Impact, impact_of
from ratings.dirty_marks import mark_dirty
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.records import Played
from ratings.errors import Fault, Refusal
from ratings.matches.schema import check_duel_ending
from ratings.matches.storing import duration_faults, time_faults
from ratings.models import Cause, Match
from ratings.players import get_player
from ratings.settling.log import read_matches
from ratings.settling.preview import WhatIf


class Fix(NamedTuple):
    """The right values. What is None stays as it is."""

    results: Sequence[str | None] | None = None  # in seat order
    ended_at: datetime | None = None
    duration: float | None = None


def results_by_seat(match: Match, results: Mapping[str, str]) -> list[str | None]:
    """Results given by player ID, put in their seats."""
    seats = list(match.participants.order_by("seat").values_list("player", flat=True))
    given = {}
    for external_id, result in results.items():
        player_id = get_player(external_id).pk
        if player_id not in seats:
            raise Refusal(f"{external_id!r} did not play in this match.", field="results")
        given[player_id] = result
    return [given.get(player_id) for player_id in seats]


@transaction.atomic
def fix_match(*, match: Match, fix: Fix, actor: str, reason: str, now: datetime) -> bool:
    """Returns whether anything changed."""
    match = Match.objects.select_for_update(no_key=True).get(pk=match.pk)
    old, new = _before_and_after(match, fix, now)
    if new == old:
        return False
    match.ended_at, match.duration = to_datetime(new.ended_at), new.duration
    match.save(update_fields=["ended_at", "duration"])
    for seat, result in enumerate(_results(new)):
        match.participants.filter(seat=seat).update(result=result, ended_at=match.ended_at)
    mark_dirty(match.format_id, min(old.ended_at, new.ended_at), Cause.FIX, now)
    audit(
        "fix match",
        actor=actor,
        reason=reason,
        now=now,
        format=match.format,
        matches=[match.external_id],
        before=_summary(old),
        after=_summary(new),
    )
    return True


def preview_fix(*, match: Match, fix: Fix, now: datetime) -> Impact:
    old, new = _before_and_after(match, fix, now)
    return impact_of(
        match.format, WhatIf(match.format_id, min(old.ended_at, new.ended_at), [new]), now
    )


def _before_and_after(match: Match, fix: Fix, now: datetime) -> tuple[Played, Played]:
    [old] = read_matches([match.pk])
    ended_at, duration, seats = old.ended_at, old.duration, old.conditions.seats
    if fix.results is not None:
        given = zip(fix.results, seats, strict=True)
        seats = tuple(seat._replace(result=str(result or seat.result)) for result, seat in given)
        if len(seats) == 2:
            try:
                check_duel_ending(*(seat.result for seat in seats))
            except ValueError as error:
                raise Refusal.of([Fault(("results",), str(error))]) from None
    if fix.duration is not None:
        duration = fix.duration
    if fix.ended_at and to_moment(fix.ended_at) != ended_at:
        ended_at = to_moment(fix.ended_at)
        started_at = to_moment(match.started_at) if match.started_at else None
        faults = [*time_faults(started_at, ended_at, to_moment(now))]
        if faults := [*faults, *duration_faults(match.format, ended_at, duration)]:
            raise Refusal.of(Fault((field,), message) for field, message in faults)
    return old, old._replace(ended_at=ended_at, duration=duration).under(seats=seats)


def _results(match: Played) -> list[str]:
    return [seat.result for seat in match.conditions.seats]


def _summary(match: Played) -> dict:
    ended_at = to_datetime(match.ended_at).isoformat()
    return {"results": _results(match), "ended_at": ended_at, "duration": match.duration}
