"""Dealing parties, which are never split, into sides that are as even as they allow."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import NamedTuple

#: Enough for every way to deal three sides of three, or four of two.
_LAYOUTS_TRIED = 300


class Shape(NamedTuple):
    sides: int
    team_size: int

    @property
    def players(self) -> int:
        return self.sides * self.team_size


@lru_cache(maxsize=4096)
def can_seat(parties: tuple[int, ...], rooms: tuple[int, ...]) -> bool:
    """Whether parties of these sizes, the largest first, fit on sides with this much room."""
    if not parties or parties[0] == 1:
        return len(parties) <= sum(rooms)
    size = parties[0]
    return any(
        can_seat(parties[1:], tuple(sorted([*rooms[:side], room - size, *rooms[side + 1 :]])))
        for room, side in {room: side for side, room in enumerate(rooms) if room >= size}.items()
    )


def even_sides(sizes: Sequence[int], totals: Sequence[int], shape: Shape) -> list[list[int]]:
    """The parties of each side, by index. `totals` are the sums of their members' ratings.

    Exact for two sides, and for more while the layouts are few. Past that, no two sides could be
    dealt more evenly between themselves.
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
    layouts = _layouts(tuple(sizes[party] for party in order), shape)
    sides = min(([[order[n] for n in side] for side in layout] for layout in layouts), key=spread)
    is_improving = len(layouts) == _LAYOUTS_TRIED
    while is_improving:
        is_improving = False
        for one, other in combinations(range(shape.sides), 2):
            halves = _halve(sides[one] + sides[other], sizes, totals)
            if spread(halves) < spread([sides[one], sides[other]]):
                (sides[one], sides[other]), is_improving = halves, True
    return sides


def _halve(parties: Sequence[int], sizes: Sequence[int], totals: Sequence[int]) -> list[list[int]]:
    """Subset sum. Bit s of `sums[i][n]` says that the first i parties hold n players worth s."""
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
def _layouts(sizes: tuple[int, ...], shape: Shape) -> list[list[list[int]]]:
    def deal(party: int, sides: list[list[int]], rooms: list[int]) -> Iterator[list[list[int]]]:
        if party == len(sizes):
            yield sides
            return
        for side, room in enumerate(rooms):
            left = [*rooms[:side], room - sizes[party], *rooms[side + 1 :]]
            if left[side] >= 0 and can_seat(sizes[party + 1 :], tuple(sorted(left))):
                dealt = [*sides[:side], [*sides[side], party], *sides[side + 1 :]]
                yield from deal(party + 1, dealt, left)
            if not sides[side]:  # the empty sides are all alike
                break

    empty: list[list[int]] = [[] for _ in range(shape.sides)]
    return list(islice(deal(0, empty, [shape.team_size] * shape.sides), _LAYOUTS_TRIED))
