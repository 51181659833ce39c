"""Finding tickets that fill every side's roles. It is exact, and knows nothing of ratings.

The search is over casts, of which there are few, and not over tickets. Each cast has a line of
the tickets that can take it. A ticket may stand in several lines, so when a line runs out, one that
was already chosen moves over if another can take its place: a bipartite matching, grown by one.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from matchmaking.queue.roles import Cast, fits, seats_of, size_of

_STEPS = 20_000  # of one search. Two sides of five different roles need under 3,000.

#: Each side's tickets, with the cast that each takes.
CastSides: TypeAlias = list[list[tuple[int, Cast]]]


def cast_sides(
    anchor: int,
    own_casts: Sequence[Cast],
    lines: Mapping[Cast, Sequence[int]],
    side: Cast,
    sizes: Sequence[int],
    roles: Sequence[int],
) -> CastSides | None:
    """Sides of these sizes with the anchor on the first, if the lines can fill them.

    Earlier tickets in a line are preferred, and so are earlier lines. `roles` has the scarcest
    first, since a search that is going to fail then fails early.
    """
    search = _Search(lines, side, sizes, roles)
    for own in own_casts:
        if size_of(own) <= sizes[0] and search.fill(0, side - own, sizes[0] - size_of(own), 0):
            sides: CastSides = [[(anchor, own)], *([] for _ in sizes[1:])]
            for ticket, slot in search.slot_of.items():
                number, cast = search.slots[slot]
                sides[number].append((ticket, cast))
            return sides
    return None


class _Search:
    def __init__(
        self,
        lines: Mapping[Cast, Sequence[int]],
        side: Cast,
        sizes: Sequence[int],
        roles: Sequence[int],
    ) -> None:
        self.lines, self.side, self.sizes, self.roles = lines, side, sizes, roles
        self.slots: list[tuple[int, Cast]] = []  # the side and the cast of each ticket chosen
        self.slot_of: dict[int, int] = {}
        self.failed: set[tuple] = set()
        self.steps = 0

    def fill(self, number: int, room: Cast, wanted: int, turn: int) -> bool:
        """Seat `wanted` more players on this side, from `roles[turn]` on, and fill the rest."""
        if not wanted:
            number += 1
            return number == len(self.sizes) or self.fill(number, self.side, self.sizes[number], 0)
        while not seats_of(role := self.roles[turn], room):
            turn += 1
        state = (number, room, wanted, *sorted([cast for _, cast in self.slots]))
        self.steps += 1
        if state in self.failed or self.steps > _STEPS:
            return False
        for cast in self.lines:
            if seats_of(role, cast) and fits(cast, room) and size_of(cast) <= wanted:
                before, slot = self.slot_of.copy(), len(self.slots)
                self.slots.append((number, cast))
                if self._find_ticket(slot, set()) and self.fill(
                    number, room - cast, wanted - size_of(cast), turn
                ):
                    return True
                self.slots.pop()
                self.slot_of = before
        # A side that starts short may leave this role's remaining seats empty.
        rest = room - (seats_of(role, room) << 8 * role)
        if size_of(rest) >= wanted and self.fill(number, rest, wanted, turn):
            return True
        self.failed.add(state)
        return False

    def _find_ticket(self, slot: int, asked: set[int]) -> bool:
        line, slot_of = self.lines[self.slots[slot][1]], self.slot_of
        for ticket in line:
            if ticket not in slot_of:
                slot_of[ticket] = slot
                return True
        for ticket in line:
            if ticket not in asked:
                asked.add(ticket)
                if self._find_ticket(slot_of[ticket], asked):
                    slot_of[ticket] = slot
                    return True
        return False
