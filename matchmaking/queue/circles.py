"""Which tickets agree well enough to share a match, by attributes and by size of party.

Each rule offers some choices, such as the maps, and a ticket accepts some of them. A circle is all
the tickets that accept one same choice under every rule, in one region. The pairing treats circles
just as it does regions, so it needs to know of no rule.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from matchmaking.queue.regions import ANYWHERE

#: A pass looks at this many circles of one queue, favouring those of the longest waits.
MAX_CIRCLES = 256

#: What a ticket accepts under one rule. None accepts anything.
Accepted: TypeAlias = Collection[Hashable] | None
#: Each attribute's values.
Attributes: TypeAlias = Mapping[str, Sequence[str]]


def as_bits(numbers: Collection[int]) -> int:
    packed = bytearray(max(numbers, default=0) // 8 + 1)
    for number in numbers:
        packed[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(packed, "little")


def bits_in(bits: int) -> Iterator[int]:
    digits, place = f"{bits:b}"[::-1], -1
    while (place := digits.find("1", place + 1)) >= 0:
        yield place


class Takers:
    """The tickets that accept each choice under one rule. A set has a bit for each ticket."""

    def __init__(self, accepted: Iterable[Accepted]) -> None:
        easy, listed = [], defaultdict(list)
        for ticket, choices in enumerate(accepted):
            if choices is None:
                easy.append(ticket)
            for choice in choices or ():
                listed[choice].append(ticket)
        self.of_anything = as_bits(easy)
        self._by_choice = {c: as_bits(tickets) | self.of_anything for c, tickets in listed.items()}

    def of(self, choice: Hashable) -> int:
        return self._by_choice.get(choice, self.of_anything)

    def of_each(self) -> set[int]:
        return set(self._by_choice.values()) or {self.of_anything}


def regions_in(reaches: Sequence[int]) -> list[Accepted]:
    """Sets of regions as lists of their bits."""
    listed = {r: None if r == ANYWHERE else [1 << n for n in bits_in(r)] for r in set(reaches)}
    return [listed[reach] for reach in reaches]


def circles_of(rules: Sequence[Sequence[Accepted]], waits: Sequence[float]) -> list[int]:
    """Each ticket's circles, with a bit for each. A rule lists what each ticket accepts."""
    # The longest wait gets the highest bit, so that its circles are the greatest numbers.
    order = sorted(range(len(waits)), key=waits.__getitem__)
    circles = [(1 << len(order)) - 1]
    for accepted in rules:
        choices = Takers(accepted[ticket] for ticket in order).of_each()
        split = {circle & takers for circle in circles for takers in choices}
        circles = sorted(split - {0}, key=lambda c: (c.bit_count() > 1, c), reverse=True)
        del circles[MAX_CIRCLES:]
    of_ticket = [0] * len(order)
    for number, circle in enumerate(circles):
        for place in bits_in(circle):
            of_ticket[order[place]] |= 1 << number
    return of_ticket


def party_rule(size: int, is_kept_from_solos: bool) -> Accepted:
    """A solo player and a full party that is still kept from them accept no choice in common."""
    if size == 1:
        return ("solos",)
    return ("full parties",) if is_kept_from_solos else None


def agree_on(
    insisted: Sequence[Collection[Hashable]], wished: Sequence[Sequence[str]]
) -> str | None:
    """Of the values in every list that is insisted on, the one most wished for, then the first."""
    votes = Counter(value for values in wished for value in values)
    agreed = [value for value in votes if all(value in values for values in insisted)]
    return max(agreed, key=votes.__getitem__, default=None)
