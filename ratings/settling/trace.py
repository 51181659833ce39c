"""A replay of only the matches that a change reaches.

It starts from the matches that changed. A player whose record then differs from the stored one is
followed to their next match, where the others' records are read from their stored changes. Rounding
makes differences die out, and whoever agrees with what is stored again is let go.

Run it inside `db.snapshot`, with the marks read there too: it relies on knowing every change.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ratings import db
from ratings.engine.eligibility import Meetings
from ratings.engine.moments import FOREVER, Moment
from ratings.engine.packing import PackedVerdict, named, unpack
from ratings.engine.records import ChangeFields, Played, Record, VerdictFields, fields_of
from ratings.journal.dirty_marks import (
    Mark,
    changed_matches,
    earliest,
    fixed_matches,
    former_positions,
    read_marks,
)
from ratings.matches.verdicts import Career, Position, latest_changes, verdicts_at
from ratings.settling import log, stored
from ratings.settling.comparison import must_recheck_decay
from ratings.settling.log import (
    END,
    Setup,
    meetings_before,
    next_matches,
    position_of,
    read_matches,
)
from ratings.settling.replay import Replay, Step

#: A traced match costs about as much as this many scanned ones.
COST = 12
#: How many of a followed player's matches are looked up at once, and how many matches are read.
_AHEAD = 64
_ANYONE = 0
#: The fewest matches over which a trace's pace is judged.
_SHORTEST_STRIDE = 500
_reasons = fields_of(VerdictFields, "reasons")

Key = tuple[int, int]  # a scope and a player


class Traced(NamedTuple):
    replay: Replay
    marks: list[Mark]
    steps: list[Step]


@db.snapshot()
def of_marks(format_id: int, budget: int, until: Moment = FOREVER) -> Traced | None:
    """Follow what the changed matches reach, unless they are unknown or it is over `budget`."""
    marks, setup = read_marks(format_id), log.read_setup(format_id)
    changed = changed_matches(marks)
    if changed is None or must_recheck_decay(setup, {mark.cause for mark in marks}):
        return None
    traced = Trace(setup, min(until, earliest(marks)), former_positions(marks))
    if (steps := traced.run(changed, budget, None, until)) is None:
        return None
    if until != FOREVER:
        traced.become_a_scan(until, fixed_matches(marks))
    return Traced(traced, marks, steps)


class _Pace:
    """Tells early that a long trace will run over its budget, so that little of it is wasted."""

    def __init__(self, format_id: int, budget: int) -> None:
        self._format_id, self._budget = format_id, budget
        self._stride = max(_SHORTEST_STRIDE, int(budget) // 16)
        self._matches_left: int | None = None

    def is_too_slow(self, reached: int, at: Moment) -> bool:
        if reached % self._stride or reached > self._budget:
            return reached > self._budget
        before, left = self._matches_left, log.count_matches(self._format_id, at)
        self._matches_left = left
        # Differences may yet die out, so the latest pace has to be far over.
        return before is not None and self._stride * left > 2 * self._budget * (before - left) > 0


class Trace(Replay):
    """After `run`, it holds the final records of those who were reached, as a replay does."""

    def __init__(self, setup: Setup, since: Moment, former: Collection[Position] = ()) -> None:
        """`former` are the positions at which matches that have since moved may have been rated."""
        super().__init__(setup, since)
        self._former = former
        # The end and key of each match to look at, and for whose sake.
        self._agenda: list[tuple[Moment, int, int]] = []
        self._listed_until: dict[int, Position] = {}
        self._differing: set[Key] = set()
        self._met_differently_until: dict[int, Moment] = {}
        self._judged: set[int] = set()  # the matches whose stored verdicts may not hold
        self._meetings: dict[tuple[int, ...], list[Moment]] = defaultdict(list)  # among those
        self._matches: dict[int, Played | None] = {}
        self._stored: dict[Position, list[PackedVerdict]] = defaultdict(list)
        # What each record's tallies have gained or lost.
        self._gains: dict[Key, Record] = defaultdict(lambda: Record(0))
        self._unstored: list[Played] = []  # counted matches that had no verdict where they are now
        self._skips_unrated = False

    def _start(self) -> None:
        """Each record is fetched for the match at which it is needed."""

    def run(
        self,
        match_ids: Collection[int],
        budget: int,
        instead: Mapping[int, Played | None] | None = None,
        until: Moment = FOREVER,
    ) -> list[Step] | None:
        """None if more than `budget` matches are reached, or soon will be: a scan is then cheaper.

        If it stops at `until`, it has the records of that moment, and can go on as a scan.
        A preview gives what it would put `instead` of some matches, and leaves out any unrated.
        """
        if len(match_ids) > budget:
            return None
        self._skips_unrated = instead is not None
        self._judged.update(match_ids)
        self._read(match_ids, self._former)
        self._matches |= instead or {}
        # A match that has moved is taken out at its old end, and played at its new one.
        positions = {*self._stored, *map(position_of, filter(None, self._matches.values()))}
        self._agenda = [(*position, _ANYONE) for position in positions]
        heapq.heapify(self._agenda)
        steps: list[Step] = []
        last, reached, pace = None, 0, _Pace(self.setup.format_id, budget)
        while self._agenda and self._agenda[0][0] < until:
            at, match_id, player_id = heapq.heappop(self._agenda)
            if player_id != _ANYONE and not self._is_followed(player_id, at):
                continue
            if (at, match_id) != last:
                if reached % log.PAGE_SIZE == 0:
                    steps.append(Step({s: [] for s in self.records}, {s: [] for s in self.records}))
                if pace.is_too_slow(reached := reached + 1, at):
                    return None
                self._look_at(last := (at, match_id), steps[-1])
            if player_id != _ANYONE:
                self._follow([player_id], (at, match_id))  # even if a preview has taken it away
        self._finish_records(until)
        return steps

    def become_a_scan(self, since: Moment, fixed: Collection[int]) -> None:
        """Call it after a `run` until `since`. The `fixed` matches have been rated before."""
        self._unstored_meetings = [
            (match.ended_at, match.players) for match in self._unstored if match.id not in fixed
        ]
        self.since, self._met, self.ladder.meetings = since, set(), Meetings()

    def as_stored(self) -> Replay:
        """The same players' records as they stand."""
        actual = Trace(self.setup, self.since)
        players = {player for reached in self.rewound.values() for player in reached}
        actual._meet_starts(players)
        for scope_id, player_id, record in stored.records_now(self.records, players):
            if player_id in self.rewound[scope_id]:
                actual.records[scope_id][player_id] = record
        return actual

    def _scopes_at(self, at: Moment) -> list[int]:
        return [
            self.setup.all_time_id,
            *(s.scope_id for s in self.seasons if s.starts <= at < s.ends),
        ]

    def _is_followed(self, player_id: int, at: Moment) -> bool:
        differs = any((scope_id, player_id) in self._differing for scope_id in self._scopes_at(at))
        return differs or at < self._met_differently_until.get(player_id, at)

    def _read(self, match_ids: Iterable[int], former: Collection[Position] = ()) -> None:
        wanted = set(match_ids) - self._matches.keys()
        matches = read_matches(wanted)
        self._meet_starts({player for match in matches for player in match.players})
        positions = {*map(position_of, matches), *former}
        for _, verdict in verdicts_at(self.setup.format_id, positions):
            self._stored[verdict.ended_at, verdict.match_id].append(verdict)
        if self._skips_unrated:
            matches = [match for match in matches if position_of(match) in self._stored]
        self._matches |= dict.fromkeys(wanted) | {match.id: match for match in matches}

    def _look_at(self, position: Position, step: Step) -> None:
        at, match_id = position
        if match_id not in self._matches:
            self._read([match_id, *(key for _, key, _ in heapq.nsmallest(_AHEAD, self._agenda))])
        match = self._matches[match_id]
        match = match if match and match.ended_at == at else None
        old: dict[Key, ChangeFields] = {}
        verdicts = self._stored.pop(position, ())
        for verdict in verdicts:
            step.stored[verdict.scope_id].append(verdict)
            old |= {(verdict.scope_id, p): c for p, c in unpack(verdict.changes).items()}
        players = {*(match.players if match else ()), *(player for _, player in old)}
        self._meet_starts(players)
        self._fetch_records({(s, p) for s in self._scopes_at(at) for p in players}, old, position)
        new = self._play(match, step) if match else {}
        if match and new and not verdicts:
            self._unstored.append(match)
        for changes, times in (old, -1), (new, +1):
            for key, change in changes.items():
                self._gains[key].count(change, times)
        for key in old.keys() | new.keys():
            if key in old and key in new and old[key].record_after(at) == new[key].record_after(at):
                self._differing.discard(key)
            else:
                self._differing.add(key)
        if old.keys() != new.keys():
            self._met_differently_until |= dict.fromkeys(
                players, at + self.setup.rulebook.pair_memory
            )
        self._follow([player for player in players if self._is_followed(player, at)], position)

    def _fetch_records(
        self, keys: set[Key], old: Mapping[Key, ChangeFields], position: Position
    ) -> None:
        """Of those who agree with what is stored, and so have none of their own here."""
        keys -= self._differing
        found = {key: old[key].record_before() for key in keys & old.keys()}
        dates = {season.scope_id: (season.starts, season.ends) for season in self.seasons}
        careers = [
            Career(player_id, self.setup.format_id, scope_id, *dates.get(scope_id, ()))
            for scope_id, player_id in keys - old.keys()
        ]
        for career, latest in latest_changes(careers, 1, before=position).items():
            for own in latest:
                found[career.scope_id, career.player_id] = own.change.record_after(own.ended_at)
        for scope_id, player_id in keys:
            self.records[scope_id].pop(player_id, None)
            if record := found.get((scope_id, player_id)):
                self.records[scope_id][player_id] = record

    def _play(self, match: Played, step: Step) -> dict[Key, ChangeFields]:
        if self.setup.rulebook.pair_memory:
            self._recall_meetings(match)
        outcome = self.ladder.play([match])
        changes: dict[Key, ChangeFields] = {}
        self._judged.add(match.id)
        if not _reasons(*outcome[self.setup.all_time_id]):
            self._meetings[tuple(sorted(match.players))].append(match.ended_at)
        for scope_id, verdicts in outcome.items():
            for verdict in verdicts:
                step.outcome[scope_id].append(verdict)
                changes |= {(scope_id, p): change for p, change in named(verdict).items()}
        return changes

    def _recall_meetings(self, match: Played) -> None:
        """Matches that changed or were looked at count as they do now, and others as they did."""
        who = tuple(sorted(match.players))
        times = [
            at
            for at, match_id, reasons, players in meetings_before(self.setup, match)
            if reasons == 0 and match_id not in self._judged and tuple(sorted(players)) == who
        ]
        self.ladder.meetings = Meetings()
        for at in sorted([*times, *self._meetings[who]]):
            self.ladder.meetings.admit(who, at, limit=None)

    def _follow(self, player_ids: Iterable[int], position: Position) -> None:
        due = [p for p in player_ids if self._listed_until.get(p, position) <= position]
        rows = sorted(next_matches(self.setup.format_id, due, position, _AHEAD))
        self._listed_until |= dict.fromkeys(due, END)
        found: Counter[int] = Counter()
        for at, match_id, player_id in rows:
            heapq.heappush(self._agenda, (at, match_id, player_id))
            found[player_id] += 1
            if found[player_id] == _AHEAD:
                self._listed_until[player_id] = at, match_id

    def _finish_records(self, until: Moment) -> None:
        """A final record is the stored one or the one followed, with what the tallies gained."""
        standings = stored.records_now(self.records, {player for _, player in self._gains})
        old: dict[Key, Record | None] = {(s, p): record for s, p, record in standings}
        if until != FOREVER:
            rewound = stored.records_before(stored.verdicts_since(self.records, until))
            old |= {(s, p): record for s, some in rewound.items() for p, record in some.items()}
        followed = {(s, p): self.records[s].get(p) for s, p in self._differing}
        for records in self.records.values():
            records.clear()
        for (scope_id, player_id), tallies in self._gains.items():
            self.rewound[scope_id].add(player_id)
            was = old.get((scope_id, player_id))
            if was:
                tallies.add_tallies(was)
            if record := followed.get((scope_id, player_id), was):
                self.records[scope_id][player_id] = record.with_tallies_of(tallies)
