"""A queue's composition of roles, and the ways in which a ticket's members can take them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

#: The role of the seats that a composition leaves unnamed.
OTHER = "other"
MAX_ROLES = 8
#: The roles that a player will take are a number with a bit for each, and this is all of them.
ANY_ROLE = -1

#: How many seats of each role a ticket takes, or a side has free. Each role has one byte of the
#: number, so that `room - cast` is what is left, and `fits` compares every role at once.
Cast: TypeAlias = int
#: The roles that each member of a ticket will take. It is empty if they all take any.
Wishes: TypeAlias = tuple[int, ...]

_SIGNS = int.from_bytes(b"\x80" * (MAX_ROLES + 1))


def one_seat(role: int) -> Cast:
    return 1 << 8 * role


def seats_of(role: int, cast: Cast) -> int:
    return cast >> 8 * role & 255


def size_of(cast: Cast) -> int:
    return cast % 255  # the sum of its bytes


def fits(cast: Cast, room: Cast) -> bool:
    return (room + _SIGNS - cast) & _SIGNS == _SIGNS


class Composition:
    """The seats of one side. A queue without roles has a single role, whose name is None."""

    def __init__(self, named: Mapping[str, int] | None, team_size: int) -> None:
        seats: dict[str | None, int] = {}
        for name, count in (named or {}).items():
            # The rules may have shrunk the side since the roles were set.
            if count := min(count, team_size - sum(seats.values())):
                seats[name] = count
        if spare := team_size - sum(seats.values()):
            rest = OTHER if seats else None
            seats[rest] = seats.get(rest, 0) + spare
        self.names, self.seats = list(seats), list(seats.values())
        self.roles = range(len(seats))
        self.has_roles = None not in seats
        self.side: Cast = sum(count * one_seat(role) for role, count in enumerate(self.seats))
        self._casts: dict[Wishes, dict[Cast, tuple[int, ...]]] = {(): {0: ()}}

    def wish(self, names: Collection[str] | None) -> int:
        if not names:
            return ANY_ROLE
        return sum(1 << role for role, name in enumerate(self.names) if name in names)

    def casts(self, wishes: Wishes) -> dict[Cast, tuple[int, ...]]:
        """Each cast in which these members fit on a side, with the role that it gives each."""
        if (found := self._casts.get(wishes)) is None:
            found = self._casts[wishes] = {
                cast + one_seat(role): (*roles, role)
                for cast, roles in self.casts(wishes[:-1]).items()
                for role in self.roles
                if wishes[-1] >> role & 1 and seats_of(role, cast) < self.seats[role]
            }
        return found

    def room_beside(self, taken: Iterable[str | None]) -> Cast:
        """The seats that are free on a side whose members have these roles, or else all."""
        counts = Counter(taken)
        room = sum(max(0, self.seats[r] - counts[self.names[r]]) * one_seat(r) for r in self.roles)
        return room if self.has_roles and room else self.side

    def names_in(self, cast: Cast) -> list[str | None]:
        return [self.names[role] for role in self.roles for _ in range(seats_of(role, cast))]

    def thrifty_casts(self, tickets: Sequence[Wishes]) -> tuple[list[Cast], list[int]]:
        """One cast for each ticket, chosen to even out the supply, and the roles, scarcest first.

        A healer who will also deal damage is wasted on damage while healers are what is lacking.
        """
        supply = [0.0] * len(self.seats)  # in sides' worth
        worths: dict[Cast, list[tuple[int, float]]] = {}
        options = [self.casts(wishes) for wishes in tickets]
        chosen = [0] * len(tickets)
        for cast in {cast for wishes in set(tickets) for cast in self.casts(wishes)}:
            worths[cast] = [(r, seats_of(r, cast)) for r in self.roles if seats_of(r, cast)]

        def plenty(cast: Cast) -> float:
            return sum([supply[role] * count for role, count in worths[cast]])

        # The supply grows as the tickets go by, so it is even among neighbours too.
        for ticket, casts in enumerate(options):
            cast = chosen[ticket] = min(casts, key=plenty) if len(casts) > 1 else next(iter(casts))
            for role, count in worths[cast]:
                supply[role] += count / self.seats[role]
        return chosen, sorted(self.roles, key=supply.__getitem__)
