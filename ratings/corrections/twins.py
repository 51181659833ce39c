"""Matches that a merge shows to have been entered twice, once under each of the two players.

One of such *twins* was recorded by hand. Two results from servers or files are two matches.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import product
from typing import Any, NamedTuple

from ratings.corrections.voiding import void_matches
from ratings.fixtures.states import move
from ratings.journal.audit import audit
from ratings.matches.meetings import SAME_WITHIN, Meeting, meetings_of, places_of
from ratings.models import Format, Player
from ratings.models.fixtures import Cancellation, Fixture, Origin, State

_RECORDED = (Origin.MEMBER, Origin.CHALLENGE)


class Twins(NamedTuple):
    format: Format
    kept: Meeting
    dropped: Meeting


def twins_in_merge(source: Player, into: Player) -> list[Twins]:
    """Pairs with the same sides and result. Each match is in one pair at most."""
    recorded = Fixture.objects.filter(origin__in=_RECORDED, seats__player__in=[source, into])
    formats = Format.objects.filter(pk__in=recorded.values("format")).select_related("game")
    return [twins for one in formats.order_by("pk") for twins in _twins_in(one, source, into)]


def _twins_in(format: Format, source: Player, into: Player) -> Iterator[Twins]:
    alike: dict[frozenset, tuple[list[Meeting], list[Meeting]]] = defaultdict(lambda: ([], []))
    for index, (own, other) in enumerate([(source, into), (into, source)]):
        for one in meetings_of(own, format):
            if not (one.is_unrated or one.state == State.ARRANGED or other.pk in one.players):
                players = [into.pk if key == source.pk else key for key in one.players]
                alike[frozenset(places_of(players, one.endings).items())][index].append(one)
    for ours, theirs in alike.values():
        paired: set[str] = set()
        for pair in sorted(filter(_may_be_one, product(ours, theirs)), key=_gap):
            if paired.isdisjoint(ids := [one.external_id for one in pair]):
                paired.update(ids)
                yield Twins(format, *sorted(pair, key=_best_first))


def _gap(pair: Sequence[Meeting]) -> timedelta:
    return abs(pair[0].ended_at - pair[1].ended_at)


def _may_be_one(pair: Sequence[Meeting]) -> bool:
    return _gap(pair) <= SAME_WITHIN and any(map(_is_recorded, pair))


def _is_recorded(meeting: Meeting) -> bool:
    return meeting.fixture is not None and meeting.fixture.origin in _RECORDED


def _best_first(one: Meeting) -> tuple:
    """Keep what a file, a queue or a tournament refers to, then a dispute, then a rated match.

    Of two that are equal in those, keep the fuller record.
    """
    is_undisputed = one.state != State.DISPUTED
    return _is_recorded(one), is_undisputed, one.match is None, -_details(one), one.ended_at


def _details(one: Meeting) -> int:
    """How much it says besides the result. Until it has a match, its report holds the score."""
    record = one.match or getattr(one.fixture, "report", None)
    return sum(seat.score is not None for seat in one.seats) + bool(record and record.score_text)


def drop_twins(source: Player, into: Player, *, actor: str, reason: str, now: datetime) -> None:
    """Void or cancel one of each pair. Call it in the merge's transaction, with both locked."""
    signed: dict[str, Any] = {"actor": actor, "reason": reason, "now": now}
    for format, _, dropped in twins_in_merge(source, into):
        if dropped.match:
            void_matches(format=format, match_ids=[dropped.match.pk], **signed)
        else:
            fixture = format.fixtures.filter(external_id=dropped.external_id)
            move(fixture, State.CANCELLED, why=Cancellation.MERGED, now=now)
            audit("cancel match", format=format, match=dropped.external_id, **signed)
