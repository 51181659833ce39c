"""Adding a counted match to its players' records: change = K × (score − expected)."""

from collections.abc import Callable, Mapping, Sequence
from math import floor

from ratings.engine.eligibility import Ruling
from ratings.engine.moments import Moment
from ratings.engine.records import Change, Record
from ratings.engine.rounding import HALF, nearest, round_half_away
from ratings.engine.sides import Side
from ratings.engine.systems.base import Stake, System, totals_of
from ratings.engine.systems.elo import Elo
from ratings.engine.systems.glicko import as_stored
from ratings.engine.vocabulary import DREW, WON

#: Takes a match's end, players, their records and its ruling. Returns its combined rating, and
#: what it did to each player.
Scorer = Callable[[Moment, Sequence[int], Sequence[Record], Ruling], tuple[int, Sequence[Change]]]


def combined_rating(records: Sequence[Record], sides: Sequence[Side]) -> int:
    """The sum of the two strongest sides' mean ratings."""
    totals = totals_of(records, sides)
    means = [total / len(side.seats) for total, side in zip(totals, sides, strict=True)]
    return nearest(sum(sorted(means)[-2:]))


def scorer(system: System, opened: Moment, decay_of: Mapping[int, int]) -> Scorer:
    """The function that rates a match in the scope that `opened` at this moment.

    `decay_of` has the points that its players have just lost to decay, if any.
    It is a closure because local names are quick, and this is the inner loop of every replay."""
    lowest = system.rules.floor
    k_step = system.rules.k_step
    if is_elo := isinstance(system, Elo):
        k_after, changes_by_k = system.k_after, system.changes_by_k

    def score(
        at: Moment, players: Sequence[int], records: Sequence[Record], ruling: Ruling
    ) -> tuple[int, Sequence[Change]]:
        limit, outcomes = ruling.beginner_limit, ruling.outcomes
        is_frozen = limit is not None and records[limit[0]].rating > limit[1]
        if ruling.is_level_duel and is_elo and not is_frozen:
            # Whole-number gaps let K and the change be looked up.
            one, two = records
            first, second = players
            won, lost = outcomes
            a, b = one.rating, two.rating
            k = k_after[one.played] or k_step(one.played, a).k
            ours = tally(one, at, first, b, won, k, changes_by_k[k][won][b - a], None, False)
            k = k_after[two.played] or k_step(two.played, b).k
            theirs = tally(two, at, second, a, lost, k, changes_by_k[k][lost][a - b], None, False)
            return a + b, (ours, theirs)
        sides, shares, changes = ruling.sides, ruling.shares, []
        totals = totals_of(records, sides)
        stakes = system.stakes(records, sides, totals, at)
        if is_frozen:
            stakes = _frozen(stakes, system.variances(records, at))
        elif ruling.spared:
            stakes = relieved(stakes, ruling, system.rules.leaver_relief)
        keeps_expected = not (is_elo and ruling.is_level_duel)
        everyone = sum(totals)
        combined = combined_rating(records, sides) if sides[0].weights else None
        for index, side in enumerate(sides):
            size = len(side.seats)
            opposition = round_half_away(everyone - totals[index], len(players) - size)
            place = side.place if len(sides) > 2 else None
            last = (place, True) if is_frozen else (place,) if place else ()
            if place:
                for seat in side.seats:
                    records[seat].places += 1
                    records[seat].place_total += place
            for seat in side.seats:
                k, expected, deviation = stakes[seat]
                change = tally(
                    records[seat], at, players[seat], opposition, outcomes[seat],
                    k, nearest(k * (shares[seat] - expected)), deviation, is_frozen,
                )  # fmt: skip
                millionths = floor(expected * 1e6 + HALF) if keeps_expected else None
                changes.append(change + (deviation, millionths) + last)  # noqa: RUF005 (quicker)
        if combined is None:  # The sides are of one size, which allows a shorter sum.
            totals.sort()
            combined = round_half_away(totals[-1] + totals[-2], size)
        return combined, changes

    def tally(
        own: Record,
        at: Moment,
        player_id: int,
        opponent_rating: int,
        outcome: int,
        k: int,
        change: int,
        deviation: int | None,
        is_frozen: bool,
    ) -> Change:
        """Returns the fields that every change has."""
        before, streak = own.rating, own.streak
        previous: tuple | None = None
        if own.last_played >= opened:
            decay = decay_of.get(player_id, 0) if decay_of else 0
            previous = decay, own.change, own.last_played, own.peak, streak, own.best_streak
            if own.deviation is not None:
                previous += (own.deviation,)
        after = before + change
        if after < lowest and not is_frozen:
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
        return (
            player_id, own.played, opponent_rating, outcome, k, before, after,
            own.peak, streak, own.best_streak, previous,
        )  # fmt: skip

    return score


def relieved(stakes: Sequence[Stake], ruling: Ruling, relief: float) -> list[Stake]:
    """Those whom a teammate left get a smaller K, but only where they would lose points."""
    after = list(stakes)
    for seat in ruling.spared:
        k, expected, deviation = stakes[seat]
        if ruling.shares[seat] < expected:
            after[seat] = nearest(k * (1 - relief)), expected, deviation
    return after


def _frozen(stakes: Sequence[Stake], variances: Sequence[float]) -> list[Stake]:
    """Under a beginner limit nobody moves, and nothing is learnt."""
    return [
        (0, expected, deviation and as_stored(variance))
        for (_, expected, deviation), variance in zip(stakes, variances, strict=True)
    ]
