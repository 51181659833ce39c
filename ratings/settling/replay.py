"""The fold, resumed from the middle of the log with the help of what is stored."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ratings.engine.fold import Ladder, Outcome
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.records import Change, Played, Start, Verdict
from ratings.settling import stored
from ratings.settling.log import Page, Setup


class Step(NamedTuple):
    """Some matches in order, as they are rated now and as they were."""

    matches: list[Played]
    outcome: Outcome
    stored_verdicts: Mapping[int, Verdict]
    stored_changes: list[Change]  # by scope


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
        if not self.is_from_nothing:
            self._rewind()

    def _rewind(self) -> None:
        for scope_id, player_id, record in stored.records_before(self.records, self.since):
            self.rewound[scope_id].add(player_id)
            if record:
                self.records[scope_id][player_id] = record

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
            for ended_at, players in stored.recent_meetings(self.setup, newly_met, self.since):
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
        outcome = self.play(page.matches)
        scope_ids = sorted(s for s in self.records if self.is_from_nothing or self.rewound[s])
        old = list(chain.from_iterable(stored.changes_on(page, s) for s in scope_ids))
        return Step(page.matches, outcome, page.verdicts, old)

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
