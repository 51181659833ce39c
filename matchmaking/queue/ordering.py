"""A queue's tickets in order of rating, as every search for a match larger than a 1v1 needs."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from matchmaking.queue.pairing import Policy
from matchmaking.queue.regions import ANYWHERE
from matchmaking.queue.roles import Wishes

#: The ways to leave out tickets that cannot meet, that are tried for one overdue ticket.
CLASHES_TRIED = 400


class Party(NamedTuple):
    """A waiting ticket, of one player or more."""

    players: Sequence[int]
    total_rating: int
    waited_seconds: float
    last_opponents: Collection[int] = ()
    avoid: Collection[int] = ()
    regions: int = ANYWHERE  # or its circles, where more than regions keeps tickets apart
    wishes: Wishes = ()


class RatingOrder:
    """Tickets numbered in order of rating. `indexes` leads back to the parties."""

    def __init__(self, parties: Sequence[Party], policy: Policy) -> None:
        self.policy = policy
        ratings = [party.total_rating / len(party.players) for party in parties]
        self.indexes = sorted(range(len(parties)), key=ratings.__getitem__)
        self.sizes = self._in_order("i", [len(party.players) for party in parties])
        self.totals = self._in_order("q", [party.total_rating for party in parties])
        self.ratings = self._in_order("d", ratings)
        self.waits = self._in_order("d", [party.waited_seconds for party in parties])
        self.tolerances = list(map(policy.tolerance, self.waits))
        self.clashes = _clashes(parties, self.indexes, policy)
        self.is_free = [True] * len(parties)
        reaches = {party.regions for party in parties}
        self.region_count = bits = max([1, *(reach.bit_length() for reach in reaches)])
        listed = {reach: [n for n in range(bits) if reach >> n & 1] for reach in reaches}
        regions_of = [listed[party.regions] for party in parties]
        self.regions = [regions_of[index] for index in self.indexes]

    def _in_order(self, typecode: str, values: list) -> list:
        """The values in order of rating. Copying through an array spares cache misses."""
        return list(map(array(typecode, values).__getitem__, self.indexes))

    def oldest_first(self, from_seconds: float) -> list[int]:
        waited = [ticket for ticket, wait in enumerate(self.waits) if wait >= from_seconds]
        return sorted(waited, key=self.waits.__getitem__, reverse=True)

    def first_that_clashes(self, group: Collection[int]) -> int | None:
        clashes = self.clashes
        return next((t for t in group if t in clashes and not clashes[t].isdisjoint(group)), None)


def _clashes(
    parties: Sequence[Party], indexes: Sequence[int], policy: Policy
) -> dict[int, set[int]]:
    """For each ticket, those that cannot be in its match, on either side."""
    if not any(party.avoid or party.last_opponents for party in parties):
        return {}
    parties = [parties[index] for index in indexes]
    wary = [ticket for ticket, party in enumerate(parties) if party.avoid or party.last_opponents]
    holding = {p: n for n, party in enumerate(parties) for p in party.players}
    clashes = defaultdict(set)
    for ticket in wary:
        party = parties[ticket]
        for player in holding.keys() & {*party.avoid, *party.last_opponents}:
            other = holding[player]
            shorter = min(party.waited_seconds, parties[other].waited_seconds)
            if other != ticket and (player in party.avoid or shorter < policy.rematch_seconds):
                clashes[ticket].add(other)
                clashes[other].add(ticket)
    return dict(clashes)
