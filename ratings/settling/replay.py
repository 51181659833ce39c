"""The fold, resumed from the middle of the log with the help of what is stored."""

from collections.abc import Collection, Sequence

from ratings import db
from ratings.engine.fold import Ladder, Outcome
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.records import Played, Record
from ratings.engine.vocabulary import DREW, LOST, WON
from ratings.settling.log import Setup

#: The columns of a standing that make a `Record`, in its order.
RECORD_COLUMNS = (
    "undecayed_rating, played, change, last_played_at, peak, streak, best_streak, "
    "wins, losses, draws, opponent_total"
)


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
            self._rewind()

    @property
    def is_from_nothing(self) -> bool:
        return self.since == BEGINNING

    def meet(self, player_ids: set[int]) -> None:
        """Have these players' records at hand."""
        if not self.is_from_nothing and (newly_met := player_ids - self._met):
            self._met |= newly_met
            self._fetch_records(newly_met)
            self._fetch_meetings(newly_met)

    def play(self, matches: Sequence[Played]) -> Outcome:
        self.meet({player for match in matches for player in match[3]})
        outcome = self.ladder.play(matches)
        if matches:
            self.ladder.meetings.forget_before(matches[-1][1] - self.setup.rulebook.pair_memory)
        return outcome

    def _rewind(self) -> None:
        """Restore everyone who has played since: their standing, less those later matches."""
        rows = db.query(
            f"""SELECT later.scope_id, later.player_id,
                       c.rating_after, c.played, c.rating_after - c.rating_before, c.ended_at,
                       c.peak, c.streak, c.best_streak,
                       s.wins - later.wins, s.losses - later.losses, s.draws - later.draws,
                       s.opponent_total - later.opponent_total
                FROM (SELECT scope_id, player_id + 0 AS player_id, MIN(played) AS first_played,
                             COUNT(*) FILTER (WHERE half_points = {WON}) AS wins,
                             COUNT(*) FILTER (WHERE half_points = {LOST}) AS losses,
                             COUNT(*) FILTER (WHERE half_points = {DREW}) AS draws,
                             SUM(opponent_rating) AS opponent_total
                      FROM ratings_ratingchange
                      WHERE scope_id IN ({self._scope_ids}) AND ended_at >= %s
                      GROUP BY scope_id, player_id + 0) later
                LEFT JOIN ratings_ratingchange c ON c.scope_id = later.scope_id
                     AND c.player_id = later.player_id AND c.played = later.first_played - 1
                LEFT JOIN ratings_standing s ON s.scope_id = c.scope_id
                     AND s.player_id = c.player_id""",
            # `+ 0` keeps the planner from walking every change in player order to save a sort.
            self.since,
        )
        for scope_id, player_id, *record in rows:
            self.rewound[scope_id].add(player_id)
            if record[-1] is not None:
                self.records[scope_id][player_id] = Record(*record)

    def _fetch_records(self, player_ids: Collection[int]) -> None:
        rows = db.query(
            f"""SELECT scope_id, player_id, {RECORD_COLUMNS} FROM ratings_standing
                WHERE scope_id IN ({self._scope_ids}) AND player_id {db.IN_NUMBERS}""",
            db.listed(player_ids),
        )
        for scope_id, player_id, *record in rows:
            if player_id not in self.rewound[scope_id]:
                self.records[scope_id][player_id] = Record(*record)

    def _fetch_meetings(self, player_ids: Collection[int]) -> None:
        """Recall recent counted matches. A pair is recalled once, with its lower ID."""
        if not (memory := self.setup.rulebook.pair_memory):
            return
        rows = db.query(
            f"""SELECT p.ended_at, p.player_id, c.opponent_id
                FROM ratings_participant p CROSS JOIN ratings_ratingchange c
                WHERE p.player_id {db.IN_NUMBERS} AND p.format_id = %s
                  AND p.ended_at > %s AND p.ended_at < %s
                  AND c.scope_id = %s AND c.ended_at = p.ended_at AND c.match_id = p.match_id
                  AND c.player_id = p.player_id AND c.opponent_id > p.player_id""",
            db.listed(player_ids),
            self.setup.format_id,
            self.since - memory,
            self.since,
            self.setup.all_time_id,
        )
        for ended_at, *pair in sorted(rows):
            self.ladder.meetings.admit(tuple(pair), ended_at, limit=None)

    @property
    def _scope_ids(self) -> str:
        return ", ".join(map(str, self.records))
