"""Who plays whom: a pure function of one queue at one moment.

1. Overdue tickets, the oldest first, take the closest opponent present.
2. The rest are sorted by rating, and dynamic programming finds the best set of pairs among near
   neighbours. A pair is worth more the closer its ratings and the longer its two have waited.
3. Whoever is left looks further along the line, past those they could not play.

So no two tickets that could play each other are left waiting, and the cost is that of the sort.
"""

from array import array
from collections.abc import Collection, Sequence
from math import inf
from typing import NamedTuple

from matchmaking.queue.regions import ANYWHERE

# Both in points of rating gap: what making a pair is worth, and what each second waited adds.
_WORTH_OF_A_PAIR = 50
_WORTH_OF_A_SECOND = 2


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
    regions: int = ANYWHERE


def pair_up(seekers: Sequence[Seeker], policy: Policy) -> list[tuple[int, int]]:
    """The pairs, as indexes into `seekers`."""
    queue = _Queue(seekers, policy)
    line: Sequence[int] = [ticket for ticket, near in enumerate(queue.regions) if near]
    line = queue.pair_with_closest(line, from_seconds=policy.overdue_seconds)
    line = queue.pair_neighbours(line)
    queue.pair_with_closest(line, from_seconds=0)
    return queue.pairs


class _Queue:
    """Tickets numbered in order of rating. Each step takes a line of them, and returns the rest."""

    def __init__(self, seekers: Sequence[Seeker], policy: Policy) -> None:
        self.policy = policy
        self.pairs: list[tuple[int, int]] = []
        ratings = [seeker.rating for seeker in seekers]
        self.indexes = array("i", sorted(range(len(seekers)), key=ratings.__getitem__))
        self.ratings = self._packed("i", ratings)
        self.waits = self._packed("d", [seeker.waited_seconds for seeker in seekers])
        self.players = self._packed("q", [seeker.player for seeker in seekers])
        self.last_opponents = self._packed("q", [seeker.last_opponent or -1 for seeker in seekers])
        regions = [seeker.regions for seeker in seekers]
        self.regions = list(map(regions.__getitem__, self.indexes))
        self.avoids = {seeker.player: seeker.avoid for seeker in seekers if seeker.avoid}

    def _packed(self, typecode: str, values: list) -> array:
        """The values in order of rating, packed so that a long queue causes few cache misses."""
        return array(typecode, map(array(typecode, values).__getitem__, self.indexes))

    def _pair(self, one: int, other: int) -> None:
        self.pairs.append((self.indexes[one], self.indexes[other]))

    def _can_play(self, one: int, other: int) -> bool:
        if not self.regions[one] & self.regions[other]:
            return False
        policy, avoids = self.policy, self.avoids
        player, opponent = self.players[one], self.players[other]
        if opponent in avoids.get(player, ()) or player in avoids.get(opponent, ()):
            return False
        shorter, longer = self.waits[one], self.waits[other]
        if shorter > longer:
            shorter, longer = longer, shorter
        if shorter < policy.rematch_seconds and (
            self.last_opponents[one] == opponent or self.last_opponents[other] == player
        ):
            return False
        gap = abs(self.ratings[one] - self.ratings[other])
        return gap <= policy.tolerance(shorter) or longer >= policy.overdue_seconds

    def pair_neighbours(self, line: Sequence[int]) -> Sequence[int]:
        """Make the set of pairs of most worth, each of neighbours or with one ticket between."""
        ratings = [self.ratings[ticket] for ticket in line]
        worth = [_WORTH_OF_A_PAIR / 2 + _WORTH_OF_A_SECOND * self.waits[ticket] for ticket in line]
        # best[n] is the most that the first n tickets can be worth. reach[n] is how far back the
        # last of them then finds its opponent, or 0 if it has none.
        best, reach = array("d", [0]), [0]
        for high, ticket in enumerate(line):
            most, chosen = best[high], 0
            for low in (high - 1, high - 2):
                if low >= 0:
                    total = best[low] + worth[low] + worth[high] - (ratings[high] - ratings[low])
                    if total > most and self._can_play(line[low], ticket):
                        most, chosen = total, high - low
            best.append(most)
            reach.append(chosen)

        rest: list[int] = []
        high = len(line) - 1
        while high >= 0:
            low = high - reach[high + 1]
            if low == high:
                rest.append(line[high])
            else:
                self._pair(line[low], line[high])
                rest += line[low + 1 : high]
            high = low - 1
        return rest[::-1]

    def pair_with_closest(self, line: Sequence[int], from_seconds: float) -> Sequence[int]:
        """Those who have waited `from_seconds` choose their opponents, the oldest first."""
        waits = [self.waits[ticket] for ticket in line]
        choosers = [place for place, waited in enumerate(waits) if waited >= from_seconds]
        if not choosers:
            return line
        # A linked list of the free places. An endless rating, at -1 and at `end`, stops both ways.
        end = len(line)
        ratings = [*(self.ratings[ticket] for ticket in line), inf]
        below, above = array("i", range(-1, end)), array("i", range(1, end + 2))
        is_free = [True] * end
        for place in sorted(choosers, key=waits.__getitem__, reverse=True):
            if not is_free[place]:
                continue
            rating, is_overdue = ratings[place], waits[place] >= self.policy.overdue_seconds
            too_wide = inf if is_overdue else self.policy.tolerance(waits[place]) + 1
            low, high = below[place], above[place]
            while True:
                gap_below, gap_above = abs(rating - ratings[low]), ratings[high] - rating
                if gap_below < gap_above:
                    gap, other, low = gap_below, low, below[low]
                else:
                    gap, other, high = gap_above, high, above[high]
                if gap >= too_wide:
                    break
                if self._can_play(line[place], line[other]):
                    self._pair(line[place], line[other])
                    for taken in (place, other):
                        is_free[taken] = False
                        above[below[taken]], below[above[taken]] = above[taken], below[taken]
                    break
        return [ticket for ticket, free in zip(line, is_free, strict=True) if free]
