"""Fixing who played a match and with whom, how it ended, its time or its details."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction

from ratings.corrections.impact import Impact, impact_of
from ratings.corrections.void_causes import cause_of, causes_of
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.records import Played
from ratings.engine.sides import Seat, contradictions_in
from ratings.engine.vocabulary import Kind
from ratings.fixtures.following import follow_correction, follow_replacement
from ratings.fixtures.signals import Correction
from ratings.journal.audit import audit
from ratings.journal.dirty_marks import fixed_matches, mark_dirty, read_marks
from ratings.journal.signals import players_replaced
from ratings.matches.schema import metadata_json, stats_json, stored_part
from ratings.matches.stat_totals import hold_and_resum, note_stats
from ratings.matches.storing import duration_faults, time_faults
from ratings.matches.verdicts import verdicts_at
from ratings.messages.message import Fault, Message, Who
from ratings.messages.refusals import Refusal
from ratings.models import Cause, Match, Player
from ratings.models.fixtures import Fixture
from ratings.players.identities import StoredPlayer, find_players, get_player, no_such_player
from ratings.settling.log import position_of, read_matches
from ratings.settling.preview import WhatIf

#: What a fix can change for a participant, each with its name for a whole match.
SEAT_FIELDS = {
    "result": "results",
    "team": "teams",
    "place": "places",
    "advantage": "advantage",
    "score": "scores",
    "substitute": "substitutes",
    "part": "parts",
    "party": "parties",
    "stats": "stats",
}
_UNRATED_FIELDS = [field for field in SEAT_FIELDS if field not in Seat._fields]
DETAIL_FIELDS = ("score_text", "event", "metadata")


class Fix(NamedTuple):
    """The right values. A field left as None is kept, but None in `seats` or `details` clears."""

    results: Sequence[str | None] | None = None  # in seat order
    ended_at: datetime | None = None
    duration: float | None = None
    seats: Mapping[int, Mapping[str, Any]] = {}  # by seat, any of `SEAT_FIELDS`
    details: Mapping[str, Any] = {}  # any of `DETAIL_FIELDS`
    players: Mapping[int, str] = {}  # by seat, the ID of whoever really played
    clears_duration: bool = False


class Edit(NamedTuple):
    """One value that a fix would change."""

    field: str
    whose: Player | None  # None for a value of the whole match
    before: Any
    after: Any


class _Version(NamedTuple):
    """All that a fix can change."""

    played: Played
    unrated: dict[str, list]  # for each of `_UNRATED_FIELDS`, its values by seat
    details: dict[str, str | None]
    void_causes: frozenset[str]

    def values_of(self, field: str) -> list:
        if field in self.unrated:
            return self.unrated[field]
        return [getattr(seat, field) for seat in self.played.conditions.seats]

    def summary(self) -> dict[str, Any]:
        """For the audit log, which must not keep what anonymising would clear."""
        values = {name: self.values_of(field) for field, name in SEAT_FIELDS.items()}
        del values["stats"]
        for name in "teams", "parties":
            labels = list(dict.fromkeys(values[name]))
            values[name] = [label and labels.index(label) + 1 for label in values[name]]
        return {
            **{name: each for name, each in values.items() if any(v is not None for v in each)},
            "ended_at": to_datetime(self.played.ended_at).isoformat(),
            "duration": self.played.duration,
        }


def by_seat(match: Match, given: Mapping[str, Mapping[str, Any]]) -> dict[int, dict[str, Any]]:
    """Turn values by field, named as for a whole match, and player ID into a `Fix`'s seats."""
    seats: dict[int, dict[str, Any]] = {}
    for field, name in SEAT_FIELDS.items():
        for external_id, value in (given.get(name) or {}).items():
            for seat in _seats_of(match, external_id, name):
                seats.setdefault(seat, {})[field] = value
    return seats


def replacements(match: Match, given: Mapping[str, str]) -> dict[int, str]:
    """Turn the right IDs, by the wrong ones, into a `Fix`'s players."""
    players = {}
    for wrong, right in given.items():
        seat, *others = _seats_of(match, wrong, "players")
        if others:
            raise Refusal(
                "player_in_several_seats",
                "{player!r} is in this match more than once. Choose which to change in admin.",
                player=wrong,
                field="players",
            )
        players[seat] = right
    return players


def _seats_of(match: Match, external_id: str, field: str) -> list[int]:
    theirs = match.participants.filter(player=get_player(external_id))
    if not (seats := list(theirs.values_list("seat", flat=True))):
        raise Refusal(
            "player_not_in_match",
            "{player!r} did not play in this match.",
            player=external_id,
            field=field,
        )
    return seats


@transaction.atomic
def fix_match(*, match: Match, fix: Fix, actor: str, reason: str, now: datetime) -> bool:
    """Returns whether anything changed."""
    # Players are held before the match, in the order that a merge and an erasure take them.
    players = _find_players(fix)
    match = Match.objects.select_for_update(no_key=True).get(pk=match.pk)
    old, new = _before_and_after(match, fix, players, now)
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
    if has_new_players := new.played.players != old.played.players:
        _store_players(match, old, new, now)
    if new.played != old.played:
        # To `settle`, a match that it has yet to rate is a new result, however it was fixed.
        cause = Cause.FIX if _has_been_rated(match.format_id, old.played) else Cause.RESULT
        for end in sorted({old.played.ended_at, new.played.ended_at}):
            mark_dirty(match.format_id, end, cause, now, match_ids=[match.pk])
    if any(new.unrated["stats"]):
        note_stats(match.format_id)
    if any(old.unrated["stats"] + new.unrated["stats"]):
        hold_and_resum(match.format_id, [match.pk])
    follow_correction([match.pk], Correction.FIX, now)
    edited = [name for name in DETAIL_FIELDS if new.details[name] != old.details[name]]
    edited += ["stats"] if new.unrated["stats"] != old.unrated["stats"] else []
    before, after = old.summary(), new.summary() | ({"edited": edited} if edited else {})
    if has_new_players:
        before["players"], after["players"] = old.played.players, new.played.players
    audit(
        "fix match",
        actor=actor,
        reason=reason,
        now=now,
        format=match.format,
        matches=[match.external_id],
        before=before,
        after=after,
    )
    return True


def _has_been_rated(format_id: int, match: Played) -> bool:
    is_fixed_already = match.id in fixed_matches(read_marks(format_id))
    return is_fixed_already or bool(verdicts_at(format_id, [position_of(match)]))


def _store_players(match: Match, old: _Version, new: _Version, now: datetime) -> None:
    players = {n: key for n, key in enumerate(new.played.players) if key != old.played.players[n]}
    levels = new.values_of("ai_level")
    for seat, key in players.items():
        match.participants.filter(seat=seat).update(player=key, ai_level=levels[seat])
    if new.void_causes != old.void_causes:
        Match.objects.filter(pk=match.pk).update(
            voided=bool(new.void_causes), void_causes=sorted(new.void_causes) or None
        )
    follow_replacement(match.pk, old.played.players, players, now)
    players_replaced.send(Match, match=match, players=players)


def start_before(match: Match | Fixture, old_end: datetime, new_end: datetime) -> datetime | None:
    """A recorded match's start was worked out from its end, so it moves back with that."""
    if match.kind == Kind.CUSTOM and match.started_at and new_end < match.started_at:
        return match.started_at - (old_end - new_end)
    return match.started_at


def preview_fix(*, match: Match, fix: Fix, now: datetime) -> Impact:
    versions = _before_and_after(match, fix, _find_players(fix), now)
    old, new = (version.played for version in versions)
    what_if = WhatIf(match.format_id, min(old.ended_at, new.ended_at), [new])
    return impact_of(match.format, what_if, now)


def edits_of(*, match: Match, fix: Fix, now: datetime) -> Iterator[Edit]:
    old, new = _before_and_after(match, fix, _find_players(fix), now)
    players = Player.objects.in_bulk({*old.played.players, *new.played.players})

    def values(version: _Version) -> dict[tuple[str, int | None], Any]:
        played = version.played
        whole = {"ended_at": to_datetime(played.ended_at), "duration": played.duration}
        seats = {"player": [players[key] for key in played.players]}
        seats |= {field: version.values_of(field) for field in SEAT_FIELDS}
        return {
            **{(field, None): value for field, value in (whole | version.details).items()},
            **{(field, n): value for field, each in seats.items() for n, value in enumerate(each)},
        }

    before = values(old)
    for (field, seat), value in values(new).items():
        if value != before[field, seat]:
            whose = None if seat is None else before["player", seat]
            yield Edit(field, whose, before[field, seat], value)


def _find_players(fix: Fix) -> dict[int, StoredPlayer]:
    found = find_players(fix.players.values()) if fix.players else {}
    for external_id in fix.players.values():
        if external_id not in found:
            raise Refusal.saying(no_such_player(external_id), field="players")
    return {seat: found[external_id] for seat, external_id in fix.players.items()}


def _before_and_after(
    match: Match, fix: Fix, players: Mapping[int, StoredPlayer], now: datetime
) -> tuple[_Version, _Version]:
    [played] = read_matches([match.pk])
    stored = list(match.participants.order_by("seat").values(*_UNRATED_FIELDS))
    fixed = [row | fix.seats.get(seat, {}) for seat, row in enumerate(stored)]
    for seat, given in fix.seats.items():
        if "stats" in given:
            fixed[seat]["stats"] = stats_json(given["stats"])
    details = {name: getattr(match, name) for name in DETAIL_FIELDS}
    new_details = {
        name: metadata_json(value) if name == "metadata" else value
        for name, value in fix.details.items()
    }
    causes = causes_of(match.voided, match.void_causes)
    new = _Version(
        _retimed(match, played, fix, now).under(
            seats=_reseated(match, played.conditions.seats, fix)
        ),
        _by_field(fixed),
        details | new_details,
        causes,
    )
    return _Version(played, _by_field(stored), details, causes), _with_players(new, players, fix)


def _by_field(seats: Sequence[Mapping[str, Any]]) -> dict[str, list]:
    return {field: [seat[field] for seat in seats] for field in _UNRATED_FIELDS}


def _with_players(version: _Version, players: Mapping[int, StoredPlayer], fix: Fix) -> _Version:
    old = version.played
    if not (players := {n: one for n, one in players.items() if one.id != old.players[n]}):
        return version
    keys, seats = list(old.players), list(old.conditions.seats)
    for seat, player in players.items():
        keys[seat], seats[seat] = player.id, seats[seat]._replace(ai_level=player.ai_level)
    for seat, player in players.items():
        if keys.count(player.id) > 1:
            raise Refusal(
                "would_play_twice",
                "{name} would be in this match twice.",
                name=Who(fix.players[seat], player.name),
                field="players",
            )
    arrivals = Player.objects.filter(pk__in=set(keys) - set(old.players))
    if any(player.is_erased for player in arrivals):
        raise Refusal(
            "erased_player_in_fix", "An erased player cannot be given a match.", field="players"
        )
    # A void of all of someone's matches no longer covers one that they did not play.
    gone = Player.objects.filter(pk__in=set(old.players) - set(keys))
    causes = version.void_causes - {cause_of(one) for who in gone for one in who.identities}
    played = old._replace(players=tuple(keys)).under(seats=tuple(seats))
    if causes != version.void_causes:
        played = played.under(voided=bool(causes))
    return version._replace(played=played, void_causes=causes)


def _reseated(match: Match, old: Sequence[Seat], fix: Fix) -> tuple[Seat, ...]:
    seats = []
    for index, (seat, result) in enumerate(zip(old, fix.results or [None] * len(old), strict=True)):
        given = {"result": result or seat.result, **fix.seats.get(index, {})}
        seat = seat._replace(**{name: given[name] for name in Seat._fields if name in given})
        seats.append(
            seat._replace(
                result=str(seat.result or ""),
                advantage=seat.advantage or None,
                substitute=seat.substitute or None,
                part=stored_part(seat.part),
            )
        )
    for wrong in contradictions_in(seats):
        whose = match.participants.filter(seat=wrong.seat or 0).values_list(
            "player__external_id", flat=True
        )
        message = wrong.message if wrong.seat is None else wrong.about(whose[0])
        raise Refusal.of([Fault((SEAT_FIELDS[wrong.field],), message)])
    return tuple(seats)


def _retimed(match: Match, old: Played, fix: Fix, now: datetime) -> Played:
    ended_at = to_moment(fix.ended_at) if fix.ended_at else old.ended_at
    duration = old.duration if fix.duration is None else fix.duration
    if fix.clears_duration:
        duration = None
    faults: list[tuple[str, Message]] = []
    if ended_at != old.ended_at:
        start = start_before(match, to_datetime(old.ended_at), to_datetime(ended_at))
        faults += time_faults(to_moment(start) if start else None, ended_at, to_moment(now))
    if (ended_at, duration) != (old.ended_at, old.duration):
        faults += duration_faults(match.format, ended_at, duration)
    if faults:
        raise Refusal.of(Fault((field,), message) for field, message in faults)
    return old._replace(ended_at=ended_at, duration=duration)
