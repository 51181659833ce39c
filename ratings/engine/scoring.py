"""Adding a counted match to its players' records: change = K × (score − expected)."""

from collections.abc import Callable, Sequence
from math import floor

from ratings.engine.eligibility import Ruling
from ratings.engine.moments import Moment
from ratings.engine.records import Change, Record
from ratings.engine.rounding import HALF, nearest, round_half_away
from ratings.engine.sides import Side
from ratings.engine.systems.base import Stake, System, strengths_of, totals_of
from ratings.engine.systems.elo import Elo
from ratings.engine.systems.glicko import as_stored
from ratings.engine.vocabulary import DREW, WON

#: Takes a match's ID, end, players, their records and its ruling. Returns its combined rating.
Scorer = Callable[[int, Moment, Sequence[int], Sequence[Record], Ruling], int]


def combined_rating(records: Sequence[Record], sides: Sequence[Side]) -> int:
    """The sum of the two strongest sides' mean ratings."""
    means = strengths_of(totals_of(records, sides), sides, advantage=0)
    return nearest(sum(sorted(means)[-2:]))


def scorer(system: System, scope_id: int, changes: list[Change]) -> Scorer:
    """The function that rates a match in one scope, and appends what it did to `changes`.

    It is a closure because local names are quick, and this is the inner loop of every replay."""
    lowest, keep = system.rules.floor, changes.append
    k_step = system.rules.k_step
    if is_elo := isinstance(system, Elo):
        k_after, changes_by_k = system.k_after, system.changes_by_k

    def score(
        match_id: int, at: Moment, players: Sequence[int], records: Sequence[Record], ruling: Ruling
    ) -> int:
        limit, outcomes = ruling.beginner_limit, ruling.outcomes
        is_frozen = limit is not None and records[limit[0]].rating > limit[1]
        if ruling.is_level_duel and is_elo and not is_frozen:
            # Whole-number gaps let K and the change be looked up.
            one, two = records
            first, second = players
            won, lost = outcomes
            a, b = one.rating, two.rating
            k = k_after[one.played] or k_step(one.played, a).k
            change = changes_by_k[k][won][b - a]
            tally(one, match_id, at, first, second, b, won, k, change, None, None, None)
            k = k_after[two.played] or k_step(two.played, b).k
            change = changes_by_k[k][lost][a - b]
            tally(two, match_id, at, second, first, a, lost, k, change, None, None, None)
            return a + b
        sides, shares, is_duel = ruling.sides, ruling.shares, len(players) == 2
        totals = totals_of(records, sides)
        stakes = system.stakes(records, sides, totals, at)
        if is_frozen:
            stakes = _frozen(stakes, system.variances(records, at))
        keeps_expected = not (is_elo and ruling.is_level_duel)
        everyone, size = sum(totals), len(sides[0].seats)
        for index, side in enumerate(sides):
            opposition = round_half_away(everyone - totals[index], len(players) - size)
            place = side.place if len(sides) > 2 else None
            for seat in side.seats:
                k, expected, deviation = stakes[seat]
                tally(
                    records[seat], match_id, at, players[seat],
                    players[1 - seat] if is_duel else None, opposition, outcomes[seat],
                    k, nearest(k * (shares[seat] - expected)), deviation,
                    floor(expected * 1e6 + HALF) if keeps_expected else None, place,
                )  # fmt: skip
        # `combined_rating`, where the sides are known to be of one size.
        totals.sort()
        return round_half_away(totals[-1] + totals[-2], size)

    def tally(
        own: Record,
        match_id: int,
        at: Moment,
        player_id: int,
        opponent_id: int | None,
        opponent_rating: int,
        outcome: int,
        k: int,
        change: int,
        deviation: int | None,
        expected: int | None,
        place: int | None,
    ) -> None:
        before, streak = own.rating, own.streak
        after = before + change
        if after < lowest and k:
            after = lowest
        if outcome == WON:
            own.wins += 1
            streak = streak + 1 if streak > 0 else 1
            if streak > own.best_streak:
                own.best_streak = streak
        elif outcome == DREW:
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
        own.last_played = at
        own.opponent_total += opponent_rating
        own.deviation = deviation
        keep(
            (
                scope_id, at, match_id, player_id, own.played, opponent_id, opponent_rating,
                outcome, k, before, after, own.peak, streak, own.best_streak,
                deviation, expected, place,
            )
        )  # fmt: skip

    return score


def _frozen(stakes: Sequence[Stake], variances: Sequence[float]) -> list[Stake]:
    """Under a beginner limit nobody moves, and nothing is learnt."""
    return [
        (0, expected, deviation and as_stored(variance))
        for (_, expected, deviation), variance in zip(stakes, variances, strict=True)
    ]
