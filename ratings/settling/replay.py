"""The fold, resumed from the middle of the log with the help of what is stored."""

from collections.abc import Sequence

from ratings.engine.fold import Ladder, Outcome
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.records import Played
from ratings.settling import stored
from ratings.settling.log import Setup


class Replay:
    """Plays matches from `since` on, fetching each player's earlier record on first need.

    Its cost depends on the matches after `since`, and never on those before.
    """

    def __init__(self, setup: Setup, since: Moment) -> None:
        self.setup = setup
        self.since = since
        self.seasons = [season for season in setup.seasons if season.ends >= since]
        self.ladder = Ladder(setup.rulebook, setup.all_time_id, self.seasons)
        self.records = self.ladder.records
        #: By scope, the players with stored changes that this replay supersedes.
        self.rewound: dict[int, set[int]] = {scope_id: set() for scope_id in self.records}
        self._met: set[int] = set()
        if not self.is_from_nothing:
            for scope_id, player_id, record in stored.records_before(self.records, since):
                self.rewound[scope_id].add(player_id)
                if record:
                    self.records[scope_id][player_id] = record

    @property
    def is_from_nothing(self) -> bool:
        return self.since == BEGINNING

    def meet(self, player_ids: set[int]) -> None:
        """Have these players' records at hand."""
        if not self.is_from_nothing and (newly_met := player_ids - self._met):
            self._met |= newly_met
            for scope_id, player_id, record in stored.records_now(self.records, newly_met):
                if player_id not in self.rewound[scope_id]:
                    self.records[scope_id][player_id] = record
            if self.setup.rulebook.pair_memory:
                for ended_at, players in stored.recent_meetings(self.setup, newly_met, self.since):
                    self.ladder.meetings.admit(players, ended_at, limit=None)

    def play(self, matches: Sequence[Played]) -> Outcome:
        self.meet({player for match in matches for player in match.players})
        outcome = self.ladder.play(matches)
        if matches:
            self.ladder.meetings.forget_before(
                matches[-1].ended_at - self.setup.rulebook.pair_memory
            )
        return outcome
