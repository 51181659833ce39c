"""The fold: matches in, verdicts with their rating changes out.

Every rating comes from here, whether for a live result, an import, a correction, a preview or
a check. A `Ladder` may start from nothing or from records restored for some moment.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from ratings.engine.decay import decayed
from ratings.engine.eligibility import Conditions, Meetings, Reason, Ruling, rule_on
from ratings.engine.memo import Memo
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.records import Period, Played, Record, Start, Verdict
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.engine.scoring import combined_rating, scorer
from ratings.engine.systems import system_of
from ratings.engine.systems.base import System

_SELF_PLAY, _TOO_SHORT, _FARMING = map(int, (Reason.SELF_PLAY, Reason.TOO_SHORT, Reason.FARMING))

#: Shown each counted match just before it is rated, with the all-time records by seat.
Observer = Callable[[System, Sequence[Record], Ruling, Moment], None]

#: By scope, a verdict for each match in it, in order.
Outcome: TypeAlias = dict[int, list[Verdict]]


class Ladder:
    """One format's records, in all its scopes, as its matches are played through in order."""

    def __init__(self, rulebook: Rulebook, all_time_id: int, seasons: Sequence[Period]) -> None:
        self.rulebook = rulebook
        self.all_time_id = all_time_id
        self.seasons = seasons
        scope_ids = [all_time_id, *(season.scope_id for season in seasons)]
        self.records: dict[int, dict[int, Record]] = {scope_id: {} for scope_id in scope_ids}
        self.meetings = Meetings()
        #: Starting ratings, by player.
        self.starts: dict[int, Start] = {}
        self.observer: Observer | None = None
        self._decay_of: dict[int, int] = {}  # by player, just before the match being played

    def play(self, matches: Iterable[Played]) -> Outcome:
        """Rate matches that are in order, and follow those already played."""
        outcome: Outcome = {scope_id: [] for scope_id in self.records}
        all_time_id = self.all_time_id
        all_time, keep = self.records[all_time_id], outcome[all_time_id].append
        pair_memory, observer, stretch_ends = self.rulebook.pair_memory, self.observer, BEGINNING
        for match_id, at, duration, players, conditions in matches:
            # A match is judged by the rules in force when it ended.
            if at >= stretch_ends:
                rules, season, stretch_ends = self._stretch_from(at)
                system, rulings = system_of(rules), _Rulings(rules)
                min_duration = rules.min_duration
                score_all_time = scorer(system, BEGINNING + 1, {})
                if season:
                    season_id, keep_in_season = season.scope_id, outcome[season.scope_id].append
                    score_season = scorer(system, season.starts, self._decay_of)

            # It counts in all scopes or in none, and gets every reason that applies.
            ruling = rulings.by_id.get(id(conditions)) or rulings.add(conditions)
            reasons = ruling.reasons
            if (
                players[0] == players[-1]
                if ruling.is_level_duel
                else len({*players}) < len(players)
            ):
                reasons |= _SELF_PLAY
            if min_duration and duration is not None and duration < min_duration:
                reasons |= _TOO_SHORT
            if pair_memory and not reasons:
                reasons = 0 if self.meetings.admit(players, at, rules.pair_limit) else _FARMING

            # An excluded match changes no rating, count or statistic.
            if reasons:
                records = [all_time.get(p) or self.newcomer(p, rules) for p in players]
                combined = combined_rating(records, ruling.sides)
                keep((all_time_id, at, match_id, reasons, combined, ()))
                if season:
                    keep_in_season((season_id, at, match_id, reasons, combined, ()))
                continue

            records = []
            for player in players:
                records.append(
                    all_time.get(player)
                    or all_time.setdefault(player, self.newcomer(player, rules))
                )
            if observer:
                observer(system, records, ruling, at)

            # The season's records come first, since a player enters it from their all-time one.
            if season:
                in_season = self._season_records(season_id, players, at, rules)
            combined, changes = score_all_time(at, players, records, ruling)
            keep((all_time_id, at, match_id, 0, combined, changes))
            if season:
                _, changes = score_season(at, players, in_season, ruling)
                keep_in_season((season_id, at, match_id, 0, combined, changes))
        return outcome

    def newcomer(self, player_id: int, rules: Rules) -> Record:
        """The all-time record of a player who has no counted match."""
        if start := self.starts.get(player_id):
            return Record(start.rating, deviation=start.deviation)
        return Record(rules.start_rating)

    def _stretch_from(self, moment: Moment) -> tuple[Rules, Period | None, Moment]:
        """The rules and the season at `moment`, and the next moment at which either changes."""
        era = self.rulebook.era_at(moment)
        season = next((s for s in self.seasons if s.starts <= moment < s.ends), None)
        edges = (edge for s in self.seasons for edge in (s.starts, s.ends) if edge > moment)
        return era.rules, season, min([era.ends, *edges])

    def _season_records(
        self, season_id: int, players: Iterable[int], at: Moment, rules: Rules
    ) -> list[Record]:
        """The records from which players start a match of the season."""
        season, records = self.records[season_id], []
        self._decay_of.clear()
        for player in players:
            record = season.get(player)
            if record is None:
                record = season[player] = _entering(self.records[self.all_time_id][player], rules)
            elif self.rulebook.has_decay:
                rating = decayed(self.rulebook, record.rating, record.last_played, at)
                self._decay_of[player], record.rating = record.rating - rating, rating
            records.append(record)
        return records


def _entering(all_time: Record, rules: Rules) -> Record:
    if rules.season_carry < 1:
        return Record(rules.carried(all_time.rating))
    return Record(
        all_time.rating,
        all_time.played,
        last_played=all_time.last_played,
        deviation=all_time.deviation,
    )


class _Rulings:
    """One ruling for each set of conditions, under these rules."""

    def __init__(self, rules: Rules) -> None:
        self._by_value = Memo[Conditions, Ruling](lambda conditions: rule_on(conditions, rules))
        self._alive: list[Conditions] = []  # so that no other object takes one of their IDs
        #: Matches mostly share their conditions, and hashing those means hashing every seat.
        self.by_id: dict[int, Ruling] = {}

    def add(self, conditions: Conditions) -> Ruling:
        self._alive.append(conditions)
        ruling = self.by_id[id(conditions)] = self._by_value[conditions]
        return ruling
