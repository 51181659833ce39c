"""Dealing parties, which are never split, into sides that are as even as they allow."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import NamedTuple, TypeAlias

#: Enough for every way to deal three sides of three, or four of two.
_LAYOUTS_TRIED = 300


#: The sizes of some parties, the largest first.
Sizes: TypeAlias = tuple[int, ...]
#: The parties of each side, by index.
Layout: TypeAlias = tuple[tuple[int, ...], ...]


class Shape(NamedTuple):
    sides: int
    team_size: int

    @property
    def players(self) -> int:
        return self.sides * self.team_size


@lru_cache(maxsize=16384)
def can_seat(parties: Sizes, shape: Shape) -> bool:
    """Whether parties of these sizes fit on the sides, perhaps with seats to spare."""
    if sum(parties) > shape.players:
        return False
    if not parties or parties[0] == 1:
        return True
    return next(_first_sides(parties, shape), None) is not None


def even_sides(
    sizes: Sequence[int], totals: Sequence[int], shape: Shape, *, tries_every_layout: bool = False
) -> list[list[int]]:
    """The parties of each side, by index. `totals` are the sums of their members' ratings.

    The gap from the strongest side to the weakest is the least possible for two sides, for sides
    of two, and whenever every layout was tried. Otherwise the best layout that was tried is
    improved until no two sides could be dealt more evenly between themselves.
    """
    parties = range(len(sizes))
    if len(sizes) == shape.sides:
        return [[party] for party in parties]
    if shape.sides == 2:
        return _halve(parties, sizes, totals)

    def spread(sides: Sequence[Sequence[int]]) -> int:
        strengths = [sum([totals[party] for party in side]) for side in sides]
        return max(strengths) - min(strengths)

    order = sorted(parties, key=sizes.__getitem__, reverse=True)
    most = None if tries_every_layout else _LAYOUTS_TRIED
    layouts = _layouts(tuple(sizes[party] for party in order), shape, most)
    sides = min(([[order[n] for n in side] for side in layout] for layout in layouts), key=spread)
    # Each improvement lowers the sum of the squared strengths, so the loop ends.
    is_improving = len(layouts) == most
    while is_improving:
        is_improving = False
        for one, other in combinations(range(shape.sides), 2):
            halves = _halve(sides[one] + sides[other], sizes, totals)
            if spread(halves) < spread([sides[one], sides[other]]):
                (sides[one], sides[other]), is_improving = halves, True
    return sides


def _halve(parties: Sequence[int], sizes: Sequence[int], totals: Sequence[int]) -> list[list[int]]:
    """The two most even sides of equal size, found by solving subset sum with bit sets.

    Bit s of `sums[i][n]` is set if some of the first i parties have n players, whose ratings
    above `base` add up to s.
    """
    base = min([totals[party] // sizes[party] for party in parties])
    worths = [totals[party] - base * sizes[party] for party in parties]
    room = sum([sizes[party] for party in parties]) // 2
    sums = [[1] + [0] * room]
    for party, worth in zip(parties, worths, strict=True):
        before, size = sums[-1], sizes[party]
        after = before.copy()
        for players in range(size, room + 1):
            after[players] |= before[players - size] << worth
        sums.append(after)
    wanted = (sums[-1][room] & ((2 << sum(worths) // 2) - 1)).bit_length() - 1
    weaker, stronger = [], []
    for index in reversed(range(len(parties))):
        party = parties[index]
        if sums[index][room] >> wanted & 1:
            stronger.append(party)
        else:
            weaker.append(party)
            room, wanted = room - sizes[party], wanted - worths[index]
    return [weaker, stronger]


@lru_cache(maxsize=256)
def _layouts(sizes: Sizes, shape: Shape, most: int | None) -> list[Layout]:
    """Up to `most` ways to fill the sides. None differs from another only in the sides' order."""

    def choices(parties: Sequence[int], wanted: Sizes) -> Iterator[tuple[int, ...]]:
        if not wanted:
            yield ()
            return
        alike, count = [n for n in parties if sizes[n] == wanted[0]], wanted.count(wanted[0])
        for chosen in combinations(alike, count):
            for others in choices(parties, wanted[count:]):
                yield chosen + others

    def deal(parties: Sequence[int], sides: int) -> Iterator[Layout]:
        if sides == 1:
            yield (tuple(parties),)
            return
        first, *others = parties
        for wanted in _first_sides(tuple(sizes[n] for n in parties), Shape(sides, shape.team_size)):
            for teammates in choices(others, wanted):
                for rest in deal([n for n in others if n not in teammates], sides - 1):
                    yield ((first, *teammates), *rest)

    return list(islice(deal(range(len(sizes)), shape.sides), most))


def _first_sides(parties: Sizes, shape: Shape) -> Iterator[Sizes]:
    """Each set of sizes that can join the largest party and leave the rest a way to be seated.

    Parties of one size are interchangeable, so the search is over how many of each size are left.
    """
    if (room := shape.team_size - parties[0]) >= 0:
        other_sides = Shape(shape.sides - 1, shape.team_size)
        for taken, left in _fitting(parties[1:], room):
            if can_seat(left, other_sides):
                yield taken


def _fitting(parties: Sizes, room: int) -> Iterator[tuple[Sizes, Sizes]]:
    """Each way to take at most `room` players, with the parties that it leaves."""
    if not parties:
        yield (), ()
        return
    size, alike = parties[0], parties.count(parties[0])
    for count in range(min(alike, room // size), -1, -1):
        for taken, left in _fitting(parties[alike:], room - count * size):
            yield parties[:count] + taken, parties[count:alike] + left
