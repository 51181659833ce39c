"""The fold, resumed from the middle of the log with the help of what is stored."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ratings.engine.fold import Ladder, Outcome
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.packing import PackedVerdict
from ratings.engine.records import Played, Start
from ratings.settling import stored
from ratings.settling.log import Page, Setup


class Step(NamedTuple):
    """Some matches in order, as they are rated now and as they were."""

    outcome: Outcome
    stored: Outcome  # packed


class Replay:
    """Plays matches from `since` on, fetching each player's earlier record on first need.

    Its cost depends on the matches after `since`, and never on those before.
    """

    def __init__(
        self, setup: Setup, since: Moment, other_starts: Mapping[int, Start | None] = {}
    ) -> None:
        """`other_starts` take the place of the stored starting ratings, in a preview."""
        self._other_starts = other_starts
        self._has_starts = setup.has_starting_ratings or bool(other_starts)
        self.setup = setup
        self.since = since
        self.seasons = [season for season in setup.seasons if season.ends >= since]
        self.ladder = Ladder(setup.rulebook, setup.all_time_id, self.seasons)
        self.records = self.ladder.records
        #: By scope, the players with stored changes that this replay supersedes.
        self.rewound: dict[int, set[int]] = {scope_id: set() for scope_id in self.records}
        self._met: set[int] = set()
        #: The counted matches before `since` whose first verdicts are yet to be written.
        self._unstored_meetings: list[tuple[Moment, tuple[int, ...]]] = []
        self._has_verdicts = dict.fromkeys(self.records, self.is_from_nothing)  # by scope
        self._start()

    def _start(self) -> None:
        self.rewind(self.since)

    def rewind(self, since: Moment) -> None:
        """Take the records at `since` of all who have played since, unless they are known."""

        def verdicts() -> Iterator[PackedVerdict]:
            for verdict in stored.verdicts_since(self.records, since):
                self._has_verdicts[verdict.scope_id] = True
                yield verdict

        if self.is_from_nothing:
            return
        for scope_id, found in stored.records_before(verdicts()).items():
            records, rewound = self.records[scope_id], self.rewound[scope_id]
            for player_id, record in found.items():
                if record and player_id not in rewound:
                    records.setdefault(player_id, record)
            rewound.update(found)

    def rewind_any_who_moved(self, page: Page, frontier: Moment) -> None:
        """For a replay that does not hold the lock, since `meet` reads players' standings."""
        if self.is_from_nothing:
            return
        strangers = {player for match in page.matches for player in match.players} - self._met
        if any(
            record.last_played >= frontier
            for scope_id, known in self.rewound.items()
            if (unknown := strangers - known)
            for _, _, record in stored.records_now([scope_id], unknown)
        ):
            self.rewind(frontier)

    @property
    def is_from_nothing(self) -> bool:
        return self.since == BEGINNING

    def meet(self, player_ids: set[int]) -> None:
        """Have these players' records at hand."""
        newly_met = self._meet_starts(player_ids)
        if self.is_from_nothing or not newly_met:
            return
        for scope_id, player_id, record in stored.records_now(self.records, newly_met):
            if player_id not in self.rewound[scope_id]:
                self.records[scope_id][player_id] = record
        if self.setup.rulebook.pair_memory:
            meetings = stored.recent_meetings(self.setup, newly_met, self.since)
            meetings += [one for one in self._unstored_meetings if min(one[1]) in newly_met]
            for ended_at, players in sorted(meetings):
                self.ladder.meetings.admit(players, ended_at, limit=None)

    def _meet_starts(self, player_ids: set[int]) -> set[int]:
        """Returns those who are new to this replay."""
        newly_met = player_ids - self._met
        self._met |= newly_met
        if newly_met and self._has_starts:
            starts = {**stored.starts_of(self.setup.format_id, newly_met), **self._other_starts}
            self.ladder.starts |= {p: start for p in newly_met if (start := starts.get(p))}
        return newly_met

    def step(self, page: Page) -> Step:
        return Step(self.play(page.matches), self.stored_on(page))

    def stored_on(self, page: Page) -> Outcome:
        return {
            scope_id: stored.verdicts_on(page, scope_id) if has_verdicts else []
            for scope_id, has_verdicts in self._has_verdicts.items()
        }

    def starting_rating(self, player_id: int, at: Moment) -> int:
        return self.ladder.newcomer(player_id, self.setup.rulebook.at(at)).rating

    def play(self, matches: Sequence[Played]) -> Outcome:
        if self._has_starts or not self.is_from_nothing:
            self.meet({player for match in matches for player in match.players})
        outcome = self.ladder.play(matches)
        if matches:
            self.ladder.meetings.forget_before(
                matches[-1].ended_at - self.setup.rulebook.pair_memory
            )
        return outcome
