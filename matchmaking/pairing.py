"""Who plays whom: a pure function of one queue at one moment.

1. Overdue tickets, the oldest first, take the closest opponent present.
2. The rest are sorted by rating, and dynamic programming finds the best set of pairs among near
   neighbours. A pair is worth more the closer its ratings and the longer its two have waited.
3. Whoever is left looks further along the line, past those they could not play.

So no two tickets that could play each other are left waiting, and the cost is that of the sort.
"""

from collections.abc import Collection, Iterable
from math import inf
from operator import attrgetter
from typing import NamedTuple, TypeAlias

# Both in points of rating gap: what making a pair is worth, and what each second waited adds.
_WORTH_OF_A_PAIR = 30
_WORTH_OF_A_SECOND = 10


class Policy(NamedTuple):
    base_tolerance: int
    tolerance_per_second: int
    overdue_seconds: int
    rematch_seconds: int

    def tolerance(self, waited_seconds: float) -> int:
        return self.base_tolerance + int(self.tolerance_per_second * waited_seconds)


class Seeker(NamedTuple):
    """A waiting ticket. A queue holds one for each player."""

    player: int
    rating: int
    waited_seconds: float
    last_opponent: int | None = None
    avoid: Collection[int] = ()


Pair: TypeAlias = tuple[Seeker, Seeker]


def pair_up(seekers: Iterable[Seeker], policy: Policy) -> list[Pair]:
    line = sorted(seekers, key=attrgetter("rating"))
    overdue, line = _closest_for_each(line, policy, from_seconds=policy.overdue_seconds)
    neighbours, line = _best_among_neighbours(line, policy)
    distant, _ = _closest_for_each(line, policy, from_seconds=0)
    return overdue + neighbours + distant


def _can_play(one: Seeker, other: Seeker, policy: Policy) -> bool:
    player, rating, waited, last_opponent, avoid = one
    other_player, other_rating, other_waited, other_last_opponent, other_avoid = other
    if other_player in avoid or player in other_avoid:
        return False
    shorter, longer = (waited, other_waited) if waited < other_waited else (other_waited, waited)
    is_rematch = last_opponent == other_player or other_last_opponent == player
    if is_rematch and shorter < policy.rematch_seconds:
        return False
    gap = abs(rating - other_rating)
    return (
        gap <= policy.base_tolerance
        or gap <= policy.tolerance(shorter)
        or longer >= policy.overdue_seconds
    )


def _best_among_neighbours(line: list[Seeker], policy: Policy) -> tuple[list[Pair], list[Seeker]]:
    """The pairs of most worth, each of neighbours or with one ticket between; and the rest."""
    ratings = [seeker.rating for seeker in line]
    worth = [_WORTH_OF_A_PAIR / 2 + _WORTH_OF_A_SECOND * seeker.waited_seconds for seeker in line]
    # best[n] is the most that the first n tickets can be worth. reach[n] is how far back the
    # last of them then finds its opponent, or 0 if it has none.
    best, reach = [0.0], [0]
    for high, seeker in enumerate(line):
        most, chosen = best[high], 0
        own = worth[high] - ratings[high]
        for low in (high - 1, high - 2):
            if low >= 0:
                total = best[low] + worth[low] + ratings[low] + own
                if total > most and _can_play(line[low], seeker, policy):
                    most, chosen = total, high - low
        best.append(most)
        reach.append(chosen)

    pairs, rest = [], []
    high = len(line) - 1
    while high >= 0:
        low = high - reach[high + 1]
        if low == high:
            rest.append(line[high])
        else:
            pairs.append((line[low], line[high]))
            rest += line[low + 1 : high]
        high = low - 1
    return pairs, rest[::-1]


def _closest_for_each(
    line: list[Seeker], policy: Policy, from_seconds: float
) -> tuple[list[Pair], list[Seeker]]:
    """Those who waited `from_seconds` choose, the oldest first. Returns the pairs and the rest."""
    waits = [seeker.waited_seconds for seeker in line]
    choosers = [place for place, waited in enumerate(waits) if waited >= from_seconds]
    if not choosers:
        return [], line
    # A linked list of the free tickets. One endless rating, at index -1 or `end`, stops both ways.
    end = len(line)
    ratings = [*(seeker.rating for seeker in line), inf]
    below, above = list(range(-1, end)), list(range(1, end + 2))
    is_free = [True] * end
    pairs = []
    for place in sorted(choosers, key=waits.__getitem__, reverse=True):
        if not is_free[place]:
            continue
        seeker, rating, waited = line[place], ratings[place], waits[place]
        widest = inf if waited >= policy.overdue_seconds else policy.tolerance(waited) + 1
        low, high = below[place], above[place]
        while True:
            gap_below, gap_above = abs(rating - ratings[low]), ratings[high] - rating
            if gap_below < gap_above:
                gap, other, low = gap_below, low, below[low]
            else:
                gap, other, high = gap_above, high, above[high]
            if gap >= widest:
                break
            if _can_play(seeker, line[other], policy):
                pairs.append((seeker, line[other]))
                for taken in (place, other):
                    is_free[taken] = False
                    above[below[taken]], below[above[taken]] = above[taken], below[taken]
                break
    return pairs, [seeker for seeker, free in zip(line, is_free, strict=True) if free]
