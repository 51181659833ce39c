"""Which tickets take the seats that running matches ask for: a pure function of one queue."""

from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from matchmaking.queue.circles import Accepted, Takers, as_bits
from matchmaking.queue.ordering import Party, RatingOrder
from matchmaking.queue.pairing import Policy
from matchmaking.queue.roles import ANY_ROLE, Cast, Composition, fits, size_of


class Vacancy(NamedTuple):
    """Seats on one side of a running match."""

    match: int
    seats: int
    room: Cast  # the roles that they may have
    rating: float  # the mean of the match's players
    waited_seconds: float
    playing: Collection[int]
    barred: Collection[int] = ()  # who has been in the match, or is avoided by someone in it
    choices: Mapping[int, Hashable] = {}  # what the match has settled on, by the number of a rule


def fill_vacancies(
    vacancies: Sequence[Vacancy],
    parties: Sequence[Party],
    rules: Sequence[Sequence[Accepted]],
    policy: Policy,
    composition: Composition,
) -> list[list[tuple[int, tuple[int, ...]]]]:
    """For each vacancy, its tickets as indexes into `parties`, with the role of each member.

    The oldest vacancy chooses first, and takes the closest tickets. It may be filled in part.
    """
    queue = _Queue(parties, rules, policy, composition)
    filled: list[list[tuple[int, tuple[int, ...]]]] = [[] for _ in vacancies]
    for number in sorted(range(len(vacancies)), key=lambda n: -vacancies[n].waited_seconds):
        filled[number] = list(queue.fill(vacancies[number]))
    return filled


class _Queue(RatingOrder):
    """Its sets of tickets are numbers, with a bit for each ticket."""

    def __init__(
        self,
        parties: Sequence[Party],
        rules: Sequence[Sequence[Accepted]],
        policy: Policy,
        composition: Composition,
    ) -> None:
        super().__init__(parties, policy)
        self.parties = [parties[index] for index in self.indexes]
        self.casts = [
            composition.casts(party.wishes or (ANY_ROLE,) * len(party.players))
            for party in self.parties
        ]
        self.every_cast = {cast for casts in self.casts for cast in casts}
        self.takers_of_casts = Takers(self.casts)
        self.takers = [Takers(rule[index] for index in self.indexes) for rule in rules]
        self.free = (1 << len(parties)) - 1
        self.overdue = as_bits(self.oldest_first(policy.overdue_seconds))
        self.joined: dict[int, list[int]] = {}  # by match, the tickets that it has gained

    def fill(self, vacancy: Vacancy) -> Iterator[tuple[int, tuple[int, ...]]]:
        agreeing = self.free
        for rule, choice in vacancy.choices.items():
            agreeing &= self.takers[rule].of(choice)
        room, seats = vacancy.room, vacancy.seats
        joined = self.joined.setdefault(vacancy.match, [])
        while seats:
            casts = [c for c in self.every_cast if fits(c, room) and size_of(c) <= seats]
            fitting = 0
            for cast in casts:
                fitting |= self.takers_of_casts.of(cast)
            ticket = self._closest(vacancy, fitting & agreeing & self.free, joined)
            if ticket is None:
                return
            cast = next(cast for cast in self.casts[ticket] if cast in casts)
            room, seats = room - cast, seats - size_of(cast)
            self.free ^= 1 << ticket
            joined.append(ticket)
            yield self.indexes[ticket], self.casts[ticket][cast]

    def _closest(self, vacancy: Vacancy, tickets: int, joined: list[int]) -> int | None:
        if vacancy.waited_seconds >= self.policy.overdue_seconds:
            return next(
                (t for t in self._outwards(vacancy, tickets) if self._may(vacancy, t)), None
            )
        ratings = [vacancy.rating, *(self.ratings[ticket] for ticket in joined)]
        low, high = min(ratings), max(ratings)
        tolerance = self.policy.tolerance(vacancy.waited_seconds)
        tolerance = min([tolerance, *(self.tolerances[ticket] for ticket in joined)])
        for ticket in self._outwards(vacancy, tickets):
            rating = self.ratings[ticket]
            if abs(rating - vacancy.rating) > tolerance:
                break
            gap = max(high, rating) - min(low, rating)
            if tolerance >= gap <= self.tolerances[ticket] and self._may(vacancy, ticket):
                return ticket
        overdue = self._outwards(vacancy, tickets & self.overdue)
        return next((ticket for ticket in overdue if self._may(vacancy, ticket)), None)

    def _outwards(self, vacancy: Vacancy, tickets: int) -> Iterator[int]:
        """From the closest to the match's rating to the furthest."""
        middle = bisect_left(self.ratings, vacancy.rating)
        below, above = tickets & (1 << middle) - 1, tickets >> middle << middle
        while below or above:
            low, high = below.bit_length() - 1, (above & -above).bit_length() - 1
            gap_below = vacancy.rating - self.ratings[low] if below else inf
            if above and self.ratings[high] - vacancy.rating < gap_below:
                above ^= 1 << high
                yield high
            else:
                below ^= 1 << low
                yield low

    def _may(self, vacancy: Vacancy, ticket: int) -> bool:
        party = self.parties[ticket]
        is_early = party.waited_seconds < self.policy.rematch_seconds
        shunned = [*party.avoid, *(party.last_opponents if is_early else ())]
        return (
            not any(player in vacancy.barred for player in party.players)
            and not any(player in vacancy.playing for player in shunned)
            and self.clashes.get(ticket, set()).isdisjoint(self.joined[vacancy.match])
        )
