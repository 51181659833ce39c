"""Matches with roles, and matches that start short or with bots: pure functions of one queue.

With roles:

1. Overdue tickets, the oldest first, get a match if any mix of those present makes one.
2. Large parties, and then the takers of the scarcest role, gather their neighbours. Everyone is
   held to one thrifty cast, which keeps flexible players for the roles that are lacking.
3. The same again for those who are left, with every cast that they will take.

The ticket that a match is built around is called its anchor.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from math import inf, log2
from typing import NamedTuple, TypeAlias

from matchmaking.queue.casting import CastSides, cast_sides
from matchmaking.queue.ordering import CLASHES_TRIED, Party, RatingOrder
from matchmaking.queue.pairing import Policy
from matchmaking.queue.roles import ANY_ROLE, Cast, Composition, fits, seats_of, size_of
from ratings.engine.balancing import Shape

_NEIGHBOURHOODS_TRIED = 8  # by a ticket that is not overdue
_DEALT_AT_ONCE = 6  # tickets of each side
_LARGE_PARTY = 3

#: Each side's tickets, as indexes into the parties, with the role of each member.
Lineup: TypeAlias = list[list[tuple[int, tuple[int, ...]]]]
#: By region and cast, the free tickets in order.
_Lines: TypeAlias = list[dict[Cast, list[int]]]


class Shortfall(NamedTuple):
    """When a match may start without all of its players, and how few it may have."""

    short_seconds: float
    bot_seconds: float
    least: Shape
    size_advantage: float | None  # without it, short sides are all of one size


def compose(
    parties: Sequence[Party],
    policy: Policy,
    shape: Shape,
    least_sides: int,
    composition: Composition,
) -> list[Lineup]:
    """Matches whose every side has the composition. Each party must be able to fit a side."""
    queue = _Queue(parties, policy, shape, composition)
    return [*queue.serve_the_overdue(least_sides), *queue.gather_neighbours()]


def start_short(
    parties: Sequence[Party],
    policy: Policy,
    shape: Shape,
    composition: Composition,
    shortfall: Shortfall,
) -> tuple[list[Lineup], list[Lineup]]:
    """For tickets that found no full match: those that start short, and those that need bots."""
    queue = _Queue(parties, policy, shape, composition, shortfall.size_advantage or 0)
    return list(queue.start_short(shortfall)), list(queue.start_with_bots(shortfall.bot_seconds))


class _Queue(RatingOrder):
    def __init__(
        self,
        parties: Sequence[Party],
        policy: Policy,
        shape: Shape,
        composition: Composition,
        size_advantage: float = 0,
    ) -> None:
        super().__init__(parties, policy)
        self.shape, self.composition, self.size_advantage = shape, composition, size_advantage
        wishes = [parties[n].wishes or (ANY_ROLE,) * len(parties[n].players) for n in self.indexes]
        self.casts = [composition.casts(ticket) for ticket in wishes]
        thrifty, self.roles = composition.thrifty_casts(wishes)
        self.thrifty = [(cast,) for cast in thrifty]
        self.indexed: list[tuple[_Lines, Sequence[Collection[Cast]]]] = []
        self.thrifty_lines = self._index(self.thrifty)
        # The queue only shrinks, so a search of all of it that has failed once will fail again.
        self.hopeless: set[tuple] = set()

    @cached_property
    def all_lines(self) -> _Lines:
        return self._index(self.casts)

    def _index(self, casts: Sequence[Collection[Cast]]) -> _Lines:
        lines: _Lines = [defaultdict(list) for _ in range(self.region_count)]
        for ticket, regions in enumerate(self.regions):
            for region in regions if self.is_free[ticket] else ():
                for cast in casts[ticket]:
                    lines[region][cast].append(ticket)
        self.indexed.append((lines, casts))
        return lines

    def serve_the_overdue(self, least_sides: int) -> Iterator[Lineup]:
        sides, team_size = self.shape
        plans = [(team_size,) * count for count in range(sides, least_sides - 1, -1)]
        for anchor in self.oldest_first(self.policy.overdue_seconds):
            if self.is_free[anchor] and (
                found := self._find(anchor, plans[0], is_thrifty=True) or self._first(anchor, plans)
            ):
                yield self._take(found)

    def gather_neighbours(self) -> Iterator[Lineup]:
        full, scarcest = (self.shape.team_size,) * self.shape.sides, self.roles[0]
        order = sorted(range(len(self.sizes)), key=self.sizes.__getitem__)[::-1]
        for casts in self.thrifty, self.casts:
            for anchor in order:
                is_anchor = self.is_free[anchor] and (
                    self.sizes[anchor] >= _LARGE_PARTY
                    or any(seats_of(scarcest, cast) for cast in casts[anchor])
                )
                if is_anchor and (found := self._find(anchor, full, casts is self.thrifty)):
                    yield self._take(found)

    def start_short(self, shortfall: Shortfall) -> Iterator[Lineup]:
        plans = _short_plans(self.shape, shortfall)
        for anchor in self.oldest_first(shortfall.short_seconds):
            if self.is_free[anchor] and (found := self._first(anchor, plans)):
                yield self._take(found)

    def start_with_bots(self, from_seconds: float) -> Iterator[Lineup]:
        for anchor in self.oldest_first(from_seconds):
            if self.is_free[anchor] and self.regions[anchor]:
                found = [self._whoever_fits(anchor, region) for region in self.regions[anchor]]
                yield self._take(max(found, key=lambda s: sum(map(self._players_on, s))))

    def _whoever_fits(self, anchor: int, region: int) -> CastSides:
        """The closest tickets that have a seat, each on the emptiest side that has one."""
        sides: CastSides = [[] for _ in range(self.shape.sides)]
        rooms, group = [self.composition.side] * len(sides), [anchor]
        barred, is_overdue = self.clashes.get(anchor, ()), self._is_overdue(anchor)
        lines = self._near(anchor, self.all_lines[region], barred, is_overdue)
        near, rating = {t for line in lines.values() for t in line}, self.ratings[anchor]
        for ticket in [anchor, *sorted(near, key=lambda t: (abs(self.ratings[t] - rating), t))]:
            grown = [*group, ticket]
            if self.first_that_clashes(grown) is None and (is_overdue or self._is_close(grown)):
                casts = [*self.thrifty[ticket], *self.casts[ticket]]
                seats = [(n, c) for n, room in enumerate(rooms) for c in casts if fits(c, room)]
                if seats:
                    number, cast = max(seats, key=lambda seat: size_of(rooms[seat[0]]))
                    sides[number].append((ticket, cast))
                    rooms[number] -= cast
                    group = grown
        return sides

    def _first(self, anchor: int, plans: Sequence[tuple[int, ...]]) -> CastSides | None:
        return next(filter(None, (self._find(anchor, plan, False) for plan in plans)), None)

    def _is_overdue(self, ticket: int) -> bool:
        return self.waits[ticket] >= self.policy.overdue_seconds

    def _find(self, anchor: int, sizes: tuple[int, ...], is_thrifty: bool) -> CastSides | None:
        """Sides of these sizes. An overdue anchor takes the closest of its regions' matches."""
        if is_thrifty or not self._is_overdue(anchor):
            for region in self.regions[anchor]:
                if sides := self._find_in(region, anchor, sizes, is_thrifty, False):
                    return sides
            return None
        found = [self._find_in(r, anchor, sizes, False, True) for r in self.regions[anchor]]
        return min(filter(None, found), key=lambda s: self._gap(_tickets_of(s)), default=None)

    def _find_in(
        self, region: int, anchor: int, sizes: tuple[int, ...], is_thrifty: bool, is_overdue: bool
    ) -> CastSides | None:
        """If the tickets found cannot all meet, try without one of them, then without another."""
        own = self.thrifty[anchor] if is_thrifty else tuple(self.casts[anchor])
        if (search := (region, own, sizes, is_thrifty)) in self.hopeless:
            return None
        lines = (self.thrifty_lines if is_thrifty else self.all_lines)[region]
        side, bars = self.composition.side, [self.clashes.get(anchor, set())]
        for attempt in range(CLASHES_TRIED if is_overdue else _NEIGHBOURHOODS_TRIED):
            if not bars:
                break
            barred = bars.pop()
            near = self._near(anchor, lines, barred, is_overdue)
            if not (sides := cast_sides(anchor, own, near, side, sizes, self.roles)):
                if not attempt and not cast_sides(
                    anchor, own, self._any(anchor, lines), side, sizes, self.roles
                ):
                    self.hopeless.add(search)
                continue
            group = _tickets_of(sides)
            if (ticket := self.first_that_clashes(group)) is not None:
                bars += [barred | {ticket}, barred | self.clashes[ticket]]
            elif is_overdue or self._is_close(group):
                return sides
            else:
                strictest = min(group, key=self.tolerances.__getitem__)
                bars += [barred | {t} for t in {min(group), max(group), strictest} - {anchor}]
        return None

    def _any(self, anchor: int, lines: dict[Cast, list[int]]) -> dict[Cast, list[int]]:
        """Enough of each line for any match, whatever the ratings."""
        enough = self.shape.players
        return {cast: [t for t in line[:enough] if t != anchor] for cast, line in lines.items()}

    def _near(
        self, anchor: int, lines: dict[Cast, list[int]], barred: Collection[int], is_overdue: bool
    ) -> dict[Cast, list[int]]:
        """The closest of each line, in order. The line with the closest of all comes first."""
        ratings, tolerances = self.ratings, self.tolerances
        rating, tolerance = ratings[anchor], tolerances[anchor]
        found = []
        for cast, line in lines.items():
            place = bisect_left(line, anchor)
            reach = self.shape.players - size_of(cast) + len(barred)
            close = sorted(
                [
                    (gap, t)
                    for t in line[max(0, place - reach) : place + reach + 1]
                    if (
                        tolerance >= (gap := abs(ratings[t] - rating)) <= tolerances[t]
                        or is_overdue
                    )
                    and t != anchor
                    and t not in barred
                ]
            )
            if close:
                found.append((close[0], cast, [t for _, t in close]))
        return {cast: line for _, cast, line in sorted(found)}

    def _gap(self, group: list[int]) -> float:
        return self.ratings[max(group)] - self.ratings[min(group)]

    def _is_close(self, group: list[int]) -> bool:
        return self._gap(group) <= min([self.tolerances[ticket] for ticket in group])

    def _players_on(self, side: list[tuple[int, Cast]]) -> int:
        return sum([self.sizes[ticket] for ticket, _ in side])

    def _take(self, sides: CastSides) -> Lineup:
        for ticket in _tickets_of(sides):
            self.is_free[ticket] = False
            for lines, casts in self.indexed:
                for region in self.regions[ticket]:
                    for cast in casts[ticket]:
                        line = lines[region][cast]
                        del line[bisect_left(line, ticket)]
                        if not line:
                            del lines[region][cast]
        for one, other in combinations(filter(None, sides), 2):
            for start in range(0, min(len(one), len(other)), _DEALT_AT_ONCE):
                self._even_out(one, other, slice(start, start + _DEALT_AT_ONCE))
        return [[(self.indexes[t], self.casts[t][cast]) for t, cast in side] for side in sides]

    def _even_out(
        self, one: list[tuple[int, Cast]], other: list[tuple[int, Cast]], part: slice
    ) -> None:
        """Deal this part of two sides anew, in the most even way that keeps each side's seats."""
        totals, dealt = self.totals, one[part] + other[part]
        size, other_size = self._players_on(one), self._players_on(other)
        total, other_total = (sum([totals[t] for t, _ in side]) for side in (one, other))
        lead = self.size_advantage * log2(size / other_size)
        even = ((total + other_total) / other_size - lead) / (1 / size + 1 / other_size)
        wanted = even - total + sum([totals[t] for t, _ in one[part]])
        room = sum([cast for _, cast in one[part]])
        # Each way to seat some of them on the first side: its cast, total rating and tickets.
        ways = [(0, 0, 0)]
        for bit, (ticket, cast) in enumerate(dealt):
            rating, mark = totals[ticket], 1 << bit
            ways += [(c + cast, r + rating, m | mark) for c, r, m in ways if fits(c + cast, room)]
        _, chosen = min([(abs(r - wanted) if c == room else inf, m) for c, r, m in ways])
        one[part] = [entry for bit, entry in enumerate(dealt) if chosen >> bit & 1]
        other[part] = [entry for bit, entry in enumerate(dealt) if not chosen >> bit & 1]


def _tickets_of(sides: CastSides) -> list[int]:
    return [ticket for side in sides for ticket, _ in side]


def _short_plans(shape: Shape, shortfall: Shortfall) -> list[tuple[int, ...]]:
    """The sizes that the sides may have, the anchor's first, from the most players down.

    No side has over one player more than another.
    """
    plans = []
    for sides in range(shape.sides, shortfall.least.sides - 1, -1):
        for size in range(shape.team_size, shortfall.least.team_size - 1, -1):
            plans.append((size,) * sides)
            if size < shape.team_size and shortfall.size_advantage is not None:
                for larger in range(1, sides):
                    plan = (size + 1,) * larger + (size,) * (sides - larger)
                    plans += [plan, plan[::-1]]
    return sorted(plans, key=sum, reverse=True)
