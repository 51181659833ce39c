"""Rows that the log already holds under another ID. Such a match is the row's *twin*.

It was typed in admin, recorded or reported, or it was imported under another spelling of a name, or
staff have corrected it as the row now is. An import remembers the twins that it finds, so a later
correction of one stands, and nobody is asked twice.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, cast

from django.dispatch import Signal
from django.utils import timezone

from ratings import db
from ratings.engine.memo import Memo
from ratings.engine.moments import DAY, Moment, to_datetime
from ratings.engine.sides import Seat, sides_of
from ratings.importing.entries import Entry, in_chunks
from ratings.importing.identity import is_made_id
from ratings.models import Format, Import, Match, Participant, TwinRow
from ratings.models.fields import as_moment
from ratings.players.identities import StoredPlayer

#: With the `format`. The apps above answer with a list of `Known`: results that players have
#: given, and that wait for an opponent or for staff.
awaited_results_wanted = Signal()

_ROWS = db.Bulk(TwinRow, "imported_by_id row fingerprint ended_at match")
#: No day is longer, whatever the clocks do.
_LONGEST_DAY = 2 * DAY


class Known(NamedTuple):
    """A match that may be a row's twin."""

    external_id: str
    ended_at: Moment
    players: tuple[int, ...]
    seats: tuple[Seat, ...]
    is_imported: bool = False
    kind: str = ""
    duration: float | None = None


class Twin(NamedTuple):
    entry: Entry
    row_id: str  # as the file has it, since the entry takes the match's
    match: Known
    was_answered: bool = False  # before the row's names, and so its ID, changed

    @property
    def is_certain(self) -> bool:
        return self.was_answered or self.entry.ended_at == self.match.ended_at


def _fingerprint(entry: Entry, has_made_ids: bool) -> int:
    """What tells this row from another file's row of the same ID. A made ID needs nothing."""
    return 0 if has_made_ids else entry.whole().fingerprint()


def remember_twins(import_: Import, twins: Iterable[Twin], has_made_ids: bool) -> None:
    _ROWS.insert(
        [
            (
                import_.pk,
                twin.row_id,
                _fingerprint(twin.entry, has_made_ids),
                twin.entry.ended_at,
                twin.match.external_id,
            )
            for twin in twins
        ]
    )


def remembered_twins(
    format: Format, entries: Mapping[str, Entry], has_made_ids: bool
) -> Iterator[tuple[Entry, str]]:
    """Each entry that an earlier import passed over, with its twin's ID. The twin may be gone."""
    remembered = TwinRow.objects.filter(imported_by__format=format).order_by("pk")
    for ids in in_chunks(list(entries)) if remembered.exists() else ():
        rows = remembered.filter(row__among=ids).values_list("row", "fingerprint", "match")
        for row_id, fingerprint, match_id in rows:
            if fingerprint == _fingerprint(entries[row_id], has_made_ids):
                yield entries[row_id], match_id


def awaited_results(format: Format) -> list[Known]:
    answers = awaited_results_wanted.send(Format, format=format)
    return [known for _, answer in answers for known in cast(list[Known], answer)]


class TwinFinder:
    """Pairs rows with matches, one to one, so that a second match of the same day still counts."""

    def __init__(
        self, format: Format, players: Mapping[str, StoredPlayer], has_made_ids: bool
    ) -> None:
        self._format, self._has_made_ids = format, has_made_ids
        self._keys = {external_id: player.id for external_id, player in players.items()}
        zone = timezone.get_current_timezone()
        self._days = Memo[Moment, date](lambda moment: to_datetime(moment).astimezone(zone).date())
        self._sides = Memo(sides_of)

    def find(
        self, entries: Collection[Entry], taken: Container[str], awaited: Sequence[Known]
    ) -> list[Twin]:
        """`taken` has the IDs of the matches that other rows of the file stand for."""
        moments = {entry.ended_at for entry in entries if entry.ended_at is not None}
        if not moments or not self._keys:
            return []
        matches: dict[tuple, list[Known]] = defaultdict(list)
        awaited = [match for match in awaited if match.external_id not in taken]
        for match in (*self._logged(moments, taken), *awaited):
            matches[self._likeness(match)].append(match)
        meetings = {frozenset(alike[0].players) for alike in matches.values()}
        rows: dict[tuple, list[Entry]] = defaultdict(list)
        for entry in entries if matches else ():
            players = frozenset([self._keys.get(entrant.player) for entrant in entry.entrants])
            if (
                players in meetings
                and entry.ended_at is not None
                and (likeness := self._likeness(self._as_known(entry))) in matches
            ):
                rows[likeness].append(entry)
        twins = [twin for key, alike in rows.items() for twin in self._pair(alike, matches[key])]
        if self._has_made_ids and not all(twin.is_certain for twin in twins):
            remembered = TwinRow.objects.filter(imported_by__format=self._format)
            answered = set(remembered.values_list("match", "ended_at"))
            twins = [
                twin._replace(
                    was_answered=(twin.match.external_id, twin.entry.ended_at) in answered
                )
                for twin in twins
            ]
        return sorted(twins, key=lambda twin: twin.entry.line)

    def _as_known(self, entry: Entry) -> Known:
        entrants = entry.whole().entrants
        players = tuple([self._keys[entrant.player] for entrant in entrants])
        seats = tuple([entrant.seat(None) for entrant in entrants])
        return Known(
            entry.id, entry.ended_at or 0, players, seats, True, entry.kind, entry.duration
        )

    def _likeness(self, match: Known) -> tuple:
        """The day, the sides and their places, whatever the teams' names and the seats' order."""
        sides = [
            (side.place, *sorted([match.players[seat] for seat in side.seats]))
            for side in self._sides[match.seats]
        ]
        return self._days[match.ended_at], *sorted(sides)

    def _pair(self, rows: list[Entry], matches: list[Known]) -> Iterator[Twin]:
        """They are all alike. Equal times are paired first, and then the nearest."""
        respelt: dict[tuple, list[Known]] = defaultdict(list)
        entered: dict[Moment | None, list[Known]] = defaultdict(list)
        for match in reversed(matches):
            (respelt[_content(match)] if match.is_imported else entered[match.ended_at]).append(
                match
            )
        left = []
        for row in rows:
            same = respelt.get(_content(self._as_known(row))) if respelt else None
            if same := same or entered.get(row.ended_at):
                yield Twin(row, row.id, same.pop())
            else:
                left.append(row)
        others = [match for same in entered.values() for match in same]
        if len(others) <= len(left):
            yield from (Twin(row, row.id, match) for match, row in _nearest(others, left))
        else:
            yield from (Twin(row, row.id, match) for row, match in _nearest(left, others))

    def _logged(self, moments: set[Moment], taken: Container[str]) -> Iterator[Known]:
        """The finished matches of the file's players on the file's days."""
        period = {"ended_at__range": (min(moments) - _LONGEST_DAY, max(moments) + _LONGEST_DAY)}
        matches = self._format.matches.filter(**period)
        if not matches.exists():
            return
        seats = Participant.objects.filter(format=self._format, **period).values("match")
        columns = ("pk", "external_id", as_moment("ended_at"), "kind", "duration")
        everyone = list(set(self._keys.values()))
        found: dict[int, tuple] = {}
        entered = Match.objects.filter(
            pk__in=seats.filter(player__among=everyone), imported_by=None
        )
        if matches.filter(imported_by=None).exists():
            days = {self._days[moment] for moment in moments}
            for pk, match_id, moment, *rest in entered.values_list(*columns).iterator(5000):
                if match_id not in taken and self._days[moment] in days:
                    found[pk] = (match_id, moment, False, *rest)
        if self._has_made_ids:
            theirs = Match.objects.filter(pk__in=seats.filter(player__among=everyone))
            imported = theirs.exclude(imported_by=None)
            for pk, match_id, moment, *rest in imported.values_list(*columns).iterator(5000):
                if match_id not in taken and moment in moments and is_made_id(match_id):
                    found[pk] = (match_id, moment, True, *rest)
        for keys in in_chunks(sorted(found)):
            rows = Participant.objects.filter(match__among=keys).order_by("match", "seat")
            described = rows.values_list("match", "player", *Seat._fields)
            for pk, group in groupby(described, itemgetter(0)):
                _, players, *details = zip(*group, strict=True)
                match_id, moment, *rest = found[pk]
                yield Known(match_id, moment, players, tuple(map(Seat, *details)), *rest)


def _content(match: Known) -> tuple:
    """The rest of what a made ID stands for. A row that differs in any of it has been edited."""
    seats = zip(match.players, match.seats, strict=True)
    endings = sorted([(player, seat.result, seat.handicap) for player, seat in seats])
    return match.ended_at, match.kind, match.duration, *endings


def _nearest(fewer: Sequence[Any], more: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Give each of the fewer the nearest in time of those that are left. Of equals, the first."""
    left = sorted(more, key=lambda one: one.ended_at)
    times = [one.ended_at for one in left]
    for one in fewer:
        after = bisect_left(times, one.ended_at)
        nearest = min(times[max(0, after - 1) : after + 1], key=lambda t: abs(t - one.ended_at))
        del times[index := bisect_left(times, nearest)]
        yield one, left.pop(index)
