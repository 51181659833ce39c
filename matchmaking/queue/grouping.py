"""Who plays with and against whom in anything larger than a 1v1: a pure function of one queue.

1. Overdue tickets, the oldest first, gather the closest present. Failing a full match, they take
   as many sides as they can get, down to the least that the rules allow.
2. A party that fills a side gathers its neighbours above and below, inside everyone's tolerance.
   Its side cannot be rebalanced, so it needs opponents both above and below its rating.
3. From the highest rating down, each ticket that is left gathers its neighbours below.

In the last two steps, a ticket whose sides come out uneven tries a few other choices of neighbour.

The ticket that a match is built around is called its anchor.

Each region has a line for each size of party, so a trio finds the single player that it lacks
however many trios stand between them. A ticket looks at a bounded number of others, and only
searches among them once their sizes are known to fill a match.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import islice
from math import inf
from typing import TypeAlias

from matchmaking.queue.filling import fill_match
from matchmaking.queue.ordering import CLASHES_TRIED, Party, RatingOrder
from matchmaking.queue.pairing import Policy
from ratings.engine.balancing import Shape, can_seat, even_sides

_SPARE_CANDIDATES = 4  # from each line, beyond those that would fill the match
_SPARE_STEPS = 400  # of one ticket's search
_CHOICES_TRIED = 16
_SMALL_MATCH = 10  # players; a search finds such a match's mix of parties unaided
_EVEN_ENOUGH = 0.25  # points between the sides' mean ratings

Sides: TypeAlias = list[list[int]]


class _Search(Enum):
    """Where a ticket looks for the rest of its match."""

    BELOW = auto()
    AROUND = auto()
    OVERDUE = auto()  # around, whatever the tolerances


def group_up(
    parties: Sequence[Party], policy: Policy, shape: Shape, least_sides: int
) -> list[Sides]:
    """The matches, each as its sides, which hold indexes into `parties`."""
    queue = _Queue(parties, policy)
    matches = [*queue.serve_the_overdue(shape, least_sides), *queue.gather_neighbours(shape)]
    return [[[queue.indexes[ticket] for ticket in side] for side in sides] for sides in matches]


class _Queue(RatingOrder):
    def __init__(self, parties: Sequence[Party], policy: Policy) -> None:
        super().__init__(parties, policy)
        # By region and size, the free tickets in order.
        self.lines: list[dict[int, list[int]]] = [
            defaultdict(list) for _ in range(self.region_count)
        ]
        for ticket, regions in enumerate(self.regions):
            for region in regions:
                self.lines[region][self.sizes[ticket]].append(ticket)

    def serve_the_overdue(self, shape: Shape, least_sides: int) -> Iterator[Sides]:
        for ticket in self.oldest_first(self.policy.overdue_seconds):
            if self.is_free[ticket] and (sides := self._largest_match(ticket, shape, least_sides)):
                yield self._take(sides)

    def _largest_match(self, anchor: int, shape: Shape, least_sides: int) -> Sides | None:
        def groups_of(sides: int) -> list[list[int]]:
            smaller = Shape(sides, shape.team_size)
            found = [
                self._closest_group(anchor, region, smaller) for region in self.regions[anchor]
            ]
            return [group for group in found if group]

        # Whoever can fill many sides can fill fewer, so the fewest show whether there is any hope.
        sides, groups = least_sides, groups_of(least_sides)
        if not groups:
            return None
        for more in range(shape.sides, least_sides, -1):
            if larger := groups_of(more):
                sides, groups = more, larger
                break
        closest = min(groups, key=lambda group: self.ratings[max(group)] - self.ratings[min(group)])
        return self._deal(closest, Shape(sides, shape.team_size))[1]

    def _closest_group(self, anchor: int, region: int, shape: Shape) -> list[int] | None:
        """The closest tickets that make a match with an overdue one.

        If one of them clashes with others, try without those others, and then without it.
        """
        bars = [self.clashes.get(anchor, set())]
        for _ in range(CLASHES_TRIED):
            if not bars:
                break
            barred = bars.pop()
            if others := self._candidates(anchor, region, shape, _Search.OVERDUE, barred):
                group = [anchor, *self._closest_that_fill(anchor, others, shape)]
                if (ticket := self.first_that_clashes(group)) is None:
                    return group
                bars += [barred | {ticket}, barred | self.clashes[ticket]]
        return None

    def _closest_that_fill(self, anchor: int, others: list[int], shape: Shape) -> list[int]:
        """The tickets that complete the match while reaching least far down the candidates."""
        own, sizes = self.sizes[anchor], [self.sizes[other] for other in others]
        reach = bisect_left(
            range(len(others)), True, key=lambda n: fill_match(own, sizes[:n], shape) is not None
        )
        wanted = Counter(fill_match(own, sizes[:reach], shape))
        chosen = []
        for other, size in zip(others, sizes, strict=True):
            if wanted[size]:
                wanted[size] -= 1
                chosen.append(other)
        return chosen

    def gather_neighbours(self, shape: Shape) -> Iterator[Sides]:
        downwards = range(len(self.sizes) - 1, -1, -1)
        whole_sides = [t for t in downwards if self.sizes[t] == shape.team_size > 1]
        for tickets, search in (whole_sides, _Search.AROUND), (downwards, _Search.BELOW):
            for ticket in tickets:
                if self.is_free[ticket] and (sides := self._most_even(ticket, shape, search)):
                    yield self._take(sides)

    def _most_even(self, anchor: int, shape: Shape, search: _Search) -> Sides | None:
        choices = _CHOICES_TRIED if shape.sides == 2 else 1
        best_gap, best = inf, None
        for region in self.regions[anchor]:
            for group in islice(self._groups(anchor, region, shape, search), choices):
                gap, sides = self._deal(group, shape)
                if gap <= _EVEN_ENOUGH:
                    return sides
                if gap < best_gap:
                    best_gap, best = gap, sides
            if best:
                break
        return best

    def _groups(
        self, anchor: int, region: int, shape: Shape, search: _Search
    ) -> Iterator[list[int]]:
        """The sets of tickets that make a match with the anchor, the closest first."""
        sizes, ratings = self.sizes, self.ratings
        tolerances, clashes = self.tolerances, self.clashes
        others = self._candidates(anchor, region, shape, search, clashes.get(anchor, ()))
        if not others:
            return
        if shape.players > _SMALL_MATCH:
            others = list(dict.fromkeys(self._closest_that_fill(anchor, others, shape) + others))
        # A search in depth. `trail` holds how things stood before each ticket was added.
        group, trail, place = [anchor], [], 0
        room, tolerance = shape.players - sizes[anchor], tolerances[anchor]
        low = high = ratings[anchor]
        parties: tuple[int, ...] = (sizes[anchor],) if sizes[anchor] > 1 else ()
        for _ in range(_SPARE_STEPS + 2 * len(others)):
            if room and place < len(others):
                other, place = others[place], place + 1
                size = sizes[other]
                if size > room or (other in clashes and not clashes[other].isdisjoint(group)):
                    continue
                narrowest = min(tolerance, tolerances[other])
                rating = ratings[other]
                lowest, highest = (rating, high) if rating < low else (low, max(high, rating))
                if highest - lowest > narrowest:
                    continue
                seated = tuple(sorted((*parties, size), reverse=True)) if size > 1 else parties
                if size == 1 or can_seat(seated, shape):
                    trail.append((place, room, tolerance, parties, low, high))
                    group.append(other)
                    room, tolerance, parties = room - size, narrowest, seated
                    low, high = lowest, highest
                continue
            if not room:
                yield group.copy()
            if not trail:
                return
            group.pop()
            place, room, tolerance, parties, low, high = trail.pop()

    def _candidates(
        self, anchor: int, region: int, shape: Shape, search: _Search, barred: Collection[int]
    ) -> list[int]:
        """The closest of each size, in order. There are none unless they could fill the match."""
        sizes, ratings, tolerances = self.sizes, self.ratings, self.tolerances
        rating, tolerance = ratings[anchor], tolerances[anchor]
        found: list[int] = []
        for size, line in self.lines[region].items():
            place = bisect_left(line, anchor)
            reach = shape.players // size + _SPARE_CANDIDATES + len(barred)
            end = place if search is _Search.BELOW else place + reach + 1
            found += line[max(0, place - reach) : end]
        found = [other for other in found if other != anchor and other not in barred]
        if search is not _Search.OVERDUE:
            found = [t for t in found if tolerance >= abs(ratings[t] - rating) <= tolerances[t]]
        if fill_match(sizes[anchor], [sizes[other] for other in found], shape) is None:
            return []
        if search is _Search.BELOW:
            return sorted(found, reverse=True)
        return sorted(found, key=lambda other: abs(ratings[other] - rating))

    def _deal(self, group: list[int], shape: Shape) -> tuple[float, Sides]:
        """The gap between the strongest side and the weakest, and the sides."""
        totals = [self.totals[ticket] for ticket in group]
        sides = even_sides([self.sizes[ticket] for ticket in group], totals, shape)
        strengths = [sum([totals[n] for n in side]) for side in sides]
        gap = (max(strengths) - min(strengths)) / shape.team_size
        return gap, [[group[n] for n in side] for side in sides]

    def _take(self, sides: Sides) -> Sides:
        for side in sides:
            for ticket in side:
                self.is_free[ticket] = False
                for region in self.regions[ticket]:
                    line = self.lines[region][self.sizes[ticket]]
                    del line[bisect_left(line, ticket)]
        return sides
