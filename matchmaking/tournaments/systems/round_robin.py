"""A round robin: Berger's tables, and catching up on what they could not schedule.

The tables are drawn for the field at the start. A late entry, a round off or a change by hand
leaves matches owed. Those are played by whoever is free in a round, or in extra rounds at the end.
"""

from collections import Counter
from collections.abc import Collection
from itertools import combinations

from matchmaking.tournaments.systems.matching import cheapest_pairs
from matchmaking.tournaments.systems.sheet import Line, Outcome, Sheet, TieBreak

TIE_BREAKS = (TieBreak.DIRECT_ENCOUNTER, TieBreak.SONNEBORN_BERGER, TieBreak.WINS)


def rounds_for(starters: int, cycles: int) -> int:
    return (starters + starters % 2 - 1) * cycles


def berger(starters: int, round: int) -> list[tuple[int, int]]:
    """White and Black at each table. In an odd field, one of them is the number after the last."""
    last = starters + starters % 2
    cycle, turn = divmod(round - 1, last - 1)
    pivot = turn * last // 2

    def seat(steps: int) -> int:
        return (pivot + steps) % (last - 1) + 1

    pairs = [(last, seat(0)) if turn % 2 else (seat(0), last)]
    pairs += [(seat(table), seat(-table)) for table in range(1, last // 2)]
    return [(black, white) for white, black in pairs] if cycle % 2 else pairs


def pair(
    sheet: Sheet, *, round: int, starters: int, cycles: int, present: Collection[int]
) -> list[Line]:
    met, free = meetings(sheet), set(present)
    scheduled = berger(starters, round) if round <= rounds_for(starters, cycles) else []
    pairs = [one for one in scheduled if free.issuperset(one) and met[frozenset(one)] < cycles]
    free.difference_update(*pairs)
    whites = Counter(line.first + line.second for line in sheet.lines)
    overdue = {}
    for one, other in combinations(sorted(free), 2):
        to_come = sum(later > round for later in _rounds_of(one, other, starters, cycles))
        if met[frozenset((one, other))] + to_come < cycles:
            # Where they have had White equally often, the parity shares it out across the field.
            swaps = (whites[one, other], (one + other) % 2 == 0) > (whites[other, one], False)
            overdue[(other, one) if swaps else (one, other)] = 1
    pairs += cheapest_pairs(overdue)
    free.difference_update(*pairs)
    return [Line(round, (white,), (black,)) for white, black in pairs] + [
        Line(round, (one,), outcome=Outcome.REST) for one in sorted(free)
    ]


def meetings(sheet: Sheet) -> Counter[frozenset[int]]:
    return Counter(frozenset(line.first + line.second) for line in sheet.lines if line.second)


def is_all_paired(sheet: Sheet, cycles: int) -> bool:
    owed = cycles * sheet.size * (sheet.size - 1) // 2
    return sum(min(count, cycles) for count in meetings(sheet).values()) == owed


def _rounds_of(lower: int, higher: int, starters: int, cycles: int) -> range:
    """The rounds in which the tables have these two meet."""
    last = starters + starters % 2
    if higher > last:
        return range(0)
    turn = (lower + (lower if higher == last else higher) - 2) % (last - 1)
    return range(turn + 1, rounds_for(starters, cycles) + 1, last - 1)
