"""The fold: matches in, verdicts and rating changes out.

Every rating comes from here, whether for a live result, an import, a correction, a preview or
a check. A `Ladder` may start from nothing or from records restored for some moment.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ratings.engine.decay import decayed
from ratings.engine.eligibility import Conditions, Meetings, Reason, Ruling, rule_on
from ratings.engine.memo import Memo
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.records import Change, Period, Played, Record, Verdict
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.engine.systems.elo import Elo
from ratings.engine.vocabulary import DREW, WON

_SELF_PLAY, _TOO_SHORT, _FARMING = map(int, (Reason.SELF_PLAY, Reason.TOO_SHORT, Reason.FARMING))

Scorer = Callable[[Record, int, int, int, int, bool, int, Moment], None]


class Outcome(NamedTuple):
    verdicts: list[Verdict]
    changes: list[Change]


class Ladder:
    """One format's records, in all its scopes, as its matches are played through in order."""

    def __init__(self, rulebook: Rulebook, all_time_id: int, seasons: Sequence[Period]) -> None:
        self.rulebook = rulebook
        self.all_time_id = all_time_id
        self.seasons = seasons
        scope_ids = [all_time_id, *(season.scope_id for season in seasons)]
        self.records: dict[int, dict[int, Record]] = {scope_id: {} for scope_id in scope_ids}
        self.meetings = Meetings()

    def play(self, matches: Iterable[Played]) -> Outcome:
        """Rate matches that are in order, and follow those already played."""
        verdicts: list[Verdict] = []
        changes: list[Change] = []
        all_time = self.records[self.all_time_id]
        watch_pairs = self.rulebook.pair_memory > 0
        stretch_ends = BEGINNING

        for match_id, ended_at, duration, players, conditions in matches:
            if ended_at >= stretch_ends:
                rules, season_id, stretch_ends = self._stretch_from(ended_at)
                start_rating, min_duration = rules.start_rating, rules.min_duration
                rulings = _rulings(rules)
                scopes = [s for s in (season_id, self.all_time_id) if s is not None]
                scorers = [(scope_id, _scorer(rules, scope_id, changes)) for scope_id in scopes]

            reasons, half_points, beginner_limit = rulings[conditions]
            if len(players) == 2 and players[0] == players[1]:
                reasons |= _SELF_PLAY
            if min_duration and duration is not None and duration < min_duration:
                reasons |= _TOO_SHORT
            if (
                watch_pairs
                and not reasons
                and not self.meetings.admit(players, ended_at, rules.pair_limit)
            ):
                reasons = _FARMING
            if reasons:
                ratings = [all_time[p].rating if p in all_time else start_rating for p in players]
                verdicts.append((match_id, reasons, sum(sorted(ratings)[-2:]), season_id))
                continue

            first_id, second_id = players
            first = all_time.get(first_id) or all_time.setdefault(first_id, Record(start_rating))
            second = all_time.get(second_id) or all_time.setdefault(second_id, Record(start_rating))
            verdicts.append((match_id, 0, first.rating + second.rating, season_id))
            # The season goes first, since a player enters it from their all-time record.
            for scope_id, score in scorers:
                one, two = first, second
                if scope_id == season_id:
                    one = self._season_record(scope_id, first_id, first, ended_at, rules)
                    two = self._season_record(scope_id, second_id, second, ended_at, rules)
                frozen = (
                    beginner_limit is not None
                    and (one if half_points == WON else two).rating > beginner_limit
                )
                rating, conceded = one.rating, WON - half_points
                score(one, first_id, second_id, two.rating, half_points, frozen, match_id, ended_at)
                score(two, second_id, first_id, rating, conceded, frozen, match_id, ended_at)

        return Outcome(verdicts, changes)

    def _stretch_from(self, moment: Moment) -> tuple[Rules, int | None, Moment]:
        """The rules and the season at `moment`, and the next moment at which either changes."""
        era = self.rulebook.era_at(moment)
        season_id = next((s.scope_id for s in self.seasons if s.starts <= moment < s.ends), None)
        edges = (edge for s in self.seasons for edge in (s.starts, s.ends) if edge > moment)
        return era.rules, season_id, min([era.ends, *edges])

    def _season_record(
        self, season_id: int, player_id: int, all_time: Record, moment: Moment, rules: Rules
    ) -> Record:
        """The record from which a player starts a match of the season."""
        record = self.records[season_id].get(player_id)
        if record is None:
            record = self.records[season_id][player_id] = Record(
                rating=rules.carried(all_time.rating),
                played=all_time.played if rules.season_carry == 1 else 0,
            )
        elif self.rulebook.has_decay:
            record.rating = decayed(self.rulebook, record.rating, record.last_played, moment)
        return record


def _rulings(rules: Rules) -> Memo[Conditions, Ruling]:
    return Memo(lambda conditions: rule_on(conditions, rules))


def _scorer(rules: Rules, scope_id: int, changes: list[Change]) -> Scorer:
    """A function that adds one side of a counted match to that player's record in a scope."""
    floor, keep = rules.floor, changes.append
    duel = Elo(rules).duel

    def score(
        own: Record,
        player_id: int,
        opponent_id: int,
        opponent_rating: int,
        half_points: int,
        frozen: bool,
        match_id: int,
        ended_at: Moment,
    ) -> None:
        before = own.rating
        k, change = (0, 0) if frozen else duel(own, opponent_rating, half_points)
        after = before + change
        if after < floor and not frozen:
            after = floor
        streak = own.streak
        if half_points == WON:
            own.wins += 1
            streak = streak + 1 if streak > 0 else 1
            if streak > own.best_streak:
                own.best_streak = streak
        elif half_points == DREW:
            own.draws += 1
            streak = 0
        else:
            own.losses += 1
            streak = streak - 1 if streak < 0 else -1
        if after > own.peak:
            own.peak = after
        own.rating = after
        own.change = after - before
        own.played += 1
        own.streak = streak
        own.last_played = ended_at
        own.opponent_total += opponent_rating

        keep(
            (
                scope_id,
                ended_at,
                match_id,
                player_id,
                own.played,
                opponent_id,
                opponent_rating,
                half_points,
                k,
                before,
                after,
                own.peak,
                streak,
                own.best_streak,
            )
        )

    return score
