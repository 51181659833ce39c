"""A replay of only the matches that a change reaches.

It starts from the matches that changed. A player whose record then differs from the stored one is
followed to their next match, where the others' records are read from their stored changes. Rounding
makes differences die out, and whoever agrees with what is stored again is let go.

Run it inside `db.snapshot`, with the marks read there too: it relies on knowing every change.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ratings.engine.eligibility import Meetings
from ratings.engine.fold import Outcome
from ratings.engine.moments import Moment
from ratings.engine.records import (
    Change,
    ChangeFields,
    Played,
    Record,
    Start,
    Verdict,
    VerdictFields,
    fields_of,
)
from ratings.engine.vocabulary import DREW, LOST, WON
from ratings.settling import stored
from ratings.settling.log import (
    END,
    Position,
    Setup,
    meetings_before,
    next_matches,
    read_judged,
)
from ratings.settling.replay import Replay, Step

#: A traced match costs about as much as this many scanned ones.
COST = 12
#: How many of a followed player's matches are looked up at once, and how many matches are read.
_AHEAD = 64
_ANYONE = 0
_TALLIES = {WON: "wins", LOST: "losses", DREW: "draws"}
_whose = fields_of(ChangeFields, "scope_id", "player_id")
_reasons = fields_of(VerdictFields, "reasons")
#: All of a change that a later one, or the standing, depends on.
_state = fields_of(
    ChangeFields,
    "played",
    "rating_before",
    "rating_after",
    "peak",
    "streak",
    "best_streak",
    "deviation",
)


class Trace(Replay):
    """After `run`, it holds the final records of those who were reached, as a replay does."""

    def __init__(
        self, setup: Setup, since: Moment, other_starts: Mapping[int, Start | None] = {}
    ) -> None:
        super().__init__(setup, since, other_starts)
        # The end and key of each match to look at, and for whose sake.
        self._agenda: list[tuple[Moment, int, int]] = []
        self._listed_until: dict[int, Position] = {}
        self._differing: set[tuple[int, int]] = set()  # by scope and player
        self._met_differently_until: dict[int, Moment] = {}
        self._judged: set[int] = set()  # the matches whose stored verdicts may not hold
        self._meetings: dict[tuple[int, ...], list[Moment]] = defaultdict(list)  # among those
        self._matches: dict[int, Played | None] = {}
        self._verdicts: dict[int, Verdict] = {}
        self._changes: dict[int, list[ChangeFields]] = defaultdict(list)
        self._before: dict[ChangeFields, Record | None] = {}
        self._skips_unrated = False

    def _rewind(self) -> None:
        """Each record is fetched for the match at which it is needed."""

    def run(
        self,
        match_ids: Collection[int],
        budget: int,
        instead: Mapping[int, Played | None] | None = None,
    ) -> Step | None:
        """None if more than `budget` matches are reached, as a scan is then cheaper.

        A preview gives what it would put `instead` of some matches, and leaves out any unrated.
        """
        if len(match_ids) > budget:
            return None
        self._skips_unrated = instead is not None
        self._judged.update(match_ids)
        self._read(match_ids)
        self._matches |= instead or {}
        for match_id in match_ids:
            # A match that has moved is taken out at its old end, and played at its new one.
            versions = [self._matches[match_id], *self._changes[match_id][:1]]
            self._agenda += [(one.ended_at, match_id, _ANYONE) for one in versions if one]
        heapq.heapify(self._agenda)
        step = Step([], Outcome([], []), self._verdicts, [])
        last = None
        while self._agenda:
            at, match_id, player_id = heapq.heappop(self._agenda)
            if player_id != _ANYONE and not self._is_followed(player_id, at):
                continue
            if (at, match_id) != last:
                if (budget := budget - 1) < 0:
                    return None
                self._look_at(last := (at, match_id), step)
            if player_id != _ANYONE:
                self._follow([player_id], (at, match_id))  # even if a preview has taken it away
        self._finish_records(step)
        step.stored_changes.sort(key=fields_of(ChangeFields, "scope_id"))
        return step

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

    def _read(self, match_ids: Iterable[int]) -> None:
        wanted = set(match_ids) - self._matches.keys()
        matches, verdicts = read_judged(wanted)
        self._matches |= dict.fromkeys(wanted)
        self._matches |= {m.id: m for m in matches if m.id in verdicts or not self._skips_unrated}
        self._verdicts |= verdicts
        self._meet_starts({player for match in matches for player in match.players})
        for change, before in stored.changes_of(verdicts) if verdicts else ():
            self._changes[change.match_id].append(change)
            self._before[change] = before

    def _look_at(self, position: Position, step: Step) -> None:
        at, match_id = position
        if match_id not in self._matches:
            self._read([match_id, *(key for _, key, _ in heapq.nsmallest(_AHEAD, self._agenda))])
        match = self._matches[match_id]
        match = match if match and match.ended_at == at else None
        old = {_whose(c): c for c in self._changes[match_id] if c.ended_at == at}
        players = {*(match.players if match else ()), *(player for _, player in old)}
        self._meet_starts(players)
        self._fetch_records({(s, p) for s in self._scopes_at(at) for p in players}, old, position)
        new = self._play(match, step) if match else {}
        step.stored_changes.extend(old.values())
        for key in old.keys() | new.keys():
            if key in old and key in new and _state(old[key]) == _state(new[key]):
                self._differing.discard(key)
            else:
                self._differing.add(key)
        if old.keys() != new.keys():
            self._met_differently_until |= dict.fromkeys(
                players, at + self.setup.rulebook.pair_memory
            )
        self._follow([player for player in players if self._is_followed(player, at)], position)

    def _fetch_records(
        self, keys: set[tuple[int, int]], old: Mapping[tuple, ChangeFields], position: Position
    ) -> None:
        """Of those who agree with what is stored, and so have none of their own here."""
        keys -= self._differing
        found = {key: self._before[old[key]] for key in keys & old.keys()}
        found |= stored.states_before(keys - old.keys(), position)
        for scope_id, player_id in keys:
            self.records[scope_id].pop(player_id, None)
            if record := found.get((scope_id, player_id)):
                self.records[scope_id][player_id] = record

    def _play(self, match: Played, step: Step) -> dict[tuple, Change]:
        if memory := self.setup.rulebook.pair_memory:
            self._recall_meetings(match, memory)
        [verdict], changes = self.ladder.play([match])
        self._judged.add(match.id)
        if not _reasons(verdict):
            self._meetings[tuple(sorted(match.players))].append(match.ended_at)
        step.matches.append(match)
        step.outcome.verdicts.append(verdict)
        step.outcome.changes.extend(changes)
        return {_whose(change): change for change in changes}

    def _recall_meetings(self, match: Played, memory: int) -> None:
        """Matches that changed or were looked at count as they do now, and others as they did."""
        who = tuple(sorted(match.players))
        times = [
            at
            for at, match_id, reasons, players in meetings_before(
                self.setup.format_id, match, memory
            )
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

    def _finish_records(self, step: Step) -> None:
        """A final record is the stored one or the one followed, with what the tallies gained."""
        gains: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
        for changes, sign in (step.outcome.changes, 1), (step.stored_changes, -1):
            for change in map(ChangeFields._make, changes):
                gain = gains[change.scope_id, change.player_id]
                gain[_TALLIES[change.half_points]] += sign
                gain["opponent_total"] += sign * change.opponent_rating
        standings = stored.records_now(self.records, {player for _, player in gains})
        old = {(scope_id, player_id): record for scope_id, player_id, record in standings}
        followed = {(s, p): self.records[s].get(p) for s, p in self._differing}
        for records in self.records.values():
            records.clear()
        for (scope_id, player_id), gain in gains.items():
            self.rewound[scope_id].add(player_id)
            was = old.get((scope_id, player_id))
            if record := followed.get((scope_id, player_id), was):
                tallies = {
                    name: getattr(was, name, 0) + gain[name]
                    for name in (*_TALLIES.values(), "opponent_total")
                }
                self.records[scope_id][player_id] = replace(record, **tallies)
