"""The fold: matches in, verdicts and rating changes out.

Every rating comes from here, whether for a live result, an import, a correction, a preview or
a check. A `Ladder` may start from nothing or from records restored for some moment.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ratings.engine.decay import decayed
from ratings.engine.eligibility import Conditions, Meetings, Reason, Ruling, rule_on
from ratings.engine.elo import carried_rating, rating_change
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.records import Change, Period, Played, Record, Verdict
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.engine.vocabulary import DREW, WON

_SELF_PLAY, _TOO_SHORT, _FARMING = map(int, (Reason.SELF_PLAY, Reason.TOO_SHORT, Reason.FARMING))

Exchange = Callable[[Played, Record, Record, int, int | None], None]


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

        for match in matches:
            match_id, ended_at, duration, players, conditions = match
            if ended_at >= stretch_ends:
                rules, season_id, stretch_ends = self._stretch_from(ended_at)
                start_rating, min_duration = rules.start_rating, rules.min_duration
                ruling_on = _rulings(rules)
                exchange = _exchange(rules, self.all_time_id, changes)
                if season_id is not None:
                    season_exchange = _exchange(rules, season_id, changes)

            reasons, half_points, beginner_limit = ruling_on(conditions)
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
            if season_id is not None:
                # The season goes first, since a player enters it from their all-time record.
                season_exchange(
                    match,
                    self._season_record(season_id, first_id, first, ended_at, rules),
                    self._season_record(season_id, second_id, second, ended_at, rules),
                    half_points,
                    beginner_limit,
                )
            exchange(match, first, second, half_points, beginner_limit)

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
                rating=carried_rating(all_time.rating, rules.start_rating, rules.season_carry),
                played=all_time.played if rules.season_carry == 1 else 0,
            )
        elif self.rulebook.has_decay:
            record.rating = decayed(self.rulebook, record.rating, record.last_played, moment)
        return record


def _rulings(rules: Rules) -> Callable[[Conditions], Ruling]:
    return lru_cache(maxsize=4096)(lambda conditions: rule_on(conditions, rules))


def _exchange(rules: Rules, scope_id: int, changes: list[Change]) -> Exchange:
    """A function that plays one counted match between two records of a scope."""
    divisor, floor = rules.divisor, rules.floor
    k_for = cache(lambda played, rating: rules.k_step(played, rating).k)
    # Past the schedule's last threshold all counts are alike, which keeps that cache small.
    veteran = max(step.under_matches or 0 for step in rules.k_schedule)

    def exchange(
        match: Played, first: Record, second: Record, half_points: int, beginner_limit: int | None
    ) -> None:
        match_id, ended_at, _, (first_id, second_id), _ = match
        frozen = (
            beginner_limit is not None
            and (first if half_points == WON else second).rating > beginner_limit
        )
        for own, player_id, opponent_id, opponent_rating, scored in (
            (first, first_id, second_id, second.rating, half_points),
            (second, second_id, first_id, first.rating, WON - half_points),
        ):
            before, played, streak = own.rating, own.played, own.streak
            if frozen:
                k, after = 0, before
            else:
                k = k_for(played if played < veteran else veteran, before)
                after = before + rating_change(k, scored, opponent_rating - before, divisor)
                if after < floor:
                    after = floor

            if scored == WON:
                own.wins += 1
                streak = streak + 1 if streak > 0 else 1
                if streak > own.best_streak:
                    own.best_streak = streak
            elif scored == DREW:
                own.draws += 1
                streak = 0
            else:
                own.losses += 1
                streak = streak - 1 if streak < 0 else -1
            if after > own.peak:
                own.peak = after
            own.rating = after
            own.change = after - before
            own.played = played = played + 1
            own.streak = streak
            own.last_played = ended_at
            own.opponent_total += opponent_rating

            changes.append(
                (
                    scope_id,
                    ended_at,
                    match_id,
                    player_id,
                    played,
                    opponent_id,
                    opponent_rating,
                    scored,
                    k,
                    before,
                    after,
                    own.peak,
                    streak,
                    own.best_streak,
                )
            )

    return exchange
